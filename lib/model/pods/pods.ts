// Which pods a drain removes, and why some linger.
import { listed } from "@/lib/common/words";
import { isNodeReady, type PodObject, readyCondition, type Taint } from "@/lib/model/objects/objects";
import { tidyText } from "@/lib/model/outages/tidy-text";
import type { DrainPolicy, RabbitWith } from "@/lib/model/rabbits/rabbit";
import { isFinished, isNnfWorker } from "@/lib/model/rabbits/software";
import { drainsRabbit, SLURM_KEY, STOP_JOBS_TAINT } from "./taints";
import { keptOffBy, secondsUntilEvicted } from "./tolerations";

/** A static pod belongs to the kubelet: deleting its mirror in the API stops nothing. */
const isMirror = ({ owner }: PodObject) => owner?.kind === "Node";

/** The seconds until these taints evict the pod: 0 for at once, and Infinity for never. */
export const secondsLeft = (pod: PodObject, taints: Taint[]) =>
  isMirror(pod) ? Infinity : secondsUntilEvicted(pod.tolerations, taints);

/** Whether a drain with `--drain-scope namespaces` evicts this pod. */
export const isManaged = (pod: PodObject, { managedNamespaces }: DrainPolicy) =>
  managedNamespaces.includes(pod.namespace) &&
  !isMirror(pod) &&
  keptOffBy(pod.tolerations, [STOP_JOBS_TAINT]).length > 0;

/** The pods that must be gone before a drained rabbit is safe to power off. */
export function leavingPods({ pods, taints }: RabbitWith<"pods">, policy: DrainPolicy): PodObject[] {
  const drains = taints.filter(drainsRabbit);
  const scoped = policy.drainScope === "namespaces";
  return (pods ?? []).filter(
    (pod) =>
      !isFinished(pod) &&
      (isNnfWorker(pod) || secondsLeft(pod, drains) < Infinity || (scoped && isManaged(pod, policy))),
  );
}

export const terminatingPods = ({ pods }: Pick<RabbitWith<"pods">, "pods">) =>
  pods?.filter(({ graceEnds }) => graceEnds !== null) ?? [];

/** The pod is Terminating, and past its grace period. */
export const isOverdue = ({ graceEnds }: PodObject, now: number) => graceEnds !== null && Date.parse(graceEnds) < now;

/** Its Node is gone or not Ready. False where Nodes cannot be read. */
export const isNodeDown = ({ node, nodeKnown }: Pick<RabbitWith<never>, "node" | "nodeKnown">) =>
  nodeKnown && (!node || !isNodeReady(node));

/**
 * The kubelet's message, where it is running and reports its Node as not Ready (Ready is False). Null otherwise, also
 * for a kubelet that does not answer, which leaves Ready as Unknown.
 */
export function whyNotReady({ node }: Pick<RabbitWith<never>, "node">): string | null {
  const ready = node && readyCondition(node);
  if (ready?.status !== "False") return null;
  return tidyText(ready.message || ready.reason || "its kubelet gives no cause", 300).replace(/\.$/, "");
}

/** The rabbit is off or unreachable, or has no Node, so no kubelet stops a pod there or serves a log. */
export const isNodeSilent = (rabbit: Pick<RabbitWith<never>, "node" | "nodeKnown">) =>
  isNodeDown(rabbit) && whyNotReady(rabbit) === null;

/**
 * Whether a Terminating pod can be force-deleted. That does nothing while the pod has a finalizer, and is safe only
 * where the pod cannot still be running.
 */
export const isClearable = (rabbit: RabbitWith<never>, { finalizers }: PodObject) =>
  isNodeSilent(rabbit) && finalizers.length === 0;

export function lingeringCause(rabbit: RabbitWith<"pods">, pod: PodObject): string {
  if (pod.finalizers.length > 0)
    return `It stays until the controller that set the finalizer ${listed(pod.finalizers)} removes it.`;
  if (!rabbit.nodeKnown) return "Its Node cannot be read, so the cause is unknown.";
  if (!rabbit.node) return "Its Node is gone, so no kubelet can confirm that it stopped.";
  if (isNodeSilent(rabbit)) return "Its node is not Ready, so no kubelet can confirm that it stopped.";
  if (isNodeDown(rabbit)) return `Its kubelet answers, but is not Ready: ${whyNotReady(rabbit)}.`;
  const mountsLustre = pod.role === "dm-worker" || pod.role === "job";
  if (mountsLustre && !rabbit.pods?.some(({ role, ready, graceEnds }) => role === "csi" && ready && !graceEnds)) {
    return "The Lustre CSI driver is not running here, so its volumes cannot be unmounted.";
  }
  return "The kubelet has not finished stopping it. A hung unmount is the usual cause.";
}

/** On a node that Slurm Bridge manages, Slurm counts only the pods that the bridge's own scheduler placed. */
export function isUncountedBySlurm({ taints }: RabbitWith<never>, pod: PodObject): boolean {
  const bridge = taints.find(({ key }) => key === SLURM_KEY);
  return bridge !== undefined && pod.scheduler !== bridge.value;
}
