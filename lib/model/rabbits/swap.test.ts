import { expect, test } from "vitest";
import { contextOf } from "@/lib/model/problems/looks.test-support";
import {
  ago,
  DISABLED,
  DRAINED,
  NO_TAINTS,
  context,
  OFF,
  pod,
  POLICY,
  rabbit,
  readyFor,
  type Scene,
  SCOPED,
  warrenAnnotations,
} from "./builders.test-support";
import type { Known } from "./condition";
import type { DrainPolicy } from "./rabbit";
import { DRAIN_TAINTS, STOP_JOBS_TAINT } from "@/lib/model/pods/taints";
import { toDetail } from "./views";

const detailOf = (scene: Scene, policy = POLICY, known: Partial<Known> = {}) =>
  toDetail(rabbit(scene), contextOf(scene, context(known, policy)));
const disabledFor = (seconds: number, more: Record<string, string> = {}) => ({
  disabled: true,
  stateWriter: { manager: "warren", time: ago(seconds) },
  annotations: { ...warrenAnnotations("disable", "admin", seconds), ...more },
});
const stoppedFor = (seconds: number): Scene => ({
  node: { taints: [STOP_JOBS_TAINT], taintsWriter: { manager: "kubectl-taint", time: ago(seconds) } },
  pods: [pod("other")],
});
const oldDrainNote = warrenAnnotations("drain", "admin", 80_000);
const lenient = pod("other", { tolerations: [{ operator: "Exists", tolerationSeconds: 300 }] });

test.each<[string, Scene, DrainPolicy?]>([
  ["drained, with only the CSI driver left", DRAINED],
  ["a finished pod is left", { ...DRAINED, pods: [pod("job", { phase: "Succeeded" })] }],
  ["disabled and idle, where Warren adds no taints", { storage: disabledFor(11) }, NO_TAINTS],
  ["a scoped drain has left only housekeeping", stoppedFor(11), SCOPED],
])("safe to power off: %s", (_, scene, policy) => {
  expect(detailOf(scene, policy).powerOff).toBe("Safe to power off");
});

test.each<[string, Scene, DrainPolicy?]>([
  ["in service", { pods: [] }],
  ["only disabled", { ...DISABLED, pods: [] }],
  ["a job", { ...DRAINED, jobs: ["j"] }],
  ["a job, where Warren adds no taints", { storage: disabledFor(600), jobs: ["j"] }, NO_TAINTS],
  ["jobs unknown", { ...DRAINED, unreadable: ["computes"] }],
  ["pods unknown", { ...DRAINED, unreadable: ["pods"] }],
  ["Node unknown", { ...DRAINED, unreadable: ["nodes"] }],
  ["an NNF pod is still Terminating", { ...DRAINED, pods: [pod("dm-worker", { graceEnds: ago(5) })] }],
  ["a pod has yet to be evicted", { ...DRAINED, pods: [lenient] }],
  ["Testing mode hides the drain from Flux", { ...DRAINED, storage: { testing: true, status: "Ready" } }],
  ["NNF has not told Flux of the drain", { ...DRAINED, storage: { status: "Ready" } }],
  ["NNF has not told Flux of the disable", { storage: { ...disabledFor(600), status: "Ready" } }, NO_TAINTS],
  ["a job ran through a network blip", { storage: disabledFor(600), node: readyFor(60), jobs: ["j"] }],
  [
    "it rebooted between an old drain and this disable",
    { storage: disabledFor(600, oldDrainNote), node: readyFor(7000) },
  ],
])("not called safe to power off anywhere: %s", (_, scene, policy) => {
  const { powerOff, nextStep, swap } = detailOf(scene, policy);
  expect(powerOff).toBeNull();
  expect([nextStep, ...swap.map(({ label }) => label)].join()).not.toContain("Safe");
});

test.each<Partial<Known>>([{ confirmedSafe: false }, { returning: true }])("nor with %j", (known) => {
  expect(detailOf(DRAINED, POLICY, known)).toMatchObject({
    powerOff: null,
    nextStep: expect.not.stringContaining("Safe"),
  });
});

test("a drained rabbit is safe again after a moment's absence, and after a reboot", () => {
  const scene = { ...DRAINED, node: { ...DRAINED.node, ...readyFor(5) } };
  expect(detailOf(scene).nextStep).toBe("Safe to power off. Restore it when the work is done.");
  expect(detailOf(scene, POLICY, { rebooted: true }).nextStep).toMatch(/^Safe to power off. It has been rebooted/);
});

test("a first taint with no drain under way is half a drain", () => {
  const scene = { node: { taints: [STOP_JOBS_TAINT] } };
  expect(detailOf(scene)).toMatchObject({ states: ["half-drained"], problems: [{ code: "half-drained" }] });
  expect(detailOf(scene, POLICY, { draining: true })).toMatchObject({ states: ["draining"], problems: [] });
});

test("every mention of a safe power-off names the file system that goes down", () => {
  const { powerOff, nextStep, swap } = detailOf({ ...DRAINED, fileSystem: "scratch" });
  for (const text of [powerOff, nextStep, swap.findLast(({ reached }) => reached)?.label]) {
    expect(text).toMatch(/^Safe to power off.*scratch/);
  }
});

const storage = disabledFor(600, warrenAnnotations("drain", "admin", 500));
const taints = DRAIN_TAINTS.map((taint) => ({ ...taint, timeAdded: ago(500) }));

test.each<[string | undefined, Scene]>([
  [undefined, {}],
  ["Disabled", { ...DISABLED, jobs: ["j"] }],
  ["Jobs gone", DISABLED],
  ["Drained", { storage, node: { taints } }],
  ["Safe to power off", { storage, node: { taints }, pods: [] }],
  ["Off", { storage, node: { taints, ...OFF }, pods: [] }],
  ["Off", { storage, node: null, pods: [] }],
  ["Back", { storage, node: { taints, ...readyFor(20) }, pods: [] }],
  ["Back", { storage, node: { uid: "replacement", ...readyFor(20) }, pods: [] }],
  ["NNF pods ready", { storage: disabledFor(600), node: readyFor(20) }],
])("the swap has reached %s", (label, scene) => {
  const rebooted = label === "Back" || label === "NNF pods ready";
  expect(detailOf(scene, POLICY, { rebooted }).swap.findLast(({ reached }) => reached)?.label).toBe(label);
});

test("a rabbit that is only drained is not called disabled", () => {
  expect(detailOf(DRAINED).swap[0]).toEqual({ label: "No new jobs", reached: true });
});
