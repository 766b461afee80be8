import { expect, test } from "vitest";
import { pod, rabbit, SLURM_TAINT } from "@/lib/model/rabbits/builders.test-support";
import type { NodeTerm, PodObject, Taint } from "@/lib/model/objects/objects";
import { DRAIN_TAINTS, EVICT_TAINT, RABBIT_KEY } from "./taints";
import { checkTaint, parseTaint, tolerationFor } from "./taint-check";

const check = (pods: PodObject[], taint = SLURM_TAINT) => checkTaint(taint, [rabbit({ pods })], []);
const staying = (tolerationSeconds: number) =>
  pod("other", { name: `p${tolerationSeconds}`, tolerations: [{ operator: "Exists", tolerationSeconds }] });

test.each([
  ["example.com/a=b:NoExecute", { key: "example.com/a", value: "b", effect: "NoExecute" }],
  [" a : noschedule ", { key: "a", effect: "NoSchedule" }],
  ["a=:NoSchedule", { key: "a", effect: "NoSchedule" }],
])("reads %j", (text, taint) => {
  expect(parseTaint(text)).toEqual(taint);
});

test.each(["", "a=b", "a:Evict", "=b:NoExecute", "a:NoExecute-"])("refuses %j", (text) => {
  expect(() => parseTaint(text)).toThrow("key[=value]:Effect");
});

test.each([
  ["a/b/c:NoSchedule", 'only one "/"'],
  ["Example.com/a:NoSchedule", "domain in lower case"],
  ["/a:NoSchedule", "domain in lower case"],
  ["a..b/c:NoSchedule", "domain in lower case"],
  ["example.com/:NoSchedule", "The name"],
  ["-a:NoSchedule", "The name"],
  ["a b:NoSchedule", "The name"],
  [`${"a".repeat(64)}:NoSchedule`, "at most 63"],
  ["a=b.:NoSchedule", "value"],
])("refuses %j as the API server would", (text, cause) => {
  expect(() => parseTaint(text)).toThrow(cause);
});

test.each<[NodeTerm[], boolean]>([
  [[{ matchExpressions: [{ key: "rack", operator: "In", values: ["7"] }] }], true],
  [[{ matchExpressions: [{ key: "rack", operator: "NotIn", values: ["7"] }] }], false],
  [[{ matchExpressions: [{ key: "gpu", operator: "NotIn", values: ["1"] }] }], true],
  [[{ matchExpressions: [{ key: "rack", operator: "DoesNotExist" }] }], false],
  [[{ matchExpressions: [{ key: "rack", operator: "Gt", values: ["6"] }] }], true],
  [[{ matchExpressions: [{ key: "gpu", operator: "Lt", values: ["6"] }] }], false],
  [[{ matchFields: [{ key: "metadata.name", operator: "NotIn", values: ["rabbit1"] }] }], false],
  [[{ matchExpressions: ["rack", "gpu"].map((key) => ({ key, operator: "Exists" })) }], false],
  [["gpu", "rack"].map((key) => ({ matchExpressions: [{ key, operator: "Exists" }] })), true],
  [[{}], false],
])("a DaemonSet with the node affinity %j counts: %j", (affinity, counts) => {
  const daemonSet = { key: "a/b", role: "other" as const, nodeSelector: {}, affinity, tolerations: [] };
  const host = rabbit({ pods: [], node: { labels: { rack: "7" } } });
  expect(checkTaint(SLURM_TAINT, [host], [daemonSet])).toHaveLength(Number(counts));
});

test("groups by owner, marks Jobs, and passes over pods that a taint cannot touch", () => {
  const owned = (name: string, kind: string) => pod("other", { name, owner: { kind, name: "backup" } });
  const pods = [owned("a", "Job"), owned("b", "Job"), owned("static", "Node")];
  expect(check(pods)).toMatchObject([
    { kind: "Job", name: "monitoring/backup", outcome: "evicted", pods: 2, rabbits: "rabbit1", immutable: true },
  ]);
});

test.each([
  ["NoExecute", ["evicted"]],
  ["NoSchedule", ["kept-off"]],
  ["PreferNoSchedule", []],
])("%s gives %j, until the toleration on offer is added", (effect, outcomes) => {
  const taint = { ...SLURM_TAINT, effect };
  expect(check([pod("other")], taint).map(({ outcome }) => outcome)).toEqual(outcomes);
  expect(check([pod("other", { tolerations: [tolerationFor(taint)] })], taint)).toEqual([]);
});

test("a finished pod is deleted too, but is not kept off", () => {
  const finished = [pod("other", { phase: "Succeeded" })];
  expect([check(finished).length, check(finished, { ...SLURM_TAINT, effect: "NoSchedule" })]).toEqual([1, []]);
});

test("a DaemonSet goes by its template, with the tolerations that Kubernetes adds", () => {
  const daemon = pod("other", { owner: { kind: "DaemonSet", name: "agent" }, tolerations: [{ operator: "Exists" }] });
  const template = {
    key: "monitoring/agent",
    role: "other",
    nodeSelector: {},
    tolerations: [{ key: "cray.nnf.node", operator: "Exists" }],
  };
  const outcomes = (taint) => checkTaint(taint, [rabbit({ pods: [daemon] })], [template]).map(({ outcome }) => outcome);
  expect([outcomes(SLURM_TAINT), outcomes({ key: "node.kubernetes.io/not-ready", effect: "NoExecute" })]).toEqual([
    ["evicted"],
    [],
  ]);
});

test("a workload's delay is that of its first pod to go", () => {
  expect(check([staying(30), staying(600)])).toMatchObject([{ outcome: "evicted", afterSeconds: 30 }]);
});

test("a DaemonSet with no pod counts where it would run", () => {
  const daemonSet = (key: string, nodeSelector = {}) => ({
    key,
    role: "other" as const,
    nodeSelector,
    tolerations: [],
  });
  const found = checkTaint(SLURM_TAINT, [rabbit({ pods: [] })], [daemonSet("a/all"), daemonSet("a/gpu", { gpu: "1" })]);
  expect(found).toMatchObject([{ name: "a/all", outcome: "kept-off", pods: 0 }]);
});

const OWN = { key: RABBIT_KEY, value: "true", effect: "NoSchedule" };

test.each<[string, Taint, Taint[], string[]]>([
  ["has the taint already", SLURM_TAINT, [SLURM_TAINT], ["a/on-rabbits"]],
  ["has it with both effects", EVICT_TAINT, DRAIN_TAINTS, ["a/on-rabbits"]],
  ["is drained for now", SLURM_TAINT, DRAIN_TAINTS, ["a/on-rabbits"]],
  ["is checked for every rabbit's own taint", OWN, [SLURM_TAINT], ["a/elsewhere"]],
])("a rabbit that %s gets no all-clear", (_, taint, others, keptOff) => {
  const daemonSets = Object.entries({ "a/on-rabbits": [tolerationFor(OWN)], "a/elsewhere": [] }).map(
    ([key, tolerations]) => ({ key, role: "other" as const, nodeSelector: {}, tolerations }),
  );
  const host = rabbit({ pods: [], node: { taints: [OWN, ...others] } });
  expect(checkTaint(taint, [host], daemonSets).map(({ name }) => name)).toEqual(keptOff);
});
