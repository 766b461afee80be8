// A roll has only so many rabbits out at once. These specs show how it counts those that a person cancels or takes
// over, and that the client's commands neither wait for ever nor act on more rabbits than they were given.
import { carryOut, DRAINED, shows, visit } from "../support/fixtures";
import type { Script } from "../support/script";
import { expect, test } from "./shell";

const waits = (api: Script, id: string) =>
  expect.poll(async () =>
    (await api.operation(id)).rabbits.map(({ waitingOn, state }: Record<string, string>) => waitingOn ?? state),
  );

test.beforeEach(async ({ fleet, cluster }) => {
  await fleet.addRabbits(5);
  await cluster.startControllers(["storage", "kubelet", "eviction", "daemonsets"]);
});

test("rabbits that get a new reason or are cancelled at work keep their places until they are back, or left out", async ({
  page,
  fleet,
  warrens,
}) => {
  const warren = await warrens.start();
  const { api } = warren;
  const id = await api.start("roll", "rabbit[1-5]", { atOnce: 2 });
  await waits(api, id).toEqual(["work", "work", "slot", "slot", "slot"]);
  expect(JSON.stringify(await api.plan("set-reason", "rabbit1"))).toContain("for this rabbit only");
  await carryOut(api, "set-reason", "rabbit1", { reason: "dead fan" });
  await api.post(`/operations/${id}/cancel`, { targets: "rabbit2" });
  await expect.poll(async () => (await api.get("/problems")).problems).toMatchObject([{ code: "roll-held" }]);
  await expect
    .poll(async () => (await api.operation(id)).rabbits[2].message)
    .toContain("rabbit1 and rabbit2 to be put back");
  expect(await fleet.disabled()).toEqual(["rabbit1", "rabbit2"]);

  await carryOut(api, "restore", "rabbit2");
  await waits(api, id).toEqual(["cancelled", "cancelled", "work", "slot", "slot"]);
  await api.post(`/operations/${id}/cancel`, { targets: "rabbit3" });
  await visit(page, warren, `/operations/${id}`);
  await page.getByLabel("More may be out at once").check();
  await page.getByRole("button", { name: "Go on without them" }).click();
  await waits(api, id).toEqual(["cancelled", "cancelled", "cancelled", "work", "work"]);
  expect(await api.audit("action=leave-out")).toMatchObject([
    { rabbit: "rabbit1", actor: "operator" },
    { rabbit: "rabbit3" },
  ]);
});

test("after the work, a rabbit that awaits its power cycle is safe to power off", async ({ fleet, warrens }) => {
  const { api } = await warrens.start();
  const id = await api.start("roll", "rabbit1", { expectReboot: true });
  await waits(api, id).toEqual(["work"]);
  await api.post(`/operations/${id}/work`, { targets: "rabbit1", outcome: "done" });
  await shows(api, "rabbit1", {
    powerOff: "Safe to power off",
    nextStep: expect.stringContaining("power-cycle it now"),
  });
  expect(await fleet.taints("rabbit1")).toEqual(DRAINED);
  await fleet.powerOn("rabbit1");
  await waits(api, id).toEqual(["done"]);
});

test("a forced drain's wait ends, and does not call the rabbit safe", async ({ fleet, warrens, shellFor }) => {
  await fleet.addJob({ id: 1, rabbits: ["rabbit1"] });
  const forced = await shellFor(await warrens.start())(
    "warren drain rabbit1 -r smoke --force --accept jobs-running --yes --wait",
  );
  expect(forced).toMatchObject({ code: 1, err: expect.stringContaining("that has stalled 1 job") });
  expect(await fleet.taints("rabbit1")).toEqual(DRAINED);
});

test("names in a pipe narrow a cancel, and an empty pipe cancels nothing", async ({ warrens, shellFor }) => {
  const warren = await warrens.start();
  const [{ api }, sh] = [warren, shellFor(warren)];
  const id = await api.start("disable", "rabbit[1-3]", { notBefore: new Date(Date.now() + 86_400_000).toISOString() });
  expect((await sh(`(sleep 1; echo rabbit2) | warren cancel ${id} --yes`)).code).toBe(0);
  for (const command of [`cancel ${id}`, `answer ${id}`, "computes --undrain"])
    expect(await sh(`true | warren ${command} --yes`)).toMatchObject({
      code: 2,
      err: expect.stringContaining("--all"),
    });
  const overSocket = sh.start(`warren cancel ${id} --yes`);
  overSocket.child.stdin.end();
  expect(await overSocket.exited).toBe(2);
  await waits(api, id).toEqual(["start", "cancelled", "start"]);
  expect((await sh(`echo rabbit1 | warren cancel ${id} --all --yes`)).code).toBe(0);
  await waits(api, id).toEqual(["cancelled", "cancelled", "cancelled"]);
});
