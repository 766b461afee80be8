import { expect, test } from "vitest";
import {
  ago,
  DISABLED,
  DRAINED,
  indexOf,
  NNF_PODS,
  NO_TAINTS,
  NOW,
  OFF,
  rabbitIn,
  readyFor,
  SCOPED,
  servers,
  slots,
  SLURM_TAINT,
  workflow,
} from "@/lib/model/rabbits/builders.test-support";
import { STOP_JOBS_TAINT } from "@/lib/model/pods/taints";
import { problemsOn } from "@/lib/model/problems/looks.test-support";
import type { Action } from "@/lib/model/actions/names";
import { type Change, isMade, writeFor } from "@/lib/maintenance/actions/changes";
import { decide, type StepSituation } from "./decide";
import { info, warning } from "@/lib/maintenance/actions/guards/findings";
import { outcomeShownBy } from "./memory/write-outcome";
import { applyWrite, changeNode, type Given, situation } from "./requests.test-support";

const AUTHOR = { by: "admin", reason: "bad drive", operation: "1", now: new Date(NOW) };
const SETTLED = { quietFor: 10_000 };
const SAW_OUTAGE = { shown: [info("ends-outage", "", ["unknown"])] };
const SLOT = { heldUp: { on: "slot", waitsFor: "a slot", expectedAt: null } } as const;

/** `run` makes the step's writes until it stands still, and tells what it did. */
function start(action: Action, given: Given = {}) {
  const index = indexOf(given);
  const made: Change[] = [];
  function run(step: Partial<StepSituation> = {}): string {
    const rabbit = rabbitIn(index);
    const move = decide(situation(action, { ...given, step: { made, ...given.step, ...step } }, rabbit));
    if (move.next === "wait") return `(${move.waiting.on})`;
    if (move.next === "ask") return `${move.findings.map(({ code }) => code).join()}?`;
    if (move.next === "end") return move.state;
    applyWrite(index, "rabbit1", writeFor(move.change, rabbit, AUTHOR));
    expect(isMade(move.change, rabbitIn(index), AUTHOR)).toBe(true);
    made.push(move.change);
    return `${move.change.kind} ${run(step)}`;
  }
  function landJob() {
    index.put("workflows", workflow("late"));
    index.put("servers", servers("workflow", "late"));
  }
  return { index, run, landJob };
}

test("an idle rabbit gets NoSchedule, and NoExecute only after the settle time", () => {
  const { index, run } = start("drain");
  expect(run()).toBe("note-drain stop-jobs (settle)");
  expect(rabbitIn(index).taints).toMatchObject([{ effect: "NoSchedule" }]);
  expect(run(SETTLED)).toBe("drain done");
  expect(rabbitIn(index).reasonAnnotations.drain).toMatchObject({ by: "admin", reason: "bad drive", current: true });
});

test.each([
  ["cleared", { kind: "clear-drain-note" }],
  ["replaced", { kind: "note-drain" }],
] as const)("a drain's reason that someone has %s before the first taint is written again", (_, change) => {
  const index = indexOf({});
  const made = [{ kind: "note-drain" }] as Change[];
  applyWrite(index, "rabbit1", writeFor(made[0], rabbitIn(index), AUTHOR));
  applyWrite(index, "rabbit1", writeFor(change, rabbitIn(index), { ...AUTHOR, operation: "2" }));
  expect(decide(situation("drain", { step: { made } }, rabbitIn(index)))).toMatchObject({
    change: { kind: "note-drain" },
  });
});

test("a job that lands in between is waited for, with the rabbit disabled before the taint is lifted", () => {
  const { index, run, landJob } = start("drain");
  run();
  landJob();
  expect(run(SETTLED)).toBe("disable lift clear-drain-note (jobs)");
  expect(rabbitIn(index)).toMatchObject({ disabled: true, taints: [], reasonAnnotations: { drain: null } });
  index.remove("workflows", "default/late");
  expect(run()).toBe("(settle)");
  expect(run(SETTLED)).toBe("note-drain drain done");
});

