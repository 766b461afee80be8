// Where an operation stands, in a person's terms. Its `state` says "waiting" of a roll at work and of next week's plan.
import { isUnfinished, type OperationState } from "@/lib/maintenance/actions/progress";
import type { OperationView } from "@/lib/maintenance/operations/views";
import { isRoll } from "@/lib/model/actions/traits";

export type Progress = OperationState | "planned" | "paused" | "under-way";

/** Nothing of it has begun, and all that is left waits for its time. */
export const isPlanned = (operation: OperationView) =>
  isUnfinished(operation) &&
  operation.rabbits.every(
    (step) => !step.startedAt && (!isUnfinished(step) || ["start", "window", "paused"].includes(step.waitingOn ?? "")),
  );

/** With `only`, it is that of this one rabbit's step. */
export function progressOf(whole: OperationView, only?: string): Progress {
  const own = whole.rabbits.find(({ name }) => name === only);
  const operation = own ? { ...whole, state: own.state, rabbits: [own] } : whole;
  const { state, paused, action, rabbits } = operation;
  if (state === "needs-answer" || !isUnfinished(operation)) return state;
  if (paused) return "paused";
  if (isPlanned(operation)) return "planned";
  return isRoll(action) && rabbits.some(({ startedAt }) => startedAt) ? "under-way" : state;
}

/** What a person must deal with. */
export const needsSomeone = ({ rabbits, paused, due, heldUpBy }: OperationView) =>
  paused?.by === null ||
  Boolean(due?.late.length) ||
  heldUpBy.length > 0 ||
  rabbits.some(({ state, waitingOn }) => state === "needs-answer" || waitingOn === "approval");
