import { expect, test } from "vitest";
import {
  ago,
  DISABLED,
  DRAINED,
  NNF_PODS,
  NO_TAINTS,
  nnfNode,
  OFF,
  pod,
  POLICY,
  SCOPED,
  warrenAnnotations,
} from "@/lib/model/rabbits/builders.test-support";
import { CSI_DRAIN_TAINTS, DRAIN_TAINTS } from "@/lib/model/pods/taints";
import { confirms } from "@/lib/maintenance/actions/actions";
import type { Action } from "@/lib/model/actions/names";
import { assemblePlan, changeSince, planStep, unknownStep } from "./plan";
import { type Given, situation } from "@/lib/maintenance/engine/requests.test-support";
import { isWait } from "@/lib/maintenance/actions/situation";

const plan = (action: Action, given: Given = {}) => planStep(situation(action, given), []);
const FORCE = { request: { force: true } };
const scoped = { step: { policy: SCOPED } };
const overdue = pod("dm-worker", { graceEnds: ago(5) });
const nnfDrain = { annotations: { drain_reason: "none", drain_date: "2025-03-01T10:00:00" } };

test.each<[Action, string, Given, string]>([
  ["disable", "busy", { jobs: ["j"] }, "disable"],
  ["disable", "disabled", DISABLED, ""],
  ["drain", "idle", {}, "note-drain stop-jobs (settle) drain"],
  ["drain", "busy", { jobs: ["j"] }, "disable (jobs) (settle) note-drain drain"],
  ["drain", "busy, forced", { jobs: ["j"], ...FORCE }, "note-drain drain"],
  ["drain", "disabled", DISABLED, "(settle) note-drain drain"],
  ["drain", "almost settled", { ...DISABLED, step: { quietFor: 9999 } }, "(settle) note-drain drain"],
  ["drain", "settled", { ...DISABLED, step: { quietFor: 10_000 } }, "note-drain drain"],
  ["drain", "by a rule", { request: { source: "rule" } }, "disable (settle) note-drain drain"],
  ["drain", "scoped", { ...scoped, pods: [...NNF_PODS, pod("other")] }, "note-drain stop-jobs (settle) evict evict"],
  ["drain", "drained", DRAINED, ""],
  ["undrain", "off", { node: { taints: [...DRAIN_TAINTS, ...CSI_DRAIN_TAINTS], ...OFF } }, "undrain-csi undrain"],
  ["undrain", "with a note that gives no reason", { ...DRAINED, storage: nnfDrain }, "undrain clear-drain-note"],
  ["undrain", "where Warren adds no taints", { ...DRAINED, step: { policy: NO_TAINTS } }, "undrain"],
  ["restore", "drained", DRAINED, "keep-disabled undrain (software) enable"],
  ["restore", "drained, its pods about to go", { node: DRAINED.node }, "keep-disabled undrain (software) enable"],
  [
    "restore",
    "drained, its Node since deleted",
    { node: null, pods: [], storage: { status: "Drained", annotations: warrenAnnotations("drain", "admin", 600) } },
    "keep-disabled clear-drain-note (software) enable",
  ],
  ["restore", "in service, with an old note", { pods: [], storage: nnfDrain }, "clear-drain-note"],
  ["restore", "disabled", DISABLED, "enable"],
  ["restore", "disabled and off", { ...DISABLED, node: OFF }, "(software) enable"],
  [
    "restore",
    "NNF still starting",
    { ...DISABLED, more: { nnfnodes: [nnfNode({ status: "Starting" })] } },
    "(software) enable",
  ],
  [
    "restore",
    "an NnfNode from before the boot",
    { ...DISABLED, more: { nnfnodes: [nnfNode({ pod: "gone" })] } },
    "(software) enable",
  ],
  ["restore", "NNF started", { ...DISABLED, more: { nnfnodes: [nnfNode({ pod: "node-manager" })] } }, "enable"],
  ["disable", "on its way back", { ...DISABLED, step: { renewsReason: true } }, "disable"],
  ["drain", "on its way back", { ...DISABLED, step: { renewsReason: true } }, "disable (settle) note-drain drain"],
  ["restore", "cordoned", { node: { cordoned: true } }, ""],
  ["drain-csi", "drained", DRAINED, "drain-csi"],
  ["clear-pods", "off", { node: OFF, pods: [overdue, pod("csi"), pod("job", { graceEnds: ago(-5) })] }, "delete-pod"],
])("stages of %s: %s", (action, _, given, expected) => {
  const { stages, verdict } = plan(action, given);
  expect(verdict).not.toBe("blocked");
  expect(stages.map((stage) => (isWait(stage) ? `(${stage.wait})` : stage.kind)).join(" ")).toBe(expected);
});

test.each<[Action, string, Given]>([
  ["drain", "jobs-unknown", { unreadable: ["workflows"] }],
  ["drain", "node-unknown", { unreadable: ["nodes"], ...FORCE }],
  ["drain", "no-node", { node: null }],
  ["cordon", "no-node", { node: null }],
  ["drain", "taints-off", { step: { policy: NO_TAINTS }, ...FORCE }],
  ["drain", "pods-unknown", { unreadable: ["pods"], ...scoped }],
  ["drain-csi", "drain-scope", { ...DRAINED, ...scoped }],
  ["drain-csi", "nnf-pods-remain", { pods: [] }],
  ["drain-csi", "nnf-pods-remain", { ...DRAINED, pods: [overdue], ...FORCE }],
  ["clear-pods", "node-alive", { pods: [overdue] }],
  ["clear-pods", "node-unknown", { pods: [overdue], unreadable: ["nodes"] }],
  ["clear-pods", "finalizer", { node: OFF, pods: [{ ...overdue, finalizers: ["example.com/hold"] }] }],
  ["clear-pods", "grace-period", { node: OFF, pods: [pod("job", { graceEnds: ago(-5) })] }],
])("%s is blocked by %s", (action, code, given) => {
  const { verdict, stages, findings } = plan(action, given);
  expect([verdict, stages, findings[0]?.code]).toEqual(["blocked", [], code]);
});

