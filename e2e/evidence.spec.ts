import { gunzipSync } from "node:zlib";
import { DWS, NNF } from "@/lib/demo/catalog";
import { addEvent, crashLoop, setRelease } from "@/lib/demo/fleet/evidence";
import { expect, test } from "./client/shell";
import { expectAccessible } from "./support/accessibility";
import { shows, visit } from "./support/fixtures";
import { startKubelet } from "./support/kubelet";

const SECRET = "eyJhbGciOiJub25lIn0.eyJzdWIiOiJhIHRlc3QifQ.c2lnbmVk";

test.beforeEach(({ cluster }) => test.skip(!cluster.real, "needs RBAC, and an API server that asks a kubelet"));

test("a crash's cause is on the rabbit's page, in warren logs and in a bundle that holds no secret", async ({
  page,
  fleet,
  cluster,
  warrens,
  shellFor,
}) => {
  const { client } = cluster;
  await fleet.addRabbits(2);
  await fleet.addJob({ id: 1, rabbits: ["rabbit1"] });
  await setRelease(client, "v0.1.20");
  await crashLoop(client, "rabbit1");
  const image = { spec: { containers: [{ name: "main", image: "registry.invalid/nnf-dm-worker:0.9" }] } };
  const worker = { namespace: "nnf-dm-system", name: "nnf-dm-worker-rabbit2" };
  const { spec } = await client.get("pods", worker);
  await client.patch("pods", worker, {
    spec: { containers: [{ ...(spec.containers as object[])[0], ...image.spec.containers[0] }] },
  });
  const stop = await startKubelet(cluster, "rabbit1", ({ searchParams: asked }) =>
    asked.get("previous")
      ? `<b>panic</b>\x1b[2J ${SECRET}\n`
      : `${asked.get("tailLines")} lines, ${asked.get("limitBytes")} bytes\n`,
  );
  const warren = await warrens.start();

  await visit(page, warren);
  await expect(page.locator("#versions")).toContainText(/NNF v0\.1\.20.*nnf-dm-worker:0\.91 rabbit/);
  const attention = page.getByRole("region", { name: "Needs attention" });
  await expect(attention).toContainText("NNF's versions differ within the fleet, for nnf-dm-worker");
  await attention.getByRole("link", { name: "rabbit1" }).click();
  await expect(page.getByRole("region", { name: "Pods" })).toContainText(
    /CrashLoopBackOff.*7Last exit: OOMKilled \(137\)/,
  );
  await expect(page.getByRole("region", { name: "Events" })).toContainText("BackOff Back-off restarting");
  await expect(page.getByRole("region", { name: "Taints" })).toBeHidden();
  await page.getByRole("button", { name: "Read the log of nnf-node-manager-rabbit1" }).click();
  await page.getByLabel("The previous container").check();
  await expect(page.getByRole("dialog")).toContainText("<b>panic</b>");
  await expectAccessible(page);

  const sh = shellFor(warren);
  expect((await sh("warren logs node1001 --tail 20")).out).toBe("20 lines, 1048576 bytes\n");
  expect((await sh("warren logs rabbit1 --previous")).out).toContain("<b>panic</b> [2J");
  expect(await sh("warren logs rabbit1 nnf")).toMatchObject({ code: 2, err: expect.stringContaining("Several pods") });
  const names = await sh(
    "warren bundle node1001 -o a.tgz && warren bundle --job 1 -o b.tgz && tar tzf a.tgz && tar tzf b.tgz",
  );
  for (const file of [
    "objects/storages.json",
    "drives.json",
    "logs/nnf-node-manager-rabbit1/main.previous.log",
    "record.json",
  ])
    for (const folder of ["\nrabbit1", "\nfluxjob-1/rabbit1"]) expect(names.out).toContain(`${folder}/${file}`);
  const { out } = await sh("tar xzOf a.tgz; tar xzOf b.tgz");
  for (const wanted of ["Everything could be read.", "OOMKilled", "panic", "v0.1.20", "dwDirectives"])
    expect(out).toContain(wanted);
  for (const hidden of [SECRET, "default-for-option", "managedFields"]) expect(out).not.toContain(hidden);
  stop();

  await addEvent(client, { kind: "Node", name: "rabbit2" }, "NodeNotReady", "It is now NotReady");
  await fleet.powerOff("rabbit2");
  await expect
    .poll(() => warren.api.audit("action=went-offline"))
    .toMatchObject([
      { evidence: [expect.stringMatching(/^Ready=Unknown: .*Kubelet/), expect.stringContaining("It is now NotReady")] },
    ]);
});

test("a log takes the reader's own right, and a released role is told what it lacks", async ({
  fleet,
  cluster,
  warrens,
}) => {
  await fleet.addRabbits(1);
  const resources = ["nodes", "pods", "daemonsets", "nnfnodes", "storages", "workflows", "servers", "computes"];
  await cluster.grant("alice", [{ apiGroups: ["", "apps", DWS, NNF], resources, verbs: ["get", "list", "watch"] }]);
  const asAlice = (await warrens.start(["--auth", "cluster"], { user: "admin" })).as(cluster.tokens.alice);
  expect(await asAlice.send("GET", "/rabbits/rabbit1/log")).toMatchObject({
    status: 403,
    body: { error: { message: "alice may not get pods/log in nnf-system." } },
  });

  const { api } = await warrens.start([], { user: "alice" });
  await shows(api, "rabbit1", { inService: true });
  expect(await api.get("/rabbits/rabbit1/events")).toEqual({
    events: null,
    unread: "Events cannot be read: Warren's role lacks the right to list events.",
  });
  const bundle = gunzipSync(await (await api.fetch("/api/v1/rabbits/rabbit1/bundle")).arrayBuffer()).toString();
  expect(bundle).toMatch(/Left out:\nEvents cannot be read[^]*lacks the right to get pods\/log/);
});
