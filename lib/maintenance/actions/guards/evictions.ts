import { isDrain } from "@/lib/model/actions/traits";
import type { PodObject } from "@/lib/model/objects/objects";
import { isManaged, secondsLeft } from "@/lib/model/pods/pods";
import { isFinished } from "@/lib/model/rabbits/software";
import { CSI_DRAIN_TAINTS, DRAIN_TAINTS } from "@/lib/model/pods/taints";
import type { Situation } from "@/lib/maintenance/actions/situation";

/** `afterSeconds` is for how long a pod's toleration puts its eviction off. */
export type Evictions = { go: { pod: PodObject; afterSeconds: number }[]; stay: PodObject[] };

/** Which of the running pods a drain removes, and which it leaves. */
export function evictionsOf({ rabbit, request: { action }, policy }: Situation<"pods">): Evictions {
  const evictions: Evictions = { go: [], stay: [] };
  if (!isDrain(action)) return evictions;
  for (const pod of rabbit.pods ?? []) {
    if (pod.graceEnds || isFinished(pod)) continue;
    const byTaint = secondsLeft(pod, action === "drain" ? DRAIN_TAINTS : CSI_DRAIN_TAINTS);
    const byEviction = isManaged(pod, policy) ? 0 : Infinity;
    const afterSeconds = policy.drainScope === "node" ? byTaint : byEviction;
    if (afterSeconds === Infinity) evictions.stay.push(pod);
    else evictions.go.push({ pod, afterSeconds });
  }
  return evictions;
}
