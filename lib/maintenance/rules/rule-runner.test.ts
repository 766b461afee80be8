import { expect, test } from "vitest";
import { ago, DISABLED, DRAINED, node, readyFor } from "@/lib/model/rabbits/builders.test-support";
import { openDesk, outcomeOf, person } from "@/lib/server/start-up/desk.test-support";
import { setRules } from "./pause-rules";
import { RuleRunner } from "./rule-runner";

const MINUTE = 60_000;
const hotFor = (seconds: number) => ({
  conditions: [...readyFor(90_000).conditions, { type: "Hot", status: "True", since: ago(seconds) }],
});

async function start(onCondition: string, scene = {}, flags = {}) {
  const desk = await openDesk({ maxSimultaneousCordon: "2", onCondition, ...flags }, scene);
  const { rules } = desk;
  rules.start();
  rules.wake();
  await desk.pass(1000);
  return {
    ...desk,
    rules,
    queued: () => desk.operations.active().filter(({ operation }) => operation.request.source === "rule").length,
    cancelAll: () => desk.operations.active().forEach(({ id }) => desk.operations.update(id, { state: "cancelled" })),
    async setNode(fields: object) {
      desk.put("nodes", node(fields));
      await desk.pass(1000);
    },
  };
}

test.each([
  ["Hot", "that is Hot", { node: hotFor(0) }, 1],
  ["hot", "that is Hot", { node: hotFor(0) }, 1],
  ["Hot", "that is well", {}, 0],
  ["Hot=True,10m", "that has been Hot for 9 minutes", { node: hotFor(540) }, 0],
  ["Hot=True,10m", "that has been Hot for 10 minutes", { node: hotFor(600) }, 1],
  ["Ready=Unknown", "that is NotReady", { node: readyFor(60, "False") }, 0],
  ["Ready!=True", "that is NotReady", { node: readyFor(60, "False") }, 1],
  ["Hot", "that is disabled already", { ...DISABLED, node: hotFor(0) }, 0],
  ["Hot", "that is drained", { ...DRAINED, node: { ...DRAINED.node, ...hotFor(0) } }, 0],
])("%s on a rabbit %s", async (rule, _, scene, steps) => {
  expect((await start(rule, scene)).queued()).toBe(steps);
});

test("a rule acts when its duration is up, with no further change in the cluster", async () => {
  const { pass, queued } = await start("Hot=True,10m", { node: hotFor(0) });
  await pass(9 * MINUTE);
  expect(queued()).toBe(0);
  await pass(MINUTE);
  expect(queued()).toBe(1);
});

test("a Node that goes from Unknown to False has been unwell all along", async () => {
  const { pass, queued, setNode } = await start("Ready!=True,10m", { node: readyFor(540, "Unknown") });
  await setNode(readyFor(0, "False"));
  await pass(MINUTE);
  expect(queued()).toBe(1);
});

test.each([
  ["the same occurrence", hotFor(60), 0],
  ["a new occurrence", hotFor(0), 1],
])("after its step is cancelled, a rule meets %s", async (_, conditions, steps) => {
  const { cancelAll, queued, setNode } = await start("Hot", { node: hotFor(60) });
  cancelAll();
  await setNode(conditions);
  expect(queued()).toBe(steps);
});

test.each([
  ["disable", 1],
  ["restore", 0],
] as const)("after a person's %s has ended, a rule queues %i", async (action, steps) => {
  const desk = await start("Hot=True,10m", { node: hotFor(0) });
  await desk.request({ action, targets: "rabbit1" });
  await desk.pass(11 * MINUTE);
  expect(desk.queued()).toBe(0);
  desk.cancelAll();
  await desk.pass(1000);
  expect(desk.queued()).toBe(steps);
});

test("a dry run queues nothing, and is recorded once", async () => {
  const { queued, database, setNode } = await start("Hot", { node: hotFor(60) }, { onConditionDryRun: "true" });
  await setNode(hotFor(60));
  expect(queued()).toBe(0);
  expect(database.all("SELECT rabbit FROM audit WHERE outcome = 'dry-run'")).toEqual([{ rabbit: "rabbit1" }]);
});

test.each([
  ["alice", "done", 0],
  ["viewer", "forbidden", 1],
])("a pause by %s", async (by, outcome, steps) => {
  const desk = await start("Hot");
  expect(await outcomeOf(setRules(desk, person(by), "pause"))).toBe(outcome);
  await desk.setNode(hotFor(0));
  expect(desk.queued()).toBe(steps);
  await setRules(desk, person("alice"), "resume");
  await desk.pass(1000);
  expect(desk.queued()).toBe(1);
});

test.each([
  ["the same rule", {}, 1],
  ["no rule", { onCondition: [] }, 0],
  ["another action", { onConditionAction: "drain" }, 0],
  ["a dry run", { onConditionDryRun: true }, 0],
])("a rule's waiting step, after a restart with %s", async (_, changes, steps) => {
  const desk = await start("Hot", { node: hotFor(0) });
  new RuleRunner({ ...desk, settings: { ...desk.settings, ...changes } }).start();
  expect(desk.queued()).toBe(steps);
});

test("what a dry run has reported is acted on once the rules are switched on", async () => {
  const desk = await start("Hot", { node: hotFor(0) }, { onConditionDryRun: "true" });
  new RuleRunner({ ...desk, settings: { ...desk.settings, onConditionDryRun: false } }).wake();
  await desk.pass(1000);
  expect(desk.queued()).toBe(1);
});

test("a restore that was refused does not call the rule off", async () => {
  const desk = await start("Hot=True,10m", { node: hotFor(0) });
  expect(await outcomeOf(desk.request({ action: "restore", targets: "rabbit1" }, { waitForStatus: false }))).toBe(
    "bad-request",
  );
  await desk.pass(11 * MINUTE);
  expect(desk.queued()).toBe(1);
});

test("the rabbit that has had the condition longest is first in line", async () => {
  const { operations, put, pass } = await start("Hot");
  put("nodes", node(hotFor(10)));
  put("nodes", node({ key: "rabbit2", ...hotFor(60) }));
  await pass(1000);
  expect(operations.active().map(({ rabbit }) => rabbit)).toEqual(["rabbit2", "rabbit1"]);
});
