import { carryOut, DRAINED, expect, onEmbeddedApi, OWN_TAINT, shows, test, visit } from "../support/fixtures";
import type { Script } from "../support/script";

const LIMIT = ["--max-simultaneous-cordon", "50%"];
const queued = (api: Script) => expect.poll(async () => (await api.get("/overview")).steps, { timeout: 30_000 });

onEmbeddedApi("a storm on 80 of 100 rabbits takes out exactly 10", async ({ page, fleet, cluster, warrens }) => {
  const names = await fleet.addRabbits(100, { daemonSets: true });
  await cluster.startControllers(["storage"]);
  const warren = await warrens.start(["--on-condition", "Ready=Unknown", "--max-simultaneous-cordon", "10%"]);
  const hit = names.slice(0, 80);
  await Promise.all(hit.map((name) => fleet.setCondition(name, "Ready", "Unknown")));
  await queued(warren.api).toMatchObject({ running: 0, waiting: 70, "needs-answer": 0 });
  const out = await fleet.disabled();
  expect(out).toHaveLength(10);
  await visit(page, warren, "/operations");
  await expect(page.getByRole("main")).toContainText("Waits for a slot under the limit of 10% of the fleet.");

  await Promise.all(hit.map((name) => fleet.setCondition(name, "Ready", "True")));
  await queued(warren.api).toMatchObject({ running: 0, waiting: 0, "needs-answer": 0 });
  expect(await fleet.disabled()).toEqual(out);
  expect(await warren.api.audit("source=rule&outcome=done")).toHaveLength(10);
  expect(await warren.api.audit("source=rule&outcome=cancelled")).toHaveLength(70);
});

test("waits for the hold time, and does not undo a restore while the occurrence lasts", async ({ fleet, warrens }) => {
  await fleet.addRabbits(6);
  const flags = ["--on-condition", "Hot=True,1h", ...LIMIT];
  const longAgo = (hours: number) => new Date(Date.now() - hours * 3_600_000);
  await fleet.setCondition("rabbit1", "Hot", "True", longAgo(3));
  await fleet.setCondition("rabbit2", "Hot", "True");
  const first = await warrens.start(flags);
  await shows(first.api, "rabbit1", { disabled: true, reason: "Node condition Hot=True for 1h", by: "rule" });
  await carryOut(first.api, "enable", "rabbit1");
  await first.stop();

  const { api } = await warrens.start(flags, { dataDir: first.dataDir });
  await fleet.setCondition("rabbit3", "Hot", "True", longAgo(2));
  await shows(api, "rabbit3", { disabled: true });
  expect(await fleet.disabled()).toEqual(["rabbit3"]);

  await fleet.setCondition("rabbit1", "Hot", "False");
  await fleet.setCondition("rabbit1", "Hot", "True", longAgo(2));
  await expect.poll(() => fleet.disabled()).toEqual(["rabbit1", "rabbit3"]);
});

test("a rule's drain waits for jobs, and at a warning stays disabled and asks", async ({ fleet, warrens }) => {
  await fleet.addRabbits(4);
  const job = await fleet.addJob({ id: 1, rabbits: ["rabbit1"] });
  await fleet.addPersistent({ name: "shared", rabbits: ["rabbit2"] });
  const { api } = await warrens.start(["--on-condition", "Hot", "--on-condition-action", "drain", ...LIMIT]);
  for (const name of ["rabbit1", "rabbit2"]) await fleet.setCondition(name, "Hot", "True");
  await shows(api, "rabbit1", { disabled: true, drained: false, step: { state: "waiting" } });
  await shows(api, "rabbit2", { disabled: true, step: { state: "needs-answer" } });
  await fleet.finishJob(job);
  await expect.poll(() => fleet.taints("rabbit1")).toEqual(DRAINED);
  expect(await fleet.taints("rabbit2")).toEqual([OWN_TAINT]);
});

test("gives a freed slot to a person before a rule that waited longer", async ({ fleet, warrens }) => {
  await fleet.addRabbits(3);
  const { api } = await warrens.start(["--on-condition", "Hot", "--max-simultaneous-cordon", "1"]);
  await carryOut(api, "disable", "rabbit1");
  await fleet.setCondition("rabbit2", "Hot", "True");
  await shows(api, "rabbit2", { step: { state: "waiting" } });
  await api.start("disable", "rabbit3");
  await carryOut(api, "enable", "rabbit1");
  await expect.poll(() => fleet.disabled()).toEqual(["rabbit3"]);
});

test("pauses from the page, and stays paused after a restart", async ({ page, fleet, warrens }) => {
  await fleet.addRabbits(4);
  const flags = ["--on-condition", "Hot", ...LIMIT];
  const first = await warrens.start(flags);
  await visit(page, first);
  await page.getByRole("button", { name: "Pause rules" }).click();
  await expect(page.getByText("Paused by operator")).toBeVisible();
  await first.stop();
  await fleet.setCondition("rabbit1", "Hot", "True");

  const warren = await warrens.start(flags, { dataDir: first.dataDir });
  await visit(page, warren, "/operations");
  await page.getByRole("button", { name: "Resume rules" }).click();
  await expect.poll(() => fleet.disabled()).toEqual(["rabbit1"]);
  expect((await warren.api.audit()).map(({ action }) => action)).toEqual(["pause-rules", "resume-rules", "disable"]);
});

test("a dry run records what it would do, and leaves the occurrence for the real rule", async ({ fleet, warrens }) => {
  await fleet.addRabbits(2);
  for (const name of ["rabbit1", "rabbit2"]) await fleet.setCondition(name, "Hot", "True", "2026-01-01T00:00:00Z");
  const flags = ["--on-condition", "Hot", ...LIMIT];
  const dry = await warrens.start([...flags, "--on-condition-dry-run"]);
  await expect
    .poll(() => dry.api.audit())
    .toMatchObject([
      { source: "rule", rabbit: "rabbit1", outcome: "dry-run" },
      { source: "rule", rabbit: "rabbit2", outcome: "dry-run", message: expect.stringContaining("waits for a slot") },
    ]);
  await dry.stop();
  expect(await fleet.disabled()).toEqual([]);

  const real = await warrens.start(flags, { dataDir: dry.dataDir });
  await shows(real.api, "rabbit1", { disabled: true });
  await shows(real.api, "rabbit2", { step: { state: "waiting" } });
  await real.stop();
  const { api } = await warrens.start([], { dataDir: dry.dataDir });
  expect(await api.audit("outcome=cancelled")).toMatchObject([
    { rabbit: "rabbit2", message: expect.stringContaining("no longer in force") },
  ]);
});

test("keeps out a rabbit that flaps or reboots by itself, although a plan is waiting on it", async ({
  fleet,
  cluster,
  warrens,
}) => {
  await fleet.addRabbits(6);
  await cluster.startControllers(["storage"]);
  const { api } = await warrens.start(["--on-condition", "Ready!=True", ...LIMIT]);
  await api.start("drain", "rabbit1", { notBefore: new Date(Date.now() + 3_600_000).toISOString() });
  for (const [name, status] of [
    ["rabbit1", "Unknown"],
    ["rabbit2", "False"],
  ] as const) {
    await fleet.setCondition(name, "Ready", status);
    await shows(api, name, { disabled: true });
    await fleet.powerOn(name);
    await shows(api, name, { states: ["disabled"], reason: "Node condition Ready!=True", by: "rule" });
  }
  expect(await fleet.disabled()).toEqual(["rabbit1", "rabbit2"]);
});
