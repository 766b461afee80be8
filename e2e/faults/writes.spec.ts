import { buffer } from "node:stream/consumers";
import { actionDialog, openAction } from "../support/dialog";
import { carryOut, DRAINED, OWN_TAINT, reaches, shows, visit } from "../support/fixtures";
import { expect, IN_TIME, record, test } from "./fixtures";
import { answer, type Exchange, hangUp, loseReply } from "./proxy";

const PATCH = /^PATCH /;
const NODE_PATCH = /^PATCH \/api\/v1\/nodes\//;
const [STORAGE, NODE] = ["storages/rabbit1", "nodes/rabbit1"];

test.beforeEach(({ fleet }) => fleet.addRabbits(2));

test("a drain whose every reply is lost is applied once and ends as done", async ({
  fleet,
  cluster,
  apiProxy,
  warrens,
}) => {
  await cluster.startControllers(["storage"]);
  const warren = await warrens.start(["--settle", "1s"], apiProxy);
  apiProxy.when(PATCH, loseReply);
  await carryOut(warren.api, "drain", "rabbit1");
  expect(await fleet.taints("rabbit1")).toEqual(DRAINED);
  expect(apiProxy.applied()).toEqual([STORAGE, NODE, NODE]);
  expect(await warren.api.audit()).toMatchObject([{ action: "drain", outcome: "done", changes: { length: 3 } }]);
});

test("a patch that never gets an answer is given up and found to have landed", async ({ fleet, apiProxy, warrens }) => {
  const warren = await warrens.start([], apiProxy);
  apiProxy.when(PATCH, (exchange) => exchange.forward(), 1);
  await carryOut(warren.api, "disable", "rabbit1");
  expect((await fleet.storage("rabbit1")).spec?.state).toBe("Disabled");
  expect(apiProxy.applied()).toEqual([STORAGE]);
  await record(warren.api).toEqual(["warren disable rabbit1 done"]);
});

test("a patch that arrives late, just before its repeat, is applied once", async ({ fleet, apiProxy, warrens }) => {
  const warren = await warrens.start([], apiProxy);
  apiProxy.when(NODE_PATCH, hangUp, 1);
  async function overtake(repeat: Exchange) {
    await apiProxy.seen(NODE_PATCH)[0]?.forward();
    await repeat.pass();
  }
  apiProxy.when(NODE_PATCH, overtake, 1);
  await carryOut(warren.api, "drain", "rabbit1");
  expect(apiProxy.seen(NODE_PATCH).map(({ status }) => status)).toEqual([200, 409]);
  expect(await fleet.taints("rabbit1")).toEqual(DRAINED);
  expect(await warren.api.audit()).toMatchObject([{ action: "drain", outcome: "done", changes: { length: 2 } }]);
});

test("a patch that someone undoes before its lost reply is missed stays on record, and is not made again", async ({
  fleet,
  apiProxy,
  warrens,
}) => {
  const warren = await warrens.start([], apiProxy);
  async function undo(exchange: Exchange) {
    await buffer(await exchange.forward());
    await fleet.patchStorage("rabbit1", { spec: { state: "Enabled" } });
    await record(warren.api).toContain("outside enable rabbit1 observed");
    hangUp(exchange);
  }
  apiProxy.when(PATCH, undo, 1);
  await reaches(warren.api, await warren.api.start("disable", "rabbit1"), "cancelled");
  await expect
    .poll(() => warren.api.audit(), IN_TIME)
    .toMatchObject([{ action: "disable", outcome: "cancelled", changes: { length: 1 } }, { action: "enable" }]);
  expect((await fleet.storage("rabbit1")).spec?.state).toBe("Enabled");
  expect(apiProxy.applied()).toEqual([STORAGE]);
});

