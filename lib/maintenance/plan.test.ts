import { expect, test } from "vitest";
import {
  ago,
  DISABLED,
  DRAINED,
  NNF_PODS,
  NO_TAINTS,
  NOW,
  OFF,
  pod,
  POLICY,
  SCOPED,
  warrenNote,
} from "@/lib/rabbits/builders.test-support";
import { CSI_DRAIN_TAINTS, DRAIN_TAINTS } from "@/lib/rabbits/taints";
import { type Action, confirms } from "./actions";
import { assemblePlan, planStep, stillHoldsAs, unknownStep } from "./plan";
import { type Given, situation } from "./requests.test-support";
import { isWait } from "./stages";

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
  ["drain", "almost settled", { ...DISABLED, step: { quietSince: NOW - 9999 } }, "(settle) note-drain drain"],
  ["drain", "settled", { ...DISABLED, step: { quietSince: NOW - 10_000 } }, "note-drain drain"],
  ["drain", "by a rule", { request: { source: "rule" } }, "disable (settle) note-drain drain"],
  ["drain", "scoped", { ...scoped, pods: [...NNF_PODS, pod("other")] }, "note-drain stop-jobs (settle) evict evict"],
  ["drain", "drained", DRAINED, ""],
  ["undrain", "off", { node: { taints: [...DRAIN_TAINTS, ...CSI_DRAIN_TAINTS], ...OFF } }, "undrain-csi undrain"],
  ["undrain", "with a note that gives no reason", { ...DRAINED, storage: nnfDrain }, "undrain clear-drain-note"],
  ["undrain", "where Warren adds no taints", { ...DRAINED, step: { policy: NO_TAINTS } }, "undrain"],
  ["restore", "drained", DRAINED, "hold undrain (software) enable"],
  ["restore", "drained, its pods about to go", { node: DRAINED.node }, "hold undrain (software) enable"],
  [
    "restore",
    "drained, its Node since deleted",
    { node: null, pods: [], storage: { status: "Drained", annotations: warrenNote("drain", "admin", 600) } },
    "hold clear-drain-note (software) enable",
  ],
  ["restore", "in service, with an old note", { pods: [], storage: nnfDrain }, "clear-drain-note"],
  ["restore", "disabled", DISABLED, "enable"],
  ["restore", "disabled and off", { ...DISABLED, node: OFF }, "(software) enable"],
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

const fenced = { more: { nnfnodes: [{ key: "rabbit1", fenced: true, allocated: 0 }] } };

test.each<[Action, string[], Given]>([
  ["drain", [], { jobs: ["j"] }],
  ["drain", ["jobs-running"], { jobs: ["j"], ...FORCE }],
  ["drain", ["jobs-unknown"], { unreadable: ["workflows"], ...FORCE }],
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
  ["disable", [], { storage: { annotations: warrenNote("disable", "admin", 600) } }],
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

test.each<[string, Given, Given, boolean]>([
  ["a job lands on an idle rabbit", {}, { jobs: ["a"] }, false],
  ["a job joins those that it waits for", { jobs: ["a"] }, { jobs: ["a", "b"] }, true],
  ["one job takes another's place under force", { jobs: ["a"], ...FORCE }, { jobs: ["b"], ...FORCE }, false],
  ["a job ends under force", { jobs: ["a", "b"], ...FORCE }, { jobs: ["a"], ...FORCE }, true],
  ["a file system appears", {}, { fileSystem: "scratch" }, false],
  ["someone else drains it", {}, DRAINED, false],
])("a drain's preview, after %s", (_, shown, fresh, holds) => {
  expect(stillHoldsAs(plan("drain", shown), plan("drain", fresh))).toBe(holds);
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
