// A roll has as many places as it may have rabbits out at once (`atOnce`). This says how many places there are, and
// which steps take one.
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import { will } from "@/lib/maintenance/actions/situation";
import type { ClusterCache } from "@/lib/cluster/cache";
import { isWithheld } from "@/lib/model/rabbits/condition";
import { hasOpenWork, type Operation, type Step } from "./operation";
import { cameBackWell, mayHaveBegun } from "./step-progress";

/**
 * Whether the step was cancelled after it had taken its rabbit out, and nobody has been seen to put that back. Such a
 * rabbit keeps its place. One whose work failed is not meant here: `stopAfter` limits those.
 */
export const isLeftOut = ({ state, roll, made, rabbit, operation }: Step) =>
  state === "cancelled" &&
  roll !== undefined &&
  roll.phase !== "failed" &&
  (will(made, "disable") || will(made, "stop-jobs") || will(made, "drain")) &&
  !operation.placesFreed?.includes(rabbit);

/**
 * Whether what the roll did to the rabbit is still in force. If someone else had disabled it, only the drain counts.
 */
export function isStillOut(cache: Pick<ClusterCache, "rabbit">, { rabbit: name, made }: Step): boolean {
  const rabbit = cache.rabbit(name);
  return rabbit !== null && (will(made, "disable") ? isWithheld(rabbit) : rabbit.drained);
}

/**
 * Whether the step takes a place. One that failed does not, or the roll could never be resumed. The site's limits still
 * count its rabbit.
 */
export const hasPlace = (step: Step) =>
  hasOpenWork(step) || (mayHaveBegun(step) && (isUnfinished(step) || step.pending !== null)) || isLeftOut(step);

/**
 * Whether the step shows that the work is sound. The report is checked too, as a command can still fail after a person
 * has called the work done.
 */
const provesWork = (step: Step) => cameBackWell(step) && step.report !== "failed";

/** How many more rabbits must come back well before the rest may go (`firstWave`). */
const leftToProve = ({ request }: Pick<Operation, "request">, steps: Step[]) =>
  Math.max(0, (request.firstWave ?? 0) - steps.filter(provesWork).length);

/**
 * How many rabbits the roll may have out now. Until its first wave is back, that is no more than that wave still needs.
 */
export const placesIn = (operation: Pick<Operation, "request">, steps: Step[]) =>
  Math.min(operation.request.atOnce ?? 1, leftToProve(operation, steps) || Infinity);

/**
 * Names the first wave, if the queued rabbits must wait for it. They need not while the wave still needs more rabbits
 * than may be out at once: the next of them then joins the wave as soon as a place is free.
 */
export function awaitedWave(operation: Pick<Operation, "request">, steps: Step[]): string | null {
  const left = leftToProve(operation, steps);
  return left > 0 && left <= placesIn(operation, steps) ? "the first wave to come back well" : null;
}

/** The rabbits that were cancelled while out, if they take every place and so keep the waiting ones from going. */
export function rabbitsHoldingUp(steps: Step[]): string[] {
  const leftOut = steps.filter(isLeftOut);
  const isHeld = leftOut[0] && leftOut.length >= placesIn(leftOut[0].operation, steps);
  return isHeld && steps.some((step) => isUnfinished(step) && !mayHaveBegun(step))
    ? leftOut.map(({ rabbit }) => rabbit)
    : [];
}
