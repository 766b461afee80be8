import { expect, test } from "vitest";
import { warning } from "@/lib/maintenance/actions/guards/findings";
import { ago, DRAINED, OFF, slots, storage } from "@/lib/model/rabbits/builders.test-support";
import { openDesk } from "@/lib/server/start-up/desk.test-support";
import { chooseAmongQueued } from "./queue";
import { pauseRollsThatFail } from "./stop-at-failures";

const begun = (state: string, phase: string, staysDrained = false) => ({
  state,
  begunAt: ago(60),
  roll: { phase, before: { drives: 16, links: 1 }, work: { boot: null, nnfVersion: null, staysDrained } },
});
const AT_WORK = begun("running", "at-work");
const PASSED = begun("done", "coming-back");
const UNCHECKED = begun("done", "coming-back", true);
const FAILED = { state: "failed", begunAt: ago(60), roll: { phase: "failed", failure: "The work failed." } };
const ABANDONED = { ...begun("cancelled", "at-work"), workStarted: { by: "alice", at: ago(30) } };

async function startRoll(options = {}, scene = {}) {
  const desk = await openDesk({}, scene);
  const id = await desk.request({ action: "roll", targets: "rabbit[1-4]", ...options });
  const steps = () => desk.operations.stepsOf(id);
  const choose = (aboutToFail = []) => [
    ...chooseAmongQueued({ ...desk, waitingList: desk.engine.waitingList }, steps(), aboutToFail),
  ];
  return {
    ...desk,
    id,
    steps,
    choose,
    set: (at: number, changes: object) => desk.operations.update(steps()[at].id, changes),
    chosen: (aboutToFail = []) =>
      choose(aboutToFail)
        .flatMap(([{ rabbit }, { task }]) => (task ? rabbit.at(-1) : []))
        .join(),
  };
}

test.each([
  ["one at a time", {}, {}, "1"],
  ["two at a time", { atOnce: 2 }, {}, "1,2"],
  ["one is at work", { atOnce: 2 }, AT_WORK, "2"],
  ["one has failed, and gives up its place", { atOnce: 2 }, FAILED, "2,3"],
  ["one was cancelled with its work open, and keeps its place", { atOnce: 2 }, ABANDONED, "2"],
  ["a first wave", { atOnce: 3, firstWave: 1 }, {}, "1"],
  ["the first wave is at work", { atOnce: 3, firstWave: 1 }, AT_WORK, ""],
  ["the first wave has passed", { atOnce: 3, firstWave: 1 }, PASSED, "2,3,4"],
  ["the first wave has failed", { atOnce: 3, firstWave: 1 }, FAILED, "2"],
  ["the first wave could not be checked", { atOnce: 3, firstWave: 1 }, UNCHECKED, "2"],
  ["the first wave was cancelled", { atOnce: 3, firstWave: 1 }, { state: "cancelled" }, "2"],
  ["its start time is ahead", { notBefore: ago(-600) }, {}, ""],
])("who goes next: %s", async (_, options, first, chosen) => {
  const roll = await startRoll(options);
  roll.set(0, first);
  expect(roll.chosen()).toBe(chosen);
});

test.each([
  ["busy", { jobs: ["job"] }],
  ["down", { node: OFF }],
  ["enabled, and still reads Disabled", { storage: { status: "Disabled" } }],
  ["drained, and so cannot be checked", DRAINED],
])("a rabbit that is %s does not go first", async (_, scene) => {
  expect((await startRoll({}, scene)).chosen()).toBe("2");
});

test("a rabbit that has another operation under way does not go first", async () => {
  const roll = await startRoll();
  await roll.request({ action: "cordon", targets: "rabbit1" });
  expect(roll.chosen()).toBe("2");
});

test("a rabbit that has got the firmware since the roll was confirmed is left out", async () => {
  const roll = await startRoll({ expectFirmware: "105" });
  roll.put("storages", storage({ drives: slots().map((drive) => ({ ...drive, firmware: "105" })) }));
  await roll.pass(1000);
  expect(roll.chosen()).toBe("2");
});

test.each([
  [1, 0, ""],
  [2, 0, "2"],
  [2, 1, ""],
])("with stopAfter %i and %i failures, while one shows the wrong firmware", async (stopAfter, failures, chosen) => {
  const roll = await startRoll({ atOnce: 2, stopAfter });
  roll.operations.amend(roll.id, { failures });
  roll.set(0, begun("waiting", "checking"));
  expect(roll.chosen(["rabbit1"])).toBe(chosen);
});

test.each([
  ["keeps its question, and takes no place", [], "2"],
  ["goes once that is accepted", [warning("missed-start", "")], "1"],
])("a rabbit whose start was missed by hours %s", async (_, accepted, chosen) => {
  const roll = await startRoll({ notBefore: ago(-600) });
  await roll.pass(3 * 3_600_000);
  // As if Warren had been down all that time.
  roll.operations.amend(roll.id, { startSeen: false });
  roll.set(0, { state: "needs-answer", questions: [warning("missed-start", "")], accepted });
  expect(roll.chosen()).toBe(chosen);
});

test.each([
  [1, 1, true],
  [2, 1, false],
  [2, 2, true],
  [4, 4, false],
])("with stopAfter %i and %i failures among four, paused is %s", async (stopAfter, failures, paused) => {
  const roll = await startRoll({ stopAfter });
  pauseRollsThatFail(roll);
  for (let at = 0; at < failures; at++) roll.set(at, FAILED);
  expect(Boolean(roll.steps()[0].operation.paused)).toBe(paused);
});

test("a failure does not take over a person's pause", async () => {
  const roll = await startRoll();
  pauseRollsThatFail(roll);
  roll.operations.amend(roll.id, { paused: { by: "bob", since: ago(5), why: null } });
  roll.set(0, FAILED);
  expect(roll.steps()[0].operation).toMatchObject({ paused: { by: "bob" }, failures: 1 });
});