test.each([
  [{}, /^job \w+$/],
  [{ storage: { disabled: true, drives: slots([1, 3, 13]) } }, /^job \w+$/],
  [{ node: OFF }, /^job \w+\. Its jobs cannot finish while it is offline\.$/],
  [{ pods: NNF_PODS.slice(1) }, /^job \w+\. Its jobs may not finish while it is without nnf-node-manager\.$/],
])("a drain that waits for a job says whether that can end (%#)", (scene, waitsFor) => {
  const given = { ...DISABLED, ...scene, jobs: ["j"] };
  const rabbit = rabbitIn(indexOf(given));
  const move = decide({ ...situation("drain", given, rabbit), problems: problemsOn(rabbit) });
  expect(move).toMatchObject({ waiting: { waitsFor: expect.stringMatching(waitsFor) } });
});

test("backing out of that race does not wait for an answer to a new warning", () => {
  const { index, run, landJob } = start("drain");
  run();
  landJob();
  index.put("servers", servers("persistent", "scratch"));
  expect(run()).toBe("disable lift clear-drain-note persistent-storage?");
});

test("restore holds the rabbit disabled until its Node and NNF pods are ready, and leaves what is not its own", () => {
  const foreign = { key: "example.com/slow", effect: "PreferNoSchedule" };
  const node = { taints: [foreign, ...DRAINED.node.taints], cordoned: true, ...OFF };
  const { index, run } = start("restore", { node, pods: [], step: SAW_OUTAGE });
  expect(run()).toBe("keep-disabled undrain (software)");
  changeNode(index, "rabbit1", readyFor(1));
  expect(run()).toBe("(software)");
  for (const pod of NNF_PODS) index.put("pods", pod);
  expect(run()).toBe("enable done");
  expect(rabbitIn(index)).toMatchObject({ disabled: false, taints: [foreign], node: { cordoned: true } });
  expect(rabbitIn(index).storage.annotations).toEqual({});
});

test("a second drain lifts the first one's taint when a job lands", () => {
  const first = start("drain");
  first.run();
  const { storage, node } = rabbitIn(first.index);
  const { run, landJob } = start("drain", { storage, node });
  expect(run()).toBe("(settle)");
  landJob();
  expect(run(SLOT)).toBe("disable lift clear-drain-note (jobs)");
});

test("a new reason is written over a state that another tool set, and is shown", () => {
  const stateWriter = { manager: "kubectl-patch", time: ago(600) };
  const { index, run } = start("disable", { storage: { disabled: true, stateWriter }, step: { renewsReason: true } });
  expect(run()).toBe("disable done");
  expect(rabbitIn(index).reasonAnnotations.disable).toMatchObject({ reason: "bad drive", by: "admin", current: true });
});

const unheard = { storage: { disabled: true, status: "Ready" } };
const forced = {
  request: { force: true },
  step: { accepted: [warning("jobs-running", "", ["a"]), warning("late-jobs", "")] },
};
const rule = { source: "rule" } as const;
const occurrence = { type: "Ready", status: "Unknown", since: ago(60) };
const refused = new Map([["evict dm-worker-uid", "None may go."]]);

