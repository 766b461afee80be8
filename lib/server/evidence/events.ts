// Picks the Events of a rabbit or a job. They are picked from all of a namespace's, because no field selector matches
// Events by host, and the names of a rabbit's deleted pods are not known.
import { unique } from "@/lib/common/collections";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import { missingDaemons } from "@/lib/model/rabbits/software";
import type { Listed, EventQuery } from "./event-lists";

const NNF_NAMESPACES = ["nnf-system", "nnf-dm-system", "lustre-csi-system"];

function ofPodsAndDaemonSets(rabbit: Rabbit, namespace: string, all: Listed[]): Listed[] {
  // A controller's Events about a pod, such as its eviction, name no host. So learn each pod's host from its other
  // Events.
  const hosts = new Map(all.flatMap(({ kind, name, host }) => (kind === "Pod" && host ? [[name, host]] : [])));
  for (const pod of rabbit.pods ?? []) if (pod.namespace === namespace) hosts.set(pod.name, rabbit.name);
  const missing = rabbit.pods ? missingDaemons(rabbit) : rabbit.daemons.map(({ name }) => name);
  const isHere = (word: string) => word === rabbit.name || hosts.get(word) === rabbit.name;

  return all.filter(({ kind, name, host = hosts.get(name), event: { reason, message } }) => {
    // A pod that cannot be created or scheduled has no host. Its Events count if this rabbit lacks that daemon's pod.
    if (kind === "DaemonSet")
      return (reason === "FailedCreate" && missing.includes(name)) || message.split(/[\s",/]/).some(isHere);
    if (kind !== "Pod") return false;
    if (host) return host === rabbit.name;
    return reason === "FailedScheduling" && missing.some((daemon) => name.startsWith(`${daemon}-`));
  });
}

/** The Events of a rabbit's Node, of the pods that are or were on it, and of their DaemonSets where they concern it. */
export const eventsOfRabbit = (rabbit: Rabbit): EventQuery[] => [
  {
    namespace: "default",
    fieldSelector: `involvedObject.kind=Node,involvedObject.name=${rabbit.name}`,
    choose: (all) => all,
  },
  ...unique([...NNF_NAMESPACES, ...(rabbit.pods ?? []).map(({ namespace }) => namespace)]).map((namespace) => ({
    namespace,
    choose: (all: Listed[]) => ofPodsAndDaemonSets(rabbit, namespace, all),
  })),
];

/**
 * The Events of a job's Workflow, and of objects whose names begin with the Workflow's, such as its containers' pods.
 */
export const eventsOfJob = (namespace: string, workflow: string): EventQuery[] => [
  { namespace, choose: (all) => all.filter(({ name }) => name === workflow || name.startsWith(`${workflow}-`)) },
];
