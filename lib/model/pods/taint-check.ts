// What a taint would do to the workloads on some rabbits.
import type * as z from "zod";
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

const ownerOf = ({ namespace, owner }: PodObject) => (owner?.kind === "DaemonSet" ? `${namespace}/${owner.name}` : "");

export function checkTaint(taint: Taint, rabbits: Rabbit[], daemonSets: DaemonSetObject[]): Workload[] {
  const templates = new Set(daemonSets.map(({ key }) => key));
  const found = new Map<string, Omit<Workload, "rabbits"> & { hosts: string[] }>();
  function hit(kind: string, name: string, rabbit: string, seconds: number, isPod: boolean) {
    const blank = { outcome: "kept-off" as const, afterSeconds: 0, pods: 0, hosts: [] };
    const workload = found.get(`${kind} ${name}`) ?? { kind, name, immutable: kind === "Job", ...blank };
    const soonest = workload.outcome === "evicted" ? workload.afterSeconds : Infinity;
    if (seconds < soonest) Object.assign(workload, { outcome: "evicted", afterSeconds: seconds });
    if (isPod) workload.pods++;
    workload.hosts.push(rabbit);
    found.set(`${kind} ${name}`, workload);
  }

  for (const { name, pods, node, taints } of rabbits) {
    for (const pod of pods ?? []) {
      if (pod.graceEnds || pod.owner?.kind === "Node") continue;
      // A finished pod is deleted like any other, but is never scheduled again. A DaemonSet goes by its template.
      const isScheduled = !isFinished(pod) && !templates.has(ownerOf(pod));
      if (secondsLeft(pod, [taint]) === Infinity && !(isScheduled && keptOffBy(pod.tolerations, [taint]).length > 0))
        continue;
      hit(
        pod.owner?.kind ?? "Pod",
        `${pod.namespace}/${pod.owner?.name ?? pod.name}`,
        name,
        secondsLeft(pod, [taint]),
        true,
      );
    }
    // A DaemonSet counts even where it has no pod at the moment, which may be this very taint's doing, or a drain's.
    // Only the taint that every rabbit has shows that one was never meant to run there.
    const ofEveryRabbit = taints.filter(({ key }) => key === RABBIT_KEY && key !== taint.key);
    for (const daemonSet of daemonSets) {
      const { key, role } = daemonSet;
      const tolerations = [...daemonSet.tolerations, ...ADDED_TO_DAEMONS];
      const belongs =
        isMeantFor(daemonSet, node) && (role !== "other" || keptOffBy(tolerations, ofEveryRabbit).length === 0);
      if (!belongs || keptOffBy(tolerations, [taint]).length === 0) continue;
      // Its controller deletes the pod at once, whatever tolerations the pod itself was given.
      const pod = pods?.find((one) => ownerOf(one) === key && !one.graceEnds);
      const isCounted = pod !== undefined && secondsLeft(pod, [taint]) < Infinity;
      hit("DaemonSet", key, name, pod && taint.effect === "NoExecute" ? 0 : Infinity, pod !== undefined && !isCounted);
    }
  }
  return [...found.values()]
    .map(({ hosts, ...workload }) => ({ ...workload, rabbits: compressHostlist(hosts) }))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}
