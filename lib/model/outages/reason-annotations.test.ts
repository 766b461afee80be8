import { expect, test } from "vitest";
import { ago, context, OFF, rabbit, type Scene, warrenAnnotations } from "@/lib/model/rabbits/builders.test-support";
import { DRAIN_TAINTS } from "@/lib/model/pods/taints";
import { toRow } from "@/lib/model/rabbits/views";

const writer = (manager: string) => ({ manager, time: ago(30) });
const disabledBy = (manager: string, annotations: Record<string, string> = {}, annotationWriters = {}): Scene => ({
  storage: { disabled: true, stateWriter: writer(manager), annotations, annotationWriters },
});
const nnf = { disable_reason: "fan", disable_date: "2025-03-02T03:59:30" };
const flux = { disable_reason: "timed out", disable_date: "2025-03-01 10:32:32.123456" };
const byPython = { disable_reason: writer("OpenAPI-Generator"), drain_reason: writer("OpenAPI-Generator") };
const ours = warrenAnnotations("disable", "admin", 600);

const drainNote = { annotations: warrenAnnotations("drain", "admin", 600) };
const ourTaints = DRAIN_TAINTS.map((taint) => ({ ...taint, timeAdded: ago(600) }));
const taintedBy = (manager: string, taints = ourTaints) => ({ taints, taintsWriter: writer(manager) });

test.each<[string, Scene, object]>([
  [
    "nnf rabbit",
    disabledBy("OpenAPI-Generator", nnf, byPython),
    { reason: "fan", by: null, via: "nnf rabbit", since: ago(30) },
  ],
  [
    "nnf rabbit, whose later drain has moved its field manager's time",
    disabledBy("OpenAPI-Generator", { ...nnf, drain_reason: "x", drain_date: "2025-03-02T04:59:30" }, byPython),
    { since: ago(3630) },
  ],
  [
    "kubectl, over a reason that nnf rabbit left",
    disabledBy("kubectl-patch", nnf, { disable_reason: { manager: "OpenAPI-Generator", time: ago(90) } }),
    { reason: null, via: "kubectl-patch", since: ago(30) },
  ],
  [
    "kubectl, over its own reason of last month",
    disabledBy(
      "kubectl-patch",
      { ...nnf, disable_date: "2025-02-01T10:00:00" },
      { disable_reason: writer("kubectl-patch") },
    ),
    { reason: null, since: ago(30) },
  ],
  [
    "kubectl, with the reason annotated just before",
    disabledBy(
      "kubectl-patch",
      { disable_reason: "fan" },
      { disable_reason: { manager: "kubectl-annotate", time: ago(90) } },
    ),
    { reason: "fan", since: ago(30) },
  ],
  [
    "a drain in a list that Kubernetes rewrote",
    { node: taintedBy("kube-controller-manager", DRAIN_TAINTS as never) },
    { via: null, since: null },
  ],
  ["a cordon", { node: { cordoned: true, cordonWriter: writer("kubectl") } }, { via: "kubectl", since: ago(30) }],
  ["a Node that is offline", { node: OFF }, { by: null, via: null, since: ago(60) }],
  ["a reason of two lines", disabledBy("kubectl-patch", { disable_reason: "a\nb" }), { reason: "a b" }],
  ["its default reason", disabledBy("OpenAPI-Generator", { ...nnf, disable_reason: "none" }), { reason: null }],
  ["Flux", disabledBy("OpenAPI-Generator", flux), { reason: "timed out", by: null, via: "Flux" }],
  ["kubectl", disabledBy("kubectl-patch"), { reason: null, by: null, via: "kubectl-patch", since: ago(30) }],
  ["Warren", disabledBy("warren", ours), { reason: "bad drive", by: "admin", via: "Warren", since: ago(600) }],
  ["Flux over Warren", disabledBy("warren", { ...ours, ...flux }), { reason: "timed out", by: null }],
  ["an edited reason", disabledBy("warren", { ...ours, disable_reason: "fan" }), { reason: "fan", by: null }],
  [
    "kubectl, with Warren's annotations left from before",
    disabledBy("kubectl-patch", ours),
    { reason: null, by: null, via: "kubectl-patch", since: ago(30) },
  ],
  ["a damaged stamp", disabledBy("warren", { ...ours, "warren.nnf/disabled-by": "{" }), { by: null }],
  ["an unreadable date", disabledBy("kubectl-patch", { disable_date: "soon" }), { since: ago(30) }],
  ["annotations whose change was undone", { storage: { annotations: ours } }, { reason: null, by: null }],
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

test("Warren's annotations are ones that nnf rabbit can read", () => {
  expect(ours.disable_reason).toBe("bad drive");
  expect(ours.disable_date).toMatch(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d$/);
  expect(new Date(String(ours.disable_date))).toEqual(new Date(ago(600)));
});
