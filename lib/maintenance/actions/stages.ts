// What is left to do for a request, from the rabbit as it is now. The preview shows the list; the engine runs its head.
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

export const stages = <Reads extends Part = never>(
  reads: Reads[],
  remaining: (situation: Situation<Reads>) => Stage[],
): Stages => ({ reads, remaining });

/** Whether the request made a change and has not undone it. */
export const stands = (made: Change[], change: ChangeKind, undoing: ChangeKind) =>
  made.findLast(({ kind }) => kind === change || kind === undoing)?.kind === change;

/** A rabbit that was on its way back, and now stays out, needs the new reason although it is disabled already. */
export const hasOutdatedReason = ({ rabbit, request, made, renewsReason }: Situation<never>) =>
  !request.ownOnly &&
  rabbit.disabled &&
  !will(made, "disable") &&
  (renewsReason === true || rabbit.reasonAnnotations.disable?.stamp?.restoring === true);

/**
 * How much longer the rabbit must stay quiet. Flux goes by the status alone, so a status that still reads Ready is
 * waited for. Testing mode never follows, and has a warning of its own.
 */
export function settleLeft({ rabbit: { storage }, request, policy, quietFor }: Situation<never>): number {
  if (policy.settle === 0) return 0;
  const unheard = storage.status === "Ready" && !storage.testing;
  const needed = !unheard ? policy.settle : request.ignoresStatus ? Math.max(policy.settle, STATUS_LAG) : Infinity;
  return Math.max(0, needed - (quietFor ?? 0));
}

/** Warren's NoSchedule taint without its NoExecute, whichever request or Warren put it there. */
export const hasOwnFirstTaint = ({ rabbit: { taints, reasonAnnotations }, made }: Situation<never>) =>
  hasTaint(taints, STOP_JOBS_TAINT) &&
  !hasTaint(taints, EVICT_TAINT) &&
  (stands(made, "stop-jobs", "lift") || typeof reasonAnnotations.drain?.by === "string");

/** The CSI driver first: the other pods cannot start without it. */
export function undrainStages(situation: Situation<never>): Stage[] {
  const { rabbit, request } = situation;
  if (request.ownOnly && !isOwn(situation, "drain")) return [];
  return present<Stage>([
    !request.ownOnly && rabbit.taints.some(({ key }) => key === CSI_DRAIN_KEY) && { kind: "undrain-csi" },
    rabbit.taints.some(({ key }) => key === DRAIN_KEY) && { kind: "undrain" },
    hasReasonAnnotations(rabbit.storage, "drain") && { kind: "clear-drain-note" },
  ]);
}

/** The disable and the drain that the stages end. A restore's own disable counts only for a reason that it carries on. */
export function holdsEndedBy(situation: Situation<never>, stages: Stage[]): (HoldView & { note: ReasonKind })[] {
  const { rabbit } = situation;
  const endings = { disable: "enable", drain: "undrain" } as const;
  return (["disable", "drain"] as const).flatMap((note) => {
    const hold = will(stages, endings[note]) && holdOf(note, rabbit, situation);
    return hold && (hold.reason !== null || !rabbit.reasonAnnotations[note]?.stamp?.restoring) ? { ...hold, note } : [];
  });
}

export const mayEnable = (situation: Situation<never>) => !situation.request.ownOnly || isOwn(situation, "disable");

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
  // Its turn is taken before its computes are drained, or they would stand idle for as long as it stands in line.
  const isOnItsWay = computes !== undefined && settleLeft(situation) < Infinity;
  const isShortWait = (stage: Stage) => isWait(stage) && (stage.wait === "computes" || stage.wait === "settle");
  const [first, second] = isOnItsWay ? left.filter((stage) => !isShortWait(stage)) : left;
  const next = first && !isWait(first) && first.kind === "note-drain" ? second : first;
  return !rabbit.drained && next !== undefined && !isWait(next) && (next.kind === "stop-jobs" || next.kind === "drain");
}
