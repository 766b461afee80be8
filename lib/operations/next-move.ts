// What a step does next, for steps that are under way and for those that have ended but must still clear up.
import { WRITE_DEADLINE } from "@/lib/cluster/api";
import { changeKey, isMade, targetOf } from "@/lib/maintenance/changes";
import { decide, type Decision, type StepSituation } from "@/lib/maintenance/decide";
import { isUnfinished } from "@/lib/maintenance/progress";
import { hasTaint, WAITING_TAINT } from "@/lib/rabbits/taints";
import { isHinted, type Step } from "./operation";
import { versionFor } from "./send-write";

export type Move =
  | Decision
  /** The write in doubt is in the cluster, or never will be. */
  | { next: "landed" | "lost" }
  /** It may still land, and nothing else may be written until that is known. */
  | { next: "doubt" }
  | { next: "forget-hint" }
  | { next: "rest" };

export const authorOf = ({ operation }: Step) => ({ by: operation.request.actor, reason: operation.reason ?? "" });

function ownMove(step: Step, situation: StepSituation): Move {
  const marked = hasTaint(situation.rabbit.taints, WAITING_TAINT);
  if (isUnfinished(step)) return decide(situation);
  if (!isHinted(step)) return { next: "rest" };
  return marked ? { next: "write", change: { kind: "unhint" }, waitAfter: null } : { next: "forget-hint" };
}

/** `landed` is what the watch showed of the write in doubt, if it has. */
export type MoveSituation = StepSituation & { landed: boolean | undefined };

export function nextMove(step: Step, situation: MoveSituation): Move {
  const { pending } = step;
  const { rabbit, now, landed } = situation;
  if (!pending) return ownMove(step, situation);

  const target = targetOf(pending.change);
  const visible = target === "storages" || (target === "nodes" ? rabbit.nodeKnown : rabbit.pods !== null);
  if (!visible) return { next: "doubt" };
  const moved = versionFor(rabbit, target) !== pending.version;
  if ((moved || target === "pods") && (landed ?? isMade(pending.change, rabbit, authorOf(step))))
    return { next: "landed" };
  if (moved || now > pending.at + WRITE_DEADLINE) return { next: "lost" };
  // Sending the same write again is safe: both carry one precondition, so at most one is applied.
  const move = ownMove(step, situation);
  return move.next === "write" && changeKey(move.change) === changeKey(pending.change) ? move : { next: "doubt" };
}