test("a lost patch is not credited with the same change by someone else", async ({ fleet, apiProxy, warrens }) => {
  const warren = await warrens.start([], apiProxy);
  async function forestall(exchange: Exchange) {
    await fleet.patchNode("rabbit1", { spec: { unschedulable: true } });
    await record(warren.api).toContain("outside cordon rabbit1 observed");
    hangUp(exchange);
  }
  apiProxy.when(PATCH, forestall, 1);
  await carryOut(warren.api, "cordon", "rabbit1");
  expect(apiProxy.applied()).toEqual([]);
  await record(warren.api).toEqual(["warren cordon rabbit1 nothing", "outside cordon rabbit1 observed"]);
});

test("a taint that another writer adds between the read and the write is kept", async ({
  fleet,
  apiProxy,
  warrens,
}) => {
  const warren = await warrens.start([], apiProxy);
  const interfere = (taint: string) =>
    apiProxy.when(NODE_PATCH, (exchange) => fleet.addTaint("rabbit1", taint).then(() => exchange.pass()), 1);

  interfere("site/first:PreferNoSchedule");
  await carryOut(warren.api, "drain", "rabbit1");
  expect(await fleet.taints("rabbit1")).toEqual([...DRAINED, "site/first:PreferNoSchedule"]);
  await shows(warren.api, "rabbit1", { drained: true });
  interfere("site/second:PreferNoSchedule");
  await carryOut(warren.api, "undrain", "rabbit1");

  expect(await fleet.taints("rabbit1")).toEqual([
    OWN_TAINT,
    "site/first:PreferNoSchedule",
    "site/second:PreferNoSchedule",
  ]);
  expect(apiProxy.seen(NODE_PATCH).map(({ status }) => status)).toEqual([409, 200, 409, 200]);
  await record(warren.api).toEqual([
    "warren drain rabbit1 done",
    "outside taint rabbit1 observed",
    "warren undrain rabbit1 done",
    "outside taint rabbit1 observed",
  ]);
});

test("a drain whose Node write is refused is reported as half applied, and Retry completes it", async ({
  page,
  fleet,
  apiProxy,
  warrens,
}) => {
  const warren = await warrens.start([], apiProxy);
  await visit(page, warren, "/rabbits/rabbit1");
  const endFault = apiProxy.when(NODE_PATCH, answer(403, "a webhook denied it"));
  const dialog = await openAction(page, "Drain");
  await dialog.confirm({ reason: "swap", typed: "rabbit1" });

  await expect(dialog.root).toContainText(
    "failed: a webhook denied it. It did not undo what it had done by then: Note the drain's",
  );
  expect(await fleet.taints("rabbit1")).toEqual([OWN_TAINT]);
  expect((await fleet.storage("rabbit1")).metadata.annotations).toMatchObject({ drain_reason: "swap" });
  await record(warren.api).toEqual(["warren drain rabbit1 partial"]);

  endFault();
  await dialog.root.getByRole("button", { name: "Retry 1 failed" }).click();
  await expect(actionDialog(page).reason).toHaveValue("swap");
  await actionDialog(page).confirm({ typed: "rabbit1" });
  await record(warren.api).toEqual(["warren drain rabbit1 partial", "warren drain rabbit1 done"]);
  expect(await fleet.taints("rabbit1")).toEqual(DRAINED);
  expect(apiProxy.applied()).toEqual([STORAGE, STORAGE, NODE]);
  await shows(warren.api, "rabbit1", { drained: true, reason: "swap" });
});

test("a Lease whose reply is lost does not hold a limited drain up", async ({ fleet, apiProxy, warrens }) => {
  const warren = await warrens.start(["--max-simultaneous-cordon", "1"], apiProxy);
  apiProxy.when(/^(POST|PUT) .*\/leases/, loseReply, 1);
  const id = await warren.api.start("drain", "rabbit[1-2]");
  await record(warren.api).toEqual(["warren drain rabbit1 done", "warren drain rabbit2 waiting"]);
  expect((await warren.api.operation(id)).rabbits[1]).toMatchObject({ waitingOn: "slot" });
  expect([await fleet.taints("rabbit1"), await fleet.taints("rabbit2")]).toEqual([DRAINED, [OWN_TAINT]]);
  expect(apiProxy.applied()).toEqual([STORAGE, NODE]);
});
