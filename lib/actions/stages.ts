// What is left to do for a request, from the rabbit as it is now. The preview shows the list; the engine runs its head.
import { present } from "@/lib/common/collections";
import { duration } from "@/lib/common/words";
import { STATUS_LAG } from "@/lib/model/rabbits/condition";
import { hasNote } from "@/lib/model/outages/notes";
import { isManaged, isNodeDown, isOverdue, terminatingPods } from "@/lib/model/pods/pods";
import type { DrainPolicy, Part, RabbitWith } from "@/lib/model/rabbits/rabbit";
import { isFinished, isSoftwareReady } from "@/lib/model/rabbits/software";
import {
  CSI_DRAIN_KEY,
  CSI_DRAIN_TAINTS,
  DRAIN_KEY,
  DRAIN_TAINTS,
  EVICT_TAINT,
  hasTaint,
  isDrainTaint,
  STOP_JOBS_TAINT,
} from "@/lib/model/pods/taints";
import { type Change, type ChangeKind, describeChange, hasReason, outagesOf, podChange } from "./changes";
import { isWait, type Situation, type Stage, type Wait, will } from "./situation";

export type Stages = { reads: Part[]; remaining(situation: Situation): Stage[] };

export const stages = <Reads extends Part = never>(
  reads: Reads[],
  remaining: (situation: Situation<Reads>) => Stage[],
): Stages => ({ reads, remaining });

/** Whether the request made a change and has not undone it. */
export const stands = (made: Change[], change: ChangeKind, undoing: ChangeKind) =>
  made.findLast(({ kind }) => kind === change || kind === undoing)?.kind === change;

/** A rabbit that was on its way back, and now stays out, needs the new reason although it is disabled already. */
const hasOutdatedReason = ({ rabbit, made, renewsReason }: Situation<never>) =>
  rabbit.disabled &&
  !will(made, "disable") &&
  (renewsReason === true || rabbit.notes.disable?.stamp?.restoring === true);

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
export const hasOwnFirstTaint = ({ rabbit: { taints, notes }, made }: Situation<never>) =>
  hasTaint(taints, STOP_JOBS_TAINT) &&
  !hasTaint(taints, EVICT_TAINT) &&
  (stands(made, "stop-jobs", "lift") || typeof notes.drain?.by === "string");

function lastDrainStages({ rabbit, policy }: Situation<"pods">): Change[] {
  if (policy.drainScope === "node") {
    return DRAIN_TAINTS.every((taint) => hasTaint(rabbit.taints, taint)) ? [] : [{ kind: "drain" }];
  }
  const evicted = rabbit.pods?.filter((pod) => isManaged(pod, policy) && !pod.graceEnds && !isFinished(pod)) ?? [];
  return present<Change>([
    !hasTaint(rabbit.taints, STOP_JOBS_TAINT) && { kind: "stop-jobs" },
    ...evicted.map((pod) => podChange("evict", pod)),
  ]);
}

/** Between its note and its taint a step can be held up for days, in which others may clear or replace the note. */
function isNoted({ rabbit: { drained, notes }, made, operation }: Situation<never>): boolean {
  const isStillThere = drained || notes.drain?.stamp?.operation === operation?.id;
  return stands(made, "note-drain", "clear-drain-note") && isStillThere;
}

export function drainStages(situation: Situation<"jobs" | "pods">): Stage[] {
  const { rabbit, request, policy, made } = situation;
  const last = lastDrainStages(situation);
  if (last.length === 0 && (policy.drainScope === "node" || rabbit.pods !== null)) return [];

  const noted = isNoted(situation);
  const othersReason = rabbit.drained && rabbit.notes.drain?.current === true && rabbit.notes.drain.reason !== null;
  const note = present<Stage>([!noted && !othersReason && { kind: "note-drain" }]);
  if (request.force) return [...note, ...last];

  const settle = present<Stage>([policy.settle > 0 && { wait: "settle" }]);
  const busy = rabbit.jobs?.length !== 0;
  if (busy || (request.source === "rule" && !rabbit.disabled)) {
    const lifts = busy && hasOwnFirstTaint(situation);
    const lifted = stands(made, "lift", "note-drain");
    const clears = busy && (noted || lifts || lifted) && Boolean(rabbit.notes.drain?.stamp);
    return present<Stage>([
      // Disable before lifting, so that Flux never sees it Ready in between.
      !rabbit.disabled && { kind: "disable" },
      lifts && { kind: "lift" },
      clears && { kind: "clear-drain-note" },
      busy && { wait: "jobs" },
      ...settle,
      ...note,
      ...last,
    ]);
  }

  const out = rabbit.disabled || rabbit.drained;
  if (policy.settle === 0 || (out && settleLeft(situation) === 0)) return [...note, ...last];
  if (out) return [...settle, ...note, ...last];
  return [...note, { kind: "stop-jobs" }, ...settle, ...last.filter(({ kind }) => kind !== "stop-jobs")];
}

