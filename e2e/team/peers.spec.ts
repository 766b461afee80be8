import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import type { AddressInfo } from "node:net";
import { expect, IN_TIME, test } from "../faults/fixtures";
import { carryOut } from "../support/fixtures";
import { PROGRAM, TOKEN } from "../support/warren";
import { run } from "../support/programs";
import { tracesOf } from "./requests";

const UNKNOWN = { total: null, inService: null, health: null, problems: null, troubles: null };

test("shows each peer as it is: live, refusing, silent, not Warren, stale or down", async ({
  fleet,
  cluster,
  apiProxy,
  warrens,
}) => {
  await fleet.addRabbits(3);
  await fleet.addJob({ id: 1, rabbits: ["rabbit2"] });
  const peer = await warrens.start([], { ...apiProxy, env: { WARREN_TOKEN: "the-token-of-the-peer" } });
  const [right, wrong] = [`${cluster.dir}/right-token`, `${cluster.dir}/wrong-token`];
  fs.writeFileSync(right, "\uFEFFthe-token-of-the-peer\r\n");
  fs.writeFileSync(wrong, TOKEN);
  const flood = JSON.stringify({ problems: Array(1_000_000).fill({}) });
  const servers = [http.createServer(), http.createServer((_, response) => response.end(flood))];
  await Promise.all(servers.map((server) => once(server.listen(0, "127.0.0.1"), "listening")));
  const [silent, other] = servers.map((server) => `http://127.0.0.1:${(server.address() as AddressInfo).port}`);

  const peers = [`east=${peer.url}/,${right}`, `refusing=${peer.url},${wrong}`, `silent=${silent}`, `other=${other}`];
  const warren = await warrens.start(["--cluster-name", "west", ...peers.flatMap((given) => ["--peer", given])]);
  const clusters = () => expect.poll(async () => (await warren.api.get("/clusters")).clusters, IN_TIME);
  await carryOut(warren.api, "disable", "rabbit1");
  await fleet.patchNode("rabbit2", { spec: { taints: [{ key: "cray.nnf.node.drain", effect: "NoExecute" }] } });

  const urgent = expect.arrayContaining([expect.objectContaining({ rabbits: "rabbit2", urgent: true })]);
  const well = { reachable: true, total: 3, inService: 1, health: expect.stringMatching(/^1 of 3 /), problems: urgent };
  await clusters().toMatchObject([
    { name: "west", url: warren.url, ...well },
    { name: "east", url: peer.url, ...well },
    { name: "refusing", reachable: false, trouble: "It refuses the token.", ...UNKNOWN },
    { name: "silent", reachable: false, trouble: "It did not answer within 5s.", ...UNKNOWN },
    { name: "other", reachable: false, trouble: expect.stringContaining("not Warren"), ...UNKNOWN },
  ]);
  const env = { ...process.env, WARREN_SERVER: warren.url, WARREN_TOKEN: TOKEN };
  expect(await run(PROGRAM, ["status"], { env })).toMatch(
    /^west: 1 of 3 .*\neast: 1 of 3 [^\n]*\n {2}Urgent: rabbit2: .*\nsilent: It did not answer within 5s\.\n/s,
  );

  apiProxy.stop();
  await clusters().toContainEqual(expect.objectContaining({ name: "east", reachable: true, stale: true, ...UNKNOWN }));
  await peer.stop();
  await clusters().toContainEqual(expect.objectContaining({ name: "east", reachable: false, ...UNKNOWN }));
  expect(tracesOf(warren) + JSON.stringify(await warren.api.get("/clusters"))).not.toContain("the-token-of-the-peer");
  for (const server of servers) server.close().closeAllConnections();
});
