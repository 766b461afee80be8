// Helpers for working out an action's stages: the writes and waits that a request still needs, given the rabbit as it
// is now. A preview shows the whole list. The engine carries out the first stage, and then works the list out again.
import { present } from "@/lib/common/collections";
import { duration } from "@/lib/common/words";
import { STATUS_LAG } from "@/lib/model/rabbits/condition";
import { holdOf, type HoldView } from "@/lib/model/outages/holds";
import { hasReasonAnnotations, type ReasonKind } from "@/lib/model/outages/reason-annotations";
import type { DrainPolicy, Part } from "@/lib/model/rabbits/rabbit";
import { CSI_DRAIN_KEY, DRAIN_KEY, EVICT_TAINT, hasTaint, STOP_JOBS_TAINT } from "@/lib/model/pods/taints";
import { type Change, type ChangeKind, describeChange } from "./changes";
import { isOwn, isWait, type Situation, type Stage, type Wait, will } from "./situation";

export type Stages = { reads: Part[]; remaining(situation: Situation): Stage[] };

/** `remaining` can see only the parts of the rabbit that `reads` names, and those are read fresh before a write. */
export const stages = <Reads extends Part = never>(
  reads: Reads[],
  remaining: (situation: Situation<Reads>) => Stage[],
): Stages => ({ reads, remaining });

/** Whether the request has made the write `change`, and has not made the write `undoing` since. */
export const isStillMade = (made: Change[], change: ChangeKind, undoing: ChangeKind) =>
  made.findLast(({ kind }) => kind === change || kind === undoing)?.kind === change;

/**
 * Whether a rabbit that is disabled already must be disabled again, to write this request's reason. That is so if it
 * was being put back and now stays out after all: the reason on its Storage is about the earlier outage.
 */
export const hasOutdatedReason = ({ rabbit, request, made, renewsReason }: Situation<never>) =>
  !request.ownOnly &&
  rabbit.disabled &&
  !will(made, "disable") &&
  (renewsReason === true || rabbit.reasonAnnotations.disable?.stamp?.restoring === true);

/**
 * The milliseconds of the settle time that are left, in which the rabbit must stay out of service with no job. Flux
 * goes by the Storage's status alone, so while that still reads Ready the answer is Infinity, unless the request
 * ignores the status. In Testing mode the status never shows a drain, so it is not waited for: a guard warns instead.
 */
export function settleLeft({ rabbit: { storage }, request, policy, quietFor }: Situation<never>): number {
  if (policy.settle === 0) return 0;
  const fluxSeesReady = storage.status === "Ready" && !storage.testing;
  const neededWhileReady = request.ignoresStatus ? Math.max(policy.settle, STATUS_LAG) : Infinity;
  const needed = fluxSeesReady ? neededWhileReady : policy.settle;
  return Math.max(0, needed - (quietFor ?? 0));
}

/**
 * Whether the Node has the NoSchedule drain taint but not yet the NoExecute one, and Warren put it there. An earlier
 * request or another Warren counts too, as the reason annotations then have Warren's stamp.
 */
export const hasOwnFirstTaint = ({ rabbit: { taints, reasonAnnotations }, made }: Situation<never>) =>
  hasTaint(taints, STOP_JOBS_TAINT) &&
  !hasTaint(taints, EVICT_TAINT) &&
  (isStillMade(made, "stop-jobs", "lift") || typeof reasonAnnotations.drain?.by === "string");

/** The CSI drain is lifted first, because NNF's other pods cannot start without the CSI driver. */
export function undrainStages(situation: Situation<never>): Stage[] {
  const { rabbit, request } = situation;
  if (request.ownOnly && !isOwn(situation, "drain")) return [];
  return present<Stage>([
    !request.ownOnly && rabbit.taints.some(({ key }) => key === CSI_DRAIN_KEY) && { kind: "undrain-csi" },
    rabbit.taints.some(({ key }) => key === DRAIN_KEY) && { kind: "undrain" },
    hasReasonAnnotations(rabbit.storage, "drain") && { kind: "clear-drain-note" },
  ]);
}

/**
 * The rabbit's disable and drain that these stages undo, each with who made it and why. The disable that a restore adds
 * while it waits for NNF's pods is left out, unless it has taken over the reason of the drain before it.
 */
export function holdsEndedBy(situation: Situation<never>, stages: Stage[]): (HoldView & { reasonKind: ReasonKind })[] {
  const { rabbit } = situation;
  const endings = { disable: "enable", drain: "undrain" } as const;
  return (["disable", "drain"] as const).flatMap((reasonKind) => {
    const hold = will(stages, endings[reasonKind]) && holdOf(reasonKind, rabbit, situation);
    if (!hold) return [];
    const isOnlyForRestore = hold.reason === null && rabbit.reasonAnnotations[reasonKind]?.stamp?.restoring;
    return isOnlyForRestore ? [] : { ...hold, reasonKind };
  });
}

/** A roll enables a rabbit only if it was the one that disabled it. */
export const mayEnable = (situation: Situation<never>) => !situation.request.ownOnly || isOwn(situation, "disable");

/** The stages of an action that consists of a single write. */
export const only = (
  kind: Exclude<ChangeKind, "evict" | "delete-pod">,
  isNeeded: (situation: Situation<never>) => unknown,
) => stages([], (situation) => (isNeeded(situation) ? [{ kind }] : []));

const WAIT_WORDS: Record<Exclude<Wait["wait"], "settle">, string> = {
  jobs: "Wait for its jobs to finish",
  computes: "Drain its computes in Flux",
  software: "Wait for its Node and NNF pods to be ready",
  safe: "Wait until it is safe to power off",
  work: "Wait for the work",
  check: "Check that its Node, NNF's pods, its drives and its compute links are back",
  healthy: "Wait until it has stayed well for a while",
};

export function describeStage(stage: Stage, policy: DrainPolicy): string {
  if (!isWait(stage)) return describeChange(stage);
  return stage.wait === "settle"
    ? `Wait ${duration(policy.settle)}, in case Flux has just placed a job`
    : WAIT_WORDS[stage.wait];
}

/** Whether the next writes put the first drain taint on the rabbit, which the drain buffer spaces out. */
export function startsDrain(situation: Situation<never>, left: Stage[]): boolean {
  const { rabbit, computes } = situation;
  // A step must get past the drain buffer before its computes are drained, or they would be idle for as long as it
  // waits in line. So the short waits before the taint are skipped here, unless the settle time has no end in sight.
  const skipsShortWaits = computes !== undefined && settleLeft(situation) < Infinity;
  const isShortWait = (stage: Stage) => isWait(stage) && (stage.wait === "computes" || stage.wait === "settle");
  const [first, second] = skipsShortWaits ? left.filter((stage) => !isShortWait(stage)) : left;
  const next = first && !isWait(first) && first.kind === "note-drain" ? second : first;
  if (rabbit.drained || next === undefined || isWait(next)) return false;
  return next.kind === "stop-jobs" || next.kind === "drain";
}