/** The CSI driver first: the other pods cannot start without it. */
export const undrainStages = ({ rabbit: { taints, storage } }: Situation<never>) =>
  present<Stage>([
    taints.some(({ key }) => key === CSI_DRAIN_KEY) && { kind: "undrain-csi" },
    taints.some(({ key }) => key === DRAIN_KEY) && { kind: "undrain" },
    hasNote(storage, "drain") && { kind: "clear-drain-note" },
  ]);

function restoreStages(situation: Situation<"pods" | "daemons" | "nnfNode">): Stage[] {
  const { rabbit } = situation;
  const drains = rabbit.taints.filter(isDrainTaint);
  // Under NoExecute, pods that still read ready may be about to go.
  const unready = !isSoftwareReady(rabbit) || drains.some(({ effect }) => effect === "NoExecute");
  // A deleted Node takes its taints along, and leaves only the note to tell of the drain.
  const wasDrained = drains.length > 0 || (isNodeDown(rabbit) && hasNote(rabbit.storage, "drain"));
  const holds = wasDrained && unready && !rabbit.disabled;
  const disabled = rabbit.disabled || holds;
  return present<Stage>([
    holds && { kind: "hold" },
    ...undrainStages(situation),
    disabled && unready && { wait: "software" },
    (disabled || rabbit.notes.disable !== null) && { kind: "enable" },
  ]);
}

const only = (kind: Exclude<ChangeKind, "evict" | "delete-pod">, isNeeded: (situation: Situation<never>) => unknown) =>
  stages([], (situation) => (isNeeded(situation) ? [{ kind }] : []));

export const DISABLE = only("disable", (situation) => !situation.rabbit.disabled || hasOutdatedReason(situation));
export const ENABLE = only("enable", ({ rabbit }) => rabbit.disabled || rabbit.notes.disable);
export const DRAIN = stages(["jobs", "pods"], (situation) =>
  present<Stage>([hasOutdatedReason(situation) && { kind: "disable" }, ...drainStages(situation)]),
);
export const UNDRAIN = stages([], undrainStages);
export const RESTORE = stages(["pods", "daemons", "nnfNode"], restoreStages);
export const DRAIN_CSI = only("drain-csi", ({ rabbit }) =>
  CSI_DRAIN_TAINTS.some((taint) => !hasTaint(rabbit.taints, taint)),
);
export const CORDON = only("cordon", ({ rabbit }) => !rabbit.node?.cordoned);
export const UNCORDON = only("uncordon", ({ rabbit }) => rabbit.node?.cordoned);

export const SET_REASON = only(
  "set-reason",
  ({ rabbit, made, operation }) =>
    !will(made, "set-reason") &&
    (outagesOf(rabbit).length === 0 || outagesOf(rabbit).some((kind) => !hasReason(rabbit, kind, operation?.reason))),
);

/** A force delete cannot remove a pod that has a finalizer, so those are left as they are. */
export const CLEAR_PODS = stages(["pods"], ({ rabbit, shownPods, now }) =>
  terminatingPods(rabbit)
    .filter((pod) => isOverdue(pod, now) && pod.finalizers.length === 0 && (shownPods?.includes(pod.uid) ?? true))
    .map((pod) => podChange("delete-pod", pod)),
);

const WAIT_WORDS: Record<Exclude<Wait["wait"], "settle">, string> = {
  jobs: "Wait for its jobs to finish",
  software: "Wait for its Node and NNF pods to be ready",
  safe: "Wait until it is safe to power off",
  work: "Wait for the work",
  check: "Check that its Node, NNF's pods, its drives and its compute links are back",
};

export function describeStage(stage: Stage, policy: DrainPolicy): string {
  if (!isWait(stage)) return describeChange(stage);
  return stage.wait === "settle"
    ? `Wait ${duration(policy.settle)}, in case Flux has just placed a job`
    : WAIT_WORDS[stage.wait];
}

/** Whether the next writes put the first drain taint on the rabbit, which the drain buffer spaces out. */
export function startsDrain(rabbit: RabbitWith<never>, [first, second]: Stage[]): boolean {
  const next = first && !isWait(first) && first.kind === "note-drain" ? second : first;
  return !rabbit.drained && next !== undefined && !isWait(next) && (next.kind === "stop-jobs" || next.kind === "drain");
}