const fenced = { more: { nnfnodes: [nnfNode({ fenced: true })] } };

test.each<[Action, string[], Given]>([
  ["drain", [], { jobs: ["j"] }],
  ["drain", ["jobs-running", "late-jobs"], { jobs: ["j"], ...FORCE }],
  ["drain", ["jobs-unknown", "late-jobs"], { unreadable: ["workflows"], ...FORCE }],
  ["drain", ["persistent-storage"], { fileSystem: "scratch" }],
  ["disable", ["persistent-storage"], { fileSystem: "scratch" }],
  ["drain", ["evicts-other-pods"], { pods: [pod("other")] }],
  ["drain", [], { pods: [pod("other")], ...scoped }],
  ["drain", ["pods-unknown"], { unreadable: ["pods"] }],
  ["drain", ["testing-mode"], { storage: { testing: true } }],
  ["drain-csi", ["jobs-running"], { ...DRAINED, jobs: ["j"] }],
  ["enable", ["clears-fence"], { ...DISABLED, ...fenced }],
  ["restore", ["clears-fence"], { ...DRAINED, ...fenced }],
  ["undrain", [], { ...DRAINED, ...fenced }],
  ["disable", ["replaces-reason"], { storage: { annotations: { disable_reason: "fan" } } }],
  ["disable", [], { storage: { annotations: warrenAnnotations("disable", "admin", 600) } }],
])("%s warns of %j", (action, codes, given) => {
  const { findings } = plan(action, given);
  expect(findings.filter(({ level }) => level !== "info").map(({ code }) => code)).toEqual(codes);
});

test("a drain's preview says which pods go, when, and which stay", () => {
  const lenient = pod("other", { tolerations: [{ operator: "Exists", tolerationSeconds: 300 }] });
  expect(plan("drain", { pods: [...NNF_PODS, lenient] })).toMatchObject({
    evicts: ["monitoring/other", "nnf-system/dm-worker", "nnf-system/node-manager"],
    evictsLater: [{ pod: "monitoring/other", afterSeconds: 300 }],
    stays: ["nnf-system/csi"],
  });
});

const reason = (disable_reason: string) => ({ storage: { disabled: true, annotations: { disable_reason } } });

test.each<[Action, string, Given, Given, RegExp | null, "also with acceptChangedSteps"?]>([
  ["drain", "a job lands on an idle rabbit", {}, { jobs: ["a"] }, /^It has a job now: a\.$/],
  ["drain", "its last job ends", { jobs: ["a"] }, {}, /^Its jobs have ended\.$/],
  ["drain", "a job joins those that it waits for", { jobs: ["a"] }, { jobs: ["a", "b"] }, null],
  ["drain", "someone else drains it", {}, DRAINED, /nothing left to do/],
  ["drain", "a job ends under force", { jobs: ["a", "b"], ...FORCE }, { jobs: ["a"], ...FORCE }, null],
  [
    "drain",
    "one job takes another's place under force",
    { jobs: ["a"], ...FORCE },
    { jobs: ["b"], ...FORCE },
    /will stall.*: b/,
    "also with acceptChangedSteps",
  ],
  [
    "drain",
    "a file system appears",
    {},
    { fileSystem: "scratch" },
    /file system scratch/,
    "also with acceptChangedSteps",
  ],
  ["drain", "its Node goes", {}, { node: null }, /blocked now. It has no Node/, "also with acceptChangedSteps"],
  [
    "enable",
    "it gets a reason",
    DISABLED,
    reason("keep out"),
    /clears the reason "keep out"/,
    "also with acceptChangedSteps",
  ],
  ["enable", "it is disabled", {}, DISABLED, /no reason given, and this puts it back/, "also with acceptChangedSteps"],
  [
    "restore",
    "it is drained too",
    DISABLED,
    { ...DISABLED, ...DRAINED },
    /Remove the drain taints/,
    "also with acceptChangedSteps",
  ],
])("the preview of a %s, after %s", (action, _, shown, fresh, change, always) => {
  const [strict, lenient] = [false, true].map((accepts) =>
    changeSince(plan(action, shown), plan(action, fresh), accepts),
  );
  expect(strict).toEqual(change && expect.stringMatching(change));
  expect(lenient).toBe(always ? strict : null);
});

test("a disable and a drain name the computes on which Flux can still place a job", () => {
  for (const action of ["disable", "drain"] as const) {
    const note = plan(action).findings.find(({ code }) => code === "flux-may-place");
    expect(note).toMatchObject({
      level: "info",
      message: expect.stringMatching(/flux resource drain --update 'rabbit1-compute' rabbit maintenance$/),
    });
  }
});

test("a batch's confirmation and commands cover only the rabbits that it acts on", () => {
  const steps = [plan("cordon"), { ...plan("cordon"), name: "rabbit2" }, unknownStep("typo", undefined)];
  const { confirmation, commands } = assemblePlan(
    { id: "1", action: "cordon", force: false, override: false },
    steps,
    POLICY,
  );
  expect(commands).toEqual(["kubectl cordon rabbit1 rabbit2"]);
  expect([" Cordon  2 rabbits", "cordon 3 rabbits", ""].map((typed) => confirms(typed, confirmation))).toEqual([
    true,
    false,
    false,
  ]);
});
