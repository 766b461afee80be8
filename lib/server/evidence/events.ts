// Which Events are a rabbit's or a job's. A deleted pod's name is not known, and no selector asks for the Events of a
// host, so they are chosen from all those of a namespace.
import { unique } from "@/lib/common/collections";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import { missingDaemons } from "@/lib/model/rabbits/software";
import type { Listed, EventQuery } from "./event-lists";

const NNF_NAMESPACES = ["nnf-system", "nnf-dm-system", "lustre-csi-system"];

function ofPodsAndDaemonSets(rabbit: Rabbit, namespace: string, all: Listed[]): Listed[] {
  // What a controller says of a pod, such as its eviction, names no host. The pod's other Events do.
  const hosts = new Map(all.flatMap(({ kind, name, host }) => (kind === "Pod" && host ? [[name, host]] : [])));
  for (const pod of rabbit.pods ?? []) if (pod.namespace === namespace) hosts.set(pod.name, rabbit.name);
  const missing = rabbit.pods ? missingDaemons(rabbit) : rabbit.daemons.map(({ name }) => name);
  const isHere = (word: string) => word === rabbit.name || hosts.get(word) === rabbit.name;

  return all.filter(({ kind, name, host = hosts.get(name), event: { reason, message } }) => {
    // A pod that cannot be made or placed has no host, and may be the one that this rabbit lacks.
    if (kind === "DaemonSet")
      return (reason === "FailedCreate" && missing.includes(name)) || message.split(/[\s",/]/).some(isHere);
    if (kind !== "Pod") return false;
    if (host) return host === rabbit.name;
    return reason === "FailedScheduling" && missing.some((daemon) => name.startsWith(`${daemon}-`));
  });
}

/** Of its Node, of the pods that are or were on it, and what their DaemonSets say of it. */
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

/** Of its Workflow, and of what is named after that, such as its containers' pods. */
export const eventsOfJob = (namespace: string, workflow: string): EventQuery[] => [
  { namespace, choose: (all) => all.filter(({ name }) => name === workflow || name.startsWith(`${workflow}-`)) },
];
