import { expect, test } from "vitest";
import {
  ago,
  DISABLED,
  DRAINED,
  indexOf,
  rabbitIn,
  nnfNode,
  OFF,
  pod,
  context,
  rabbit,
  type Scene,
} from "./builders.test-support";
import { RABBIT_KEY, WAITING_TAINT } from "@/lib/model/pods/taints";
import { toDetail, toRow } from "./views";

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

test.each<[Scene, string]>([
  [{}, "missing"],
  [{ node: OFF }, "missing offline"],
  [{ node: { ...DRAINED.node, ...OFF, cordoned: true } }, "missing offline drained cordoned"],
])("a rabbit with no Storage is still in the states that its Node shows %#", (scene, states) => {
  const index = indexOf({ node: { ...scene.node, labels: { [RABBIT_KEY]: "true" } } });
  index.remove("storages", "rabbit1");
  expect(toRow(rabbitIn(index), context()).states.join(" ")).toBe(states);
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

test("a row keeps the names `notes` and `hasNotes`, which scripts read", () => {
  expect(toRow(rabbit(DISABLED), context())).toMatchObject({
    notes: [{ kind: "Disabled" }],
    hasNotes: expect.any(Boolean),
  });
});