test.each<[Action, string, Given, string]>([
  ["drain", "the accepted job", { ...forced, jobs: ["a"] }, "note-drain drain done"],
  ["drain", "a job nobody accepted", { ...forced, jobs: ["a", "b"] }, "jobs-running?"],
  ["drain", "a new file system", { ...DISABLED, fileSystem: "scratch", step: SETTLED }, "persistent-storage?"],
  ["drain", "jobs turned unreadable", { ...DISABLED, unreadable: ["servers"], step: SETTLED }, "(cluster)"],
  ["drain", "another's NoSchedule and a job", { node: { taints: [STOP_JOBS_TAINT] }, jobs: ["j"] }, "disable (jobs)"],
  ["drain", "a status that has not followed", { ...unheard, step: SETTLED }, "(status)"],
  ["drain", "one that never does", { ...unheard, step: { quietFor: 1e9 } }, "(status)"],
  [
    "drain",
    "that, with NNF's controller known to be down",
    { ...unheard, request: { ignoresStatus: true }, step: { quietFor: 15_000 } },
    "note-drain drain done",
  ],
  [
    "enable",
    "a reason that was not shown",
    { storage: { disabled: true, annotations: { disable_reason: "keep out" } } },
    "clears-reason?",
  ],
  ["enable", "an outage with no reason that was not shown", DISABLED, "ends-outage?"],
  ["set-reason", "a rabbit that is back in service", {}, "failed"],
  ["drain", "no slot", { step: SLOT }, "(slot)"],
  ["drain", "taints switched off", { step: { policy: NO_TAINTS } }, "cancelled"],
  ["drain", "a deleted Node", { node: null }, "failed"],
  ["drain", "a new Storage", { step: { storageUid: "earlier" } }, "cancelled"],
  [
    "drain",
    "a budget",
    { ...DISABLED, step: { ...SETTLED, policy: SCOPED, refused } },
    "note-drain stop-jobs evict (budget)",
  ],
  ["drain", "a rule and a warning", { request: rule, fileSystem: "scratch" }, "disable persistent-storage?"],
  ["disable", "a rule's condition", { request: rule, node: OFF, step: { occurrence } }, "disable done"],
  ["disable", "that condition cleared", { request: rule, step: { occurrence } }, "cancelled"],
  [
    "disable",
    "it cleared and came back",
    { request: rule, node: readyFor(5, "Unknown"), step: { occurrence } },
    "cancelled",
  ],
  ["disable", "paused rules", { request: rule, step: { rulesPaused: true } }, "(paused)"],
  [
    "restore",
    "a taint against NNF",
    { node: { taints: [...DRAINED.node.taints, SLURM_TAINT] }, pods: [], step: SAW_OUTAGE },
    "keep-disabled undrain failed",
  ],
])("%s with %s", (action, _, given, story) => {
  expect(start(action, given).run()).toBe(story);
});

const PART = { request: { ownOnly: true }, step: SETTLED };

test("as a part, a drain disables first, and a put-back ends only its own operation's outages", () => {
  const own = start("drain", PART);
  expect(own.run()).toBe("disable note-drain drain done");
  const { storage, node } = rabbitIn(own.index);
  expect(start("undrain", { ...PART, storage, node }).run()).toBe("undrain clear-drain-note done");
  const step = { operation: { id: "2", reason: "firmware" } };
  for (const action of ["undrain", "enable", "restore", "set-reason"] as const)
    expect(start(action, { ...PART, storage, node, step }).run()).toBe("done");
});

test("as a part, a drain does not make another's half drain its own", () => {
  expect(start("drain", { ...PART, node: { taints: [STOP_JOBS_TAINT] } }).run()).toBe("disable drain done");
});

test("a question names every job, and the new one first", () => {
  const step = { accepted: [warning("jobs-running", "", ["a", "b", "c", "d"]), warning("late-jobs", "")] };
  const { findings } = decide(situation("drain", { request: { force: true }, jobs: ["a", "b", "c", "d", "e"], step }));
  expect(findings[0].message).toMatch(/: e \(new\), a, b, c and d\.$/);
});

test("a reason that someone else has reworded is no longer one's own to replace", () => {
  const { index, run } = start("disable");
  run();
  applyWrite(index, "rabbit1", writeFor({ kind: "set-reason" }, rabbitIn(index), { ...AUTHOR, by: "other" }));
  expect(run({ made: [], renewsReason: true })).toBe("replaces-reason?");
});

test("a Node's deletion is not taken for a lost write that removed its taints", () => {
  const { index } = start("undrain", DRAINED);
  index.remove("nodes", "rabbit1");
  expect(outcomeShownBy(rabbitIn(index), { kind: "undrain" }, AUTHOR, "the next version")).toBe("not-applied");
});
