// An operation's progress as pages name it. Its `state` is too coarse for that: it is "waiting" both for a roll whose
// work is under way and for an operation that is planned for next week.
import { isUnfinished, type OperationState } from "@/lib/maintenance/actions/progress";
import type { OperationView } from "@/lib/maintenance/operations/views";
import { isRoll } from "@/lib/model/actions/traits";

export type Progress = OperationState | "planned" | "paused" | "under-way";

/** No step has begun, and every unfinished step waits for its start time, its window or the end of a pause. */
export const isPlanned = (operation: OperationView) =>
  isUnfinished(operation) &&
  operation.rabbits.every(
    (step) => !step.startedAt && (!isUnfinished(step) || ["start", "window", "paused"].includes(step.waitingOn ?? "")),
  );

/** If `only` names a rabbit, this is the progress of that rabbit's step alone. */
export function progressOf(whole: OperationView, only?: string): Progress {
  const own = whole.rabbits.find(({ name }) => name === only);
  const operation = own ? { ...whole, state: own.state, rabbits: [own] } : whole;
  const { state, paused, action, rabbits } = operation;
  if (state === "needs-answer" || !isUnfinished(operation)) return state;
  if (paused) return "paused";
  if (isPlanned(operation)) return "planned";
  return isRoll(action) && rabbits.some(({ startedAt }) => startedAt) ? "under-way" : state;
}

/**
 * Whether a person must act: Warren itself paused it, rabbits are late or hold up a roll, or it awaits an answer or
 * approval.
 */
export const needsSomeone = ({ rabbits, paused, due, heldUpBy }: OperationView) =>
  paused?.by === null ||
  Boolean(due?.late.length) ||
  heldUpBy.length > 0 ||
  rabbits.some(({ state, waitingOn }) => state === "needs-answer" || waitingOn === "approval");
