import { expect, test } from "vitest";
import { situation } from "@/lib/maintenance/engine/requests.test-support";
import { ago, DISABLED, DRAINED, OFF, warrenAnnotations } from "@/lib/model/rabbits/builders.test-support";
import { nextFor } from "./phases";

const before = { drives: 16, links: 1 };
const work = { boot: "first-boot", nnfVersion: null, staysDrained: false };
const notes = { ...warrenAnnotations("disable", "admin", 60), ...warrenAnnotations("drain", "admin", 60) };
const OUT = { ...DRAINED, storage: { disabled: true, annotations: notes } };
const withNode = (fields: object) => ({ ...OUT, node: { ...OUT.node, ...fields } });
const REBOOTED = withNode({ bootId: "second-boot" });

/** In a word: what it waits for, the task that it asks for, or the phase that it enters. */
function next(
  phase: string,
  scene: object,
  { request = {}, step = {}, confirmedSafe = true, isStillWell = true } = {},
) {
  const given = {
    step: { state: "running", task: null, made: [], pending: null, operation: {}, ...step },
    situationFor: (action) => situation(action, { ...scene, request: { ...request, ownOnly: true } }),
    confirmedSafe,
    check: () => ({ isStillWell: () => isStillWell }),
    elapsed: 0,
  };
  const move = nextFor(given, { phase, before, work });
  if (move?.next === "wait") return `(${move.waiting.on})`;
  if (move?.next !== "store") return move?.next ?? "nothing";
  const { task, roll } = move.changes;
  return task?.action ?? `${roll.phase}${roll.work.staysDrained ? ", and stays drained" : ""}`;
}

test.each([
  ["is in service", {}, {}, "drain"],
  ["has not had its last look", OUT, { confirmedSafe: false }, "(safe)"],
  ["someone else has drained", OUT, {}, "at-work, and stays drained"],
])("going out, a rabbit that %s", (_, scene, given, move) => {
  expect(next("going-out", scene, given)).toBe(move);
});

const BY_REBOOT = { request: { workEnds: "reboot" } };

test.each([
  ["is safe", OUT, {}, "(work)"],
  ["is off", withNode(OFF), { confirmedSafe: false }, "(work)"],
  ["has got a job", { ...OUT, jobs: ["late"] }, {}, "(jobs)"],
  ["has lost its drain", DISABLED, {}, "drain"],
  ["has rebooted", REBOOTED, {}, "(work)"],
  ["has rebooted, where that ends the work", REBOOTED, BY_REBOOT, "end-work"],
  ["has rebooted and is down again", withNode({ ...OFF, bootId: "second-boot" }), BY_REBOOT, "(work)"],
  ["shows no boot id", withNode({ bootId: null }), BY_REBOOT, "(work)"],
  ["has rebooted under a script", REBOOTED, { ...BY_REBOOT, step: { workStarted: { at: ago(9) } } }, "(work)"],
])("at work, a rabbit that %s", (_, scene, given, move) => {
  expect(next("at-work", scene, given)).toBe(move);
});

const RESTORING = { task: { action: "restore", from: 0, part: true } };

test.each([
  ["is still well", { step: RESTORING }, "nothing"],
  ["has relapsed", { step: RESTORING, isStillWell: false }, "checking"],
  ["has relapsed with the enable on its way", { step: { ...RESTORING, pending: {} }, isStillWell: false }, "nothing"],
])("coming back, a rabbit that %s", (_, given, move) => {
  expect(next("coming-back", DISABLED, given)).toBe(move);
});
