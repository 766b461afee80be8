import { expect, test } from "vitest";
import { ago, context, rabbit, type Scene, warrenNote } from "./builders.test-support";
import { DRAIN_TAINTS } from "./taints";
import { toRow } from "./views";

const writer = (manager: string) => ({ manager, time: ago(30) });
const disabledBy = (manager: string, annotations: Record<string, string> = {}): Scene => ({
  storage: { disabled: true, stateWriter: writer(manager), annotations },
});
const nnf = { disable_reason: "fan", disable_date: "2025-03-01T10:32:32" };
const flux = { disable_reason: "timed out", disable_date: "2025-03-01 10:32:32.123456" };
const nnfTime = new Date(2025, 2, 1, 10, 32, 32).toISOString();
const ours = warrenNote("disable", "admin", 600);

const drainNote = { annotations: warrenNote("drain", "admin", 600) };
const ourTaints = DRAIN_TAINTS.map((taint) => ({ ...taint, timeAdded: ago(600) }));
const taintedBy = (manager: string, taints = ourTaints) => ({ taints, taintsWriter: writer(manager) });

test.each<[string, Scene, object]>([
  ["nnf rabbit", disabledBy("OpenAPI-Generator", nnf), { reason: "fan", by: null, via: "nnf rabbit", since: nnfTime }],
  ["its default reason", disabledBy("OpenAPI-Generator", { ...nnf, disable_reason: "none" }), { reason: null }],
  ["Flux", disabledBy("OpenAPI-Generator", flux), { reason: "timed out", by: null, via: "Flux" }],
  ["kubectl", disabledBy("kubectl-patch"), { reason: null, by: null, via: "kubectl-patch", since: ago(30) }],
  ["Warren", disabledBy("warren", ours), { reason: "bad drive", by: "admin", via: "Warren", since: ago(600) }],
  ["Flux over Warren", disabledBy("warren", { ...ours, ...flux }), { reason: "timed out", by: null }],
  ["an edited reason", disabledBy("warren", { ...ours, disable_reason: "fan" }), { reason: "fan", by: null }],
  [
    "kubectl, with Warren's note left from before",
    disabledBy("kubectl-patch", ours),
    { reason: null, by: null, via: "kubectl-patch", since: ago(30) },
  ],
  ["a damaged stamp", disabledBy("warren", { ...ours, "warren.nnf/disabled-by": "{" }), { by: null }],
  ["an unreadable date", disabledBy("kubectl-patch", { disable_date: "soon" }), { since: ago(30) }],
  ["a note whose change was undone", { storage: { annotations: ours } }, { reason: null, by: null }],
  ["Warren's drain", { storage: drainNote, node: taintedBy("warren") }, { reason: "bad drive", by: "admin" }],
  ["that drain, in a list that another rewrote", { storage: drainNote, node: taintedBy("kubelet") }, { by: "admin" }],
  [
    "a later drain by kubectl",
    {
      storage: drainNote,
      node: taintedBy(
        "kubectl-taint",
        DRAIN_TAINTS.map((t) => ({ ...t, timeAdded: ago(30) })),
      ),
    },
    { reason: null, by: null, via: "kubectl-taint" },
  ],
  [
    "a drain whose taints cannot be read, and so may be anyone's",
    { storage: drainNote, node: taintedBy("kubectl-taint"), unreadable: ["nodes"] },
    { reason: "bad drive", by: null },
  ],
])("credit for %s", (_, scene, expected) => {
  expect(toRow(rabbit(scene), context())).toMatchObject(expected);
});

test("Warren's note is one that nnf rabbit can read", () => {
  expect(ours.disable_reason).toBe("bad drive");
  expect(ours.disable_date).toMatch(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d$/);
  expect(new Date(String(ours.disable_date))).toEqual(new Date(ago(600)));
});
