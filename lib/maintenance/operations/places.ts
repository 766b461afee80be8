// Which of a roll's rabbits count towards its `atOnce`.
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import { will } from "@/lib/maintenance/actions/situation";
import type { ClusterCache } from "@/lib/cluster/cache";
import { isWithheld } from "@/lib/model/rabbits/condition";
import { hasOpenWork, type Operation, type Step } from "./operation";
import { cameBackWell, mayHaveBegun } from "./step-progress";

/**
 * The roll has taken the rabbit out and will not put it back, and has not seen anyone else do so. A failure is not among
 * these, as `stopAfter` bounds those.
 */
export const isLeftOut = ({ state, roll, made, rabbit, operation }: Step) =>
  state === "cancelled" &&
  roll !== undefined &&
  roll.phase !== "failed" &&
  (will(made, "disable") || will(made, "stop-jobs") || will(made, "drain")) &&
  !operation.placesFreed?.includes(rabbit);

/** One that was disabled before the roll came is as the roll found it once it is undrained. */
export function isStillOut(cache: Pick<ClusterCache, "rabbit">, { rabbit: name, made }: Step): boolean {
  const rabbit = cache.rabbit(name);
  return rabbit !== null && (will(made, "disable") ? isWithheld(rabbit) : rabbit.drained);
}

/** A rabbit that failed gives its place up, or the roll could never be resumed. The site's limits still count it. */
export const hasPlace = (step: Step) =>
  hasOpenWork(step) || (mayHaveBegun(step) && (isUnfinished(step) || step.pending !== null)) || isLeftOut(step);

/** Its command can fail after a person has called the work done. */
const provesWork = (step: Step) => cameBackWell(step) && step.report !== "failed";

/** How many of the first wave have yet to come back well. */
export const leftToProve = ({ request }: Operation, steps: Step[]) =>
  Math.max(0, (request.firstWave ?? 0) - steps.filter(provesWork).length);

export const placesIn = (operation: Operation, steps: Step[]) =>
  Math.min(operation.request.atOnce ?? 1, leftToProve(operation, steps) || Infinity);

/** The rabbits that are left out, if they have every place while others stand in line. */
export function rabbitsHoldingUp(steps: Step[]): string[] {
  const leftOut = steps.filter(isLeftOut);
  const isHeld = leftOut[0] && leftOut.length >= placesIn(leftOut[0].operation, steps);
  return isHeld && steps.some((step) => isUnfinished(step) && !mayHaveBegun(step))
    ? leftOut.map(({ rabbit }) => rabbit)
    : [];
}
