// The guards of `clear-pods`, which may force-delete only pods that are past their grace period on a node that is off.
import { isNodeDown, isNodeSilent, isOverdue, lingeringCause, terminatingPods } from "@/lib/model/pods/pods";
import type { Situation } from "@/lib/maintenance/actions/situation";
import { guard } from "./guard";

/** The pod that a refusal names: one that is past its grace period, or else any that is Terminating. */
function firstToClear({ rabbit, now }: Situation<"pods">) {
  const terminating = terminatingPods(rabbit);
  return terminating.find((pod) => isOverdue(pod, now)) ?? terminating[0];
}

/** A force delete only removes the pod's object. On a node that is running, its containers could live on. */
export const nodeAlive = guard({
  code: "node-alive",
  kind: "fails",
  reads: ["pods"],
  check(situation) {
    const { rabbit } = situation;
    const pod = firstToClear(situation);
    if (!pod || isNodeSilent(rabbit)) return false;
    const nodeState = isNodeDown(rabbit) ? "node is on" : "node is Ready";
    return `Its ${nodeState}, so ${pod.name} may still be running. ${lingeringCause(rabbit, pod)}`;
  },
});

/** Refuses where pods are overdue, and none can be deleted because each has a finalizer. */
export const onlyFinalizers = guard({
  code: "finalizer",
  kind: "fails",
  reads: ["pods"],
  check(situation, stages) {
    const { rabbit, now } = situation;
    const pod = firstToClear(situation);
    if (!pod || stages.length > 0 || !isNodeSilent(rabbit) || !isOverdue(pod, now)) return false;
    return `${pod.name} cannot go. ${lingeringCause(rabbit, pod)} Warren never removes finalizers.`;
  },
});

export const inGracePeriod = guard({
  code: "grace-period",
  kind: "fails",
  reads: ["pods"],
  check(situation) {
    const { rabbit, now } = situation;
    const pod = firstToClear(situation);
    if (!pod || !isNodeSilent(rabbit) || isOverdue(pod, now)) return false;
    return `${pod.name} is still in its grace period.`;
  },
});
