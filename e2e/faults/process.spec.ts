import { once } from "node:events";
import { ask, bearer, open } from "../team/requests";
import { carryOut, onEmbeddedApi } from "../support/fixtures";
import { PROGRAM, TOKEN } from "../support/warren";
import { expect, overview, test } from "./fixtures";

test("carries on when its log cannot be written", async ({ fleet, cluster, warrens }) => {
  await fleet.addRabbits(1);
  const warren = warrens.launch({
    command: ["sh", "-c", 'exec "$@" 2>/dev/full', "sh", process.execPath, PROGRAM],
    flags: ["--kubeconfig", cluster.kubeconfig("operator"), "--data-dir", `${cluster.dir}/no-log`, "--port", "0"],
  });
  await warren.listening();
  await overview(warren.api).toMatchObject({ ready: true });
  await carryOut(warren.api, "disable", "rabbit1");
  expect(await fleet.disabled()).toEqual(["rabbit1"]);
  expect(await warren.kill("SIGTERM")).toBe(0);
});

onEmbeddedApi("hangs up on a stream that is never read, and keeps one that is", async ({ fleet, warrens }) => {
  await fleet.addRabbits(1);
  const warren = await warrens.start();
  const [stalled, reading] = await Promise.all(
    [1, 2].map(() => open(warren, "/api/v1/stream", { headers: bearer(TOKEN) })),
  );
  let heard = 0;
  reading?.on("data", (chunk) => (heard += chunk.length)).on("error", () => undefined);
  const ended = stalled && once(stalled, "error");
  // Enough to fill the kernel's buffers as well as Warren's.
  const filler = (round: number) => Array.from({ length: 2500 }, (_, at) => [`l${at}`, `${round}`.padEnd(63, "x")]);
  for (let round = 0; heard < 12_000_000; round++) {
    await fleet.patchNode("rabbit1", { metadata: { labels: Object.fromEntries(filler(round)) } });
  }
  stalled?.resume();
  expect(await ended).toMatchObject([{ code: "ECONNRESET" }]);
  expect(reading?.destroyed).toBe(false);
});

onEmbeddedApi("a bad percent escape is never a failure of the server", async ({ fleet, warrens }) => {
  await fleet.addRabbits(1);
  const warren = await warrens.start();
  const statusOf = async (route: string) => (await ask(warren, route, { headers: bearer(TOKEN) })).status;
  for (const start of ["/api/v1/rabbits/", "/api/v1/operations/", "/rabbits/", "/_next/static/", "/auth/", "/"]) {
    for (const escape of ["%ff", "%", "a%2", "%c0%af", "%ed%a0%80"]) expect(await statusOf(start + escape)).toBe(400);
    for (const odd of ["%25ff", "%00", "%2f"]) expect(await statusOf(start + odd), start + odd).toBeLessThan(500);
  }
  for (const route of ["/?q=%ff", "/audit?text=%", "/api/v1/audit?text=%ff", "/sign-in?next=%ff", "/?%ff=%"]) {
    expect(await statusOf(route), route).toBeLessThan(400);
  }
  expect(await statusOf("/api/v1/rabbits/%72abbit1")).toBe(200);
});
