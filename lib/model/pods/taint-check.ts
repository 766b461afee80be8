// What a taint would do to the workloads on some rabbits.
import type * as z from "zod";
import { present } from "@/lib/common/collections";
import { Refusal } from "@/lib/common/refusal";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import type { DaemonSetObject, PodObject, Taint, Toleration } from "@/lib/model/objects/objects";
import { isMeantFor } from "./placement";
import { secondsLeft } from "./pods";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import { isFinished } from "@/lib/model/rabbits/software";
import { RABBIT_KEY } from "./taints";
import { keptOffBy } from "./tolerations";
import type { workloadSchema } from "./pod-schemas";

export type Workload = z.infer<typeof workloadSchema>;

const EFFECTS = ["NoSchedule", "PreferNoSchedule", "NoExecute"];

const NAME = /^[A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?$/;
const NAME_RULE = 'at most 63 letters, digits, "-", "_" or ".", with a letter or digit at each end';
const DOMAIN_PART = /^[a-z0-9]([a-z0-9-]*[a-z0-9])?$/;

const badTaint = (message: string) => new Refusal(400, "bad-taint", message);

function checkKey(key: string): void {
  const [name = "", prefix, ...more] = key.split("/").toReversed();
  if (more.length > 0) throw badTaint('A taint\'s key can hold only one "/", as in example.com/name.');
  if (prefix !== undefined && (prefix.length > 253 || !prefix.split(".").every((part) => DOMAIN_PART.test(part)))) {
    throw badTaint('What comes before the "/" in a taint\'s key must be a domain in lower case, such as example.com.');
  }
  if (!NAME.test(name)) throw badTaint(`The name in a taint's key must be ${NAME_RULE}.`);
}

/** kubectl's form, `key[=value]:Effect`, with the API server's rules for the key and the value. */
export function parseTaint(text: string): Taint {
  const [pair = "", typed, ...more] = text.split(":").map((part) => part.trim());
  const [key, value, ...values] = pair.split("=").map((part) => part.trim());
  const effect = EFFECTS.find((known) => known.toLowerCase() === typed?.toLowerCase());
  if (!key || !effect || more.length + values.length > 0) {
    throw badTaint(`Write the taint as key[=value]:Effect, where Effect is one of ${EFFECTS.join(", ")}.`);
  }
  checkKey(key);
  if (value && !NAME.test(value)) throw badTaint(`A taint's value must be ${NAME_RULE}.`);
  return value ? { key, value, effect } : { key, effect };
}

export const tolerationFor = ({ key, value, effect }: Taint): Toleration =>
  value ? { key, operator: "Equal", value, effect } : { key, operator: "Exists", effect };

/** The DaemonSet controller gives these to every pod that it makes. */
const ADDED_TO_DAEMONS = Object.entries({
  "not-ready": "NoExecute",
  unreachable: "NoExecute",
  "disk-pressure": "NoSchedule",
  "memory-pressure": "NoSchedule",
  "pid-pressure": "NoSchedule",
  unschedulable: "NoSchedule",
}).map(([name, effect]): Toleration => ({ key: `node.kubernetes.io/${name}`, operator: "Exists", effect }));

/** The key of the pod's DaemonSet, or "" if it has none. */
const daemonSetOf = ({ namespace, owner }: PodObject) =>
  owner?.kind === "DaemonSet" ? `${namespace}/${owner.name}` : "";

/** What the taint does to one workload on one rabbit. `evictedAfter` is in seconds, and Infinity for only kept off. */
type Impact = { kind: string; name: string; evictedAfter: number; addsPod: boolean };

function impactOnPod(taint: Taint, pod: PodObject, daemonSetKeys: Set<string>): Impact | null {
  if (pod.graceEnds || pod.owner?.kind === "Node") return null;
  // A finished pod is evicted like any other, but is never scheduled again, so it cannot be kept off. Whether a
  // DaemonSet is kept off depends on its template, which `impactOnDaemonSet` checks.
  const isScheduled = !isFinished(pod) && !daemonSetKeys.has(daemonSetOf(pod));
  const isKeptOff = isScheduled && keptOffBy(pod.tolerations, [taint]).length > 0;
  const evictedAfter = secondsLeft(pod, [taint]);
  if (evictedAfter === Infinity && !isKeptOff) return null;
  const name = `${pod.namespace}/${pod.owner?.name ?? pod.name}`;
  return { kind: pod.owner?.kind ?? "Pod", name, evictedAfter, addsPod: true };
}

/** A DaemonSet counts even where it has no pod at the moment, as this very taint or a drain may be the reason. */
function impactOnDaemonSet(taint: Taint, daemonSet: DaemonSetObject, { pods, node, taints }: Rabbit): Impact | null {
  const { key, role } = daemonSet;
  const tolerations = [...daemonSet.tolerations, ...ADDED_TO_DAEMONS];
  // A DaemonSet that is not NNF's, and does not tolerate the taint that every rabbit has, was never meant to run there.
  const ofEveryRabbit = taints.filter((other) => other.key === RABBIT_KEY && other.key !== taint.key);
  const belongs =
    isMeantFor(daemonSet, node) && (role !== "other" || keptOffBy(tolerations, ofEveryRabbit).length === 0);
  if (!belongs || keptOffBy(tolerations, [taint]).length === 0) return null;
  const pod = pods?.find((one) => daemonSetOf(one) === key && !one.graceEnds);
  // Under NoExecute the DaemonSet controller deletes the pod at once, whatever tolerations the pod itself was given.
  const evictedAfter = pod && taint.effect === "NoExecute" ? 0 : Infinity;
  const isCountedAsPod = pod !== undefined && secondsLeft(pod, [taint]) < Infinity;
  return { kind: "DaemonSet", name: key, evictedAfter, addsPod: pod !== undefined && !isCountedAsPod };
}

/** The workloads that the taint would evict from these rabbits or keep off them, by name. */
export function checkTaint(taint: Taint, rabbits: Rabbit[], daemonSets: DaemonSetObject[]): Workload[] {
  const daemonSetKeys = new Set(daemonSets.map(({ key }) => key));
  const found = new Map<string, Omit<Workload, "rabbits"> & { hosts: string[] }>();
  function add({ kind, name, evictedAfter, addsPod }: Impact, rabbit: string) {
    const blank = { outcome: "kept-off" as const, afterSeconds: 0, pods: 0, hosts: [] };
    const workload = found.get(`${kind} ${name}`) ?? { kind, name, immutable: kind === "Job", ...blank };
    const soonest = workload.outcome === "evicted" ? workload.afterSeconds : Infinity;
    if (evictedAfter < soonest) Object.assign(workload, { outcome: "evicted", afterSeconds: evictedAfter });
    if (addsPod) workload.pods++;
    workload.hosts.push(rabbit);
    found.set(`${kind} ${name}`, workload);
  }

  for (const rabbit of rabbits) {
    const onPods = (rabbit.pods ?? []).map((pod) => impactOnPod(taint, pod, daemonSetKeys));
    const onDaemonSets = daemonSets.map((daemonSet) => impactOnDaemonSet(taint, daemonSet, rabbit));
    for (const impact of present([...onPods, ...onDaemonSets])) add(impact, rabbit.name);
  }
  return [...found.values()]
    .map(({ hosts, ...workload }) => ({ ...workload, rabbits: compressHostlist(hosts) }))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}
