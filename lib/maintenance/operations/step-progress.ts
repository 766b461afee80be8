// Questions about how far a step has got.
import { DESCRIPTORS } from "@/lib/maintenance/actions/actions";
import { isBookkeeping } from "@/lib/maintenance/actions/changes";
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import { returnsToFlux } from "@/lib/model/actions/traits";
import { hasOpenWork, hasTask, type Step } from "./operation";

export const PHASES = ["queued", "going-out", "at-work", "checking", "coming-back", "failed", "ended"] as const;

export const hasBegun = ({ begunAt }: Step) => begunAt !== null;

/** Like `hasBegun`, but also true while the step's first real write is unresolved. */
export const mayHaveBegun = (step: Step) =>
  hasBegun(step) || (step.pending !== null && !isBookkeeping(step.pending.change));

const WAITS_ON_ITS_RABBIT = ["jobs", "settle", "status", "software", "budget"];

/**
 * Whether this is a planned step that is not at work on its rabbit yet. Such a step is not cancelled by other requests
 * or by outside changes, and does not keep a rule from acting. It is at work once it has written or, unless it is a
 * roll's, once it waits for something on the rabbit, such as its jobs.
 */
export function isOnlyPlanned(step: Step): boolean {
  if (!step.operation.request.planned || mayHaveBegun(step)) return false;
  const isOfRoll = step.task?.part !== false;
  return isOfRoll || !WAITS_ON_ITS_RABBIT.includes(step.waiting?.on ?? "");
}

export function phaseOf(step: Step): (typeof PHASES)[number] {
  if (!isUnfinished(step)) return "ended";
  return step.roll?.phase ?? (mayHaveBegun(step) ? "going-out" : "queued");
}

/** The rabbit is ready for its work, and nobody has started that. */
export const awaitsWorkStart = ({ waiting, workStarted }: Step) => waiting?.on === "work" && !workStarted;

/** The work is done, and the rabbit stays drained until someone has power-cycled it. */
export const awaitsPowerCycle = ({ roll }: Step) => roll?.phase === "checking" && roll.awaitsPowerCycle === true;

/** Whether the step is bringing its rabbit back into service. */
export function isReturning(step: Step): boolean {
  const { task, roll } = step;
  if (!roll) return task !== null && returnsToFlux(task.action);
  return (roll.phase === "checking" && !awaitsPowerCycle(step)) || roll.phase === "coming-back";
}

/** Whether a roll's step has had its work done, and has put its rabbit back after the recovery check. */
export const cameBackWell = ({ state, roll }: Step) =>
  state === "done" && roll?.phase === "coming-back" && !roll.work.staysDrained;

/**
 * Whether the step asked for the computes to be drained and still needs that: it is unfinished, or has an unresolved
 * write.
 */
export const needsComputesOut = (step: Step) => Boolean(step.askedForComputes && (isUnfinished(step) || step.pending));

const isForWorker = ({ operation, roll }: Step) =>
  operation.request.run !== undefined && (roll?.phase === "going-out" || roll?.phase === "at-work");

const shownAs = ({ task }: Step) => task && DESCRIPTORS[task.action].shownAs;

/** What the active steps on a rabbit are doing with it. `Known`, in the model, explains each field. */
export function doingsOf(active: Step[]) {
  const underWay = active.filter((step) => (isUnfinished(step) || step.pending) && !isOnlyPlanned(step));
  return {
    draining: underWay.some((step) => !isReturning(step) && (step.roll !== undefined || shownAs(step) === "draining")),
    backingOut: underWay.some((step) => hasTask(step) && shownAs(step) === "draining"),
    returning: underWay.some(isReturning),
    restoring: underWay.some((step) => shownAs(step) === "restoring"),
    rolling: underWay.some(({ roll }) => roll),
    awaitsPowerCycle: underWay.some(awaitsPowerCycle),
    awaitsWorker: underWay.some(isForWorker),
    atWork: active.some(hasOpenWork),
  };
}
