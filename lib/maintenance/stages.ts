// What is left to do for a request, from the rabbit as it is now. The preview shows the list; the queue runs its head.
import { present } from "@/lib/common/collections";
import { duration } from "@/lib/common/words";
import { hasNote } from "@/lib/rabbits/notes";
import { isManaged, isNodeDown, isOverdue, terminatingPods } from "@/lib/rabbits/pods";
import type { DrainPolicy, Rabbit } from "@/lib/rabbits/rabbit";
import { isFinished, isSoftwareReady } from "@/lib/rabbits/software";
import {
  CSI_DRAIN_KEY,
  CSI_DRAIN_TAINTS,
  DRAIN_KEY,
  DRAIN_TAINTS,
  hasTaint,
  isDrainTaint,
  STOP_JOBS_TAINT,
} from "@/lib/rabbits/taints";
import type { Action, Request } from "./actions";
import { type Change, type ChangeKind, describeChange, podChange } from "./changes";

export type Wait = { wait: "jobs" | "settle" | "software" };
export type Stage = Change | Wait;

export type Situation = {
  rabbit: Rabbit;
  request: Request;
  policy: DrainPolicy;
  now: number;
  /** What this request has written so far, oldest first. */
  made: Change[];
  /** Since when it has been out of service with no job, as far as this process has seen. */
  quietSince: number | null;
};

export const isWait = (stage: Stage): stage is Wait => "wait" in stage;

/** Whether the request made a change and has not undone it. */
export const stands = (made: Change[], change: ChangeKind, undoing: ChangeKind) =>
  made.findLast(({ kind }) => kind === change || kind === undoing)?.kind === change;

function lastDrainStages({ rabbit, policy }: Situation): Change[] {
  if (policy.drainScope === "node") {
    return DRAIN_TAINTS.every((taint) => hasTaint(rabbit.taints, taint)) ? [] : [{ kind: "drain" }];
  }
  const evicted = rabbit.pods?.filter((pod) => isManaged(pod, policy) && !pod.graceEnds && !isFinished(pod)) ?? [];
  return present<Change>([
    !hasTaint(rabbit.taints, STOP_JOBS_TAINT) && { kind: "stop-jobs" },
    ...evicted.map((pod) => podChange("evict", pod)),
  ]);
}

function drainStages(situation: Situation): Stage[] {
  const { rabbit, request, policy, now, made, quietSince } = situation;
  const last = lastDrainStages(situation);
  if (last.length === 0 && (policy.drainScope === "node" || rabbit.pods !== null)) return [];

  const noted = stands(made, "note-drain", "clear-drain-note");
  const othersReason = rabbit.drained && rabbit.notes.drain?.current === true && rabbit.notes.drain.reason !== null;
  const note = present<Stage>([!noted && !othersReason && { kind: "note-drain" }]);
  if (request.force) return [...note, ...last];

  const settle = present<Stage>([policy.settle > 0 && { wait: "settle" }]);
  const busy = rabbit.jobs?.length !== 0;
  if (busy || (request.source === "rule" && !rabbit.disabled)) {
    // Disable before lifting, so that Flux never sees it Ready in between.
    const lifts = busy && made.some(({ kind }) => kind === "stop-jobs") && hasTaint(rabbit.taints, STOP_JOBS_TAINT);
    return present<Stage>([
      !rabbit.disabled && { kind: "disable" },
      lifts && { kind: "lift" },
      busy && noted && { kind: "clear-drain-note" },
      busy && { wait: "jobs" },
      ...settle,
      ...note,
      ...last,
    ]);
  }

  const out = rabbit.disabled || rabbit.drained;
  if (policy.settle === 0 || (out && quietSince !== null && now - quietSince >= policy.settle))
    return [...note, ...last];
  if (out) return [...settle, ...note, ...last];
  return [...note, { kind: "stop-jobs" }, ...settle, ...last.filter(({ kind }) => kind !== "stop-jobs")];
}

/** The CSI driver first: the other pods cannot start without it. */
const undrainStages = ({ rabbit: { taints, storage } }: Situation) =>
  present<Stage>([
    taints.some(({ key }) => key === CSI_DRAIN_KEY) && { kind: "undrain-csi" },
    taints.some(({ key }) => key === DRAIN_KEY) && { kind: "undrain" },
    hasNote(storage, "drain") && { kind: "clear-drain-note" },
  ]);

function restoreStages(situation: Situation): Stage[] {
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

/** A force delete cannot remove a pod that has a finalizer, so those are left as they are. */
const clearablePods = ({ rabbit, request, now }: Situation) =>
  terminatingPods(rabbit).filter(
    (pod) => isOverdue(pod, now) && pod.finalizers.length === 0 && (request.pods?.includes(pod.uid) ?? true),
  );

const STAGES: Record<Action, (situation: Situation) => Stage[]> = {
  disable: ({ rabbit }) => (rabbit.disabled ? [] : [{ kind: "disable" }]),
  enable: ({ rabbit }) => (rabbit.disabled || rabbit.notes.disable ? [{ kind: "enable" }] : []),
  drain: drainStages,
  undrain: undrainStages,
  restore: restoreStages,
  "drain-csi": ({ rabbit }) =>
    CSI_DRAIN_TAINTS.every((taint) => hasTaint(rabbit.taints, taint)) ? [] : [{ kind: "drain-csi" }],
  cordon: ({ rabbit }) => (rabbit.node?.cordoned ? [] : [{ kind: "cordon" }]),
  uncordon: ({ rabbit }) => (rabbit.node?.cordoned ? [{ kind: "uncordon" }] : []),
  "clear-pods": (situation) => clearablePods(situation).map((pod) => podChange("delete-pod", pod)),
};

export const remainingStages = (situation: Situation): Stage[] => STAGES[situation.request.action](situation);

export function describeStage(stage: Stage, policy: DrainPolicy): string {
  if (!isWait(stage)) return describeChange(stage);
  if (stage.wait === "settle") return `Wait ${duration(policy.settle)}, in case Flux has just placed a job`;
  return stage.wait === "jobs" ? "Wait for its jobs to finish" : "Wait for its Node and NNF pods to be ready";
}

/** Whether the next writes put the first drain taint on the rabbit, which the drain buffer spaces out. */
export function startsDrain(rabbit: Rabbit, [first, second]: Stage[]): boolean {
  const next = first && !isWait(first) && first.kind === "note-drain" ? second : first;
  return !rabbit.drained && next !== undefined && !isWait(next) && (next.kind === "stop-jobs" || next.kind === "drain");
}
