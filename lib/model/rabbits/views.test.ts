import { expect, test } from "vitest";
import {
  ago,
  DISABLED,
  DRAINED,
  nnfNode,
  NOW,
  OFF,
  pod,
  context,
  rabbit,
  type Scene,
  SLURM_TAINT,
  warrenNote,
} from "./builders.test-support";
import { DRAIN_TAINTS, WAITING_TAINT } from "@/lib/model/pods/taints";
import { rowExpiresAt, toDetail, toRow } from "./views";

const rowOf = (scene: Scene) => toRow(rabbit(scene), context());

test.each<[Scene, string]>([
  [{}, "ready"],
  [DISABLED, "disabled"],
  [{ ...DISABLED, jobs: ["j"] }, "finishing"],
  [{ node: DRAINED.node }, "draining"],
  [DRAINED, "drained"],
  [{ ...DRAINED, node: { taints: [{ key: "cray.nnf.node.drain-fw", effect: "PreferNoSchedule" }] } }, "drained"],
  [{ ...DRAINED, unreadable: ["nodes"] }, "drained"],
  [{ ...DISABLED, node: { ...DRAINED.node, ...OFF, cordoned: true } }, "offline drained disabled cordoned"],
  [{ node: { cordoned: true } }, "cordoned ready"],
  [{ node: { taints: [WAITING_TAINT] } }, "ready"],
  [{ node: null }, "no-node"],
  [{ storage: { status: "Degraded", rebootRequired: true } }, "fenced"],
  [{ ...DISABLED, more: { nnfnodes: [nnfNode({ fenced: true })] } }, "fenced disabled"],
  [{ storage: { status: "Failed" } }, "unhealthy"],
  [{ storage: { status: "Rebuilding" } }, "unknown"],
])("states %#: %j", (scene, states) => {
  expect(rowOf(scene).states.join(" ")).toBe(states);
});

const unheard = (seconds: number): Scene => ({
  storage: { disabled: true, status: "Ready", stateWriter: { manager: "kubectl-patch", time: ago(seconds) } },
});
const flux = {
  annotations: { disable_date: "2025-03-01 10:00:00.1" },
  stateWriter: { manager: "OpenAPI-Generator", time: null },
};

test.each<[string, Scene, string[]]>([
  ["in service", {}, []],
  ["drained and powered off", { ...DRAINED, node: { taints: DRAIN_TAINTS, ...OFF } }, []],
  ["no Node", { node: null }, ["ready-without-node"]],
  ["Nodes unreadable", { unreadable: ["nodes"] }, []],
  ["drained under a job", { ...DRAINED, jobs: ["j"] }, ["job-on-drained"]],
  ["Slurm Bridge's taint", { node: { taints: [SLURM_TAINT] } }, ["nnf-kept-off"]],
  ["a new Node", { storage: { annotations: warrenNote("drain", "admin", 600) }, node: { uid: "new" } }, ["lost-drain"]],
  ["an undrain that left its note", { storage: { annotations: warrenNote("drain", "admin", 600) } }, []],
  ["a status just about to follow", unheard(2), []],
  ["a status that does not follow", unheard(60), ["status-lags"]],
  ["fenced", { storage: { status: "Degraded", rebootRequired: true } }, ["reboot-required"]],
  ["offline", { node: OFF }, ["offline"]],
  ["failed", { storage: { status: "Failed" } }, ["unhealthy"]],
  ["disabled by Flux", { storage: { disabled: true, ...flux } }, ["disabled-by-flux"]],
  ["a pod in its grace period", { pods: [pod("job", { graceEnds: ago(-5) })] }, []],
  ["a pod past it", { pods: [pod("job", { graceEnds: ago(5) })] }, ["lingering-pods"]],
  ["a drive", { storage: { drives: [{ slot: "3", status: "Failed" }] } }, ["failed-drive"]],
  ["a link", { storage: { computes: [{ name: "c1", status: "Offline" }] } }, ["failed-link"]],
])("attention: %s", (_, scene, codes) => {
  expect(rowOf(scene).attention.map(({ code }) => code)).toEqual(codes);
});

test("what cannot be read is unknown, not zero", () => {
  const unread = rabbit({ unreadable: ["servers", "pods", "nnfnodes"] });
  const unknown = {
    jobCount: null,
    terminatingCount: null,
    jobs: null,
    storage: null,
    pods: null,
    capacity: null,
    allocated: null,
  };
  expect(toDetail(unread, context())).toMatchObject(unknown);
});

const stuck = pod("dm-worker", { graceEnds: ago(5) });
test.each<[Scene, string]>([
  [{ pods: [{ ...stuck, finalizers: ["example.com/hold"] }] }, "example.com/hold"],
  [{ pods: [stuck], node: null }, "Node is gone"],
  [{ pods: [stuck], node: OFF }, "not Ready"],
  [{ pods: [stuck] }, "CSI driver"],
])("a lingering pod's cause %#", (scene, cause) => {
  expect(toDetail(rabbit(scene), context()).pods?.[0]?.cause).toContain(cause);
});

test("a row expires when a pod becomes overdue", () => {
  expect(rowExpiresAt(rabbit({ pods: [pod("job", { graceEnds: ago(-5) })] }), NOW, context().known)).toBe(NOW + 5001);
  expect(rowExpiresAt(rabbit(), NOW, context().known)).toBe(Infinity);
});
