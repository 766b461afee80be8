// The words beside a preview's figures, which are the same in the dialog and in the client.
import type { Finding } from "@/lib/maintenance/actions/guards/findings";
import { present } from "@/lib/common/collections";
import { bytes, duration, plural } from "@/lib/common/words";
import { isDrain, isRoll, leavesJobsRunning } from "@/lib/model/actions/traits";
import type { Affected } from "./affected";
import type { Plan } from "./plan";

/** What becomes of the jobs. */
export function fateOfJobs({ action, force }: Pick<Plan, "action" | "force">): string {
  if (force) return "Stalls";
  return leavesJobsRunning(action) ? "Leaves running" : "Waits for";
}

/**
 * The number of jobs that a preview shows, null if it is unknown, and the words after it. A rabbit takes new jobs until
 * it goes out, so for a plan that starts later the words say that this is only today's count.
 */
export function jobCountOf(plan: Plan, { jobs, users }: Affected): { count: number | null; words: string } {
  const { force, startsAt, approval, free } = plan;
  const isLater = startsAt !== null || approval !== null || free.is === "in turns";
  if (force && isLater) return { count: null, words: "whatever runs then" };
  if (!jobs) return { count: null, words: "the jobs cannot be read" };
  const count = jobs.length;
  if (count === 0) return { count, words: isLater ? "of today's jobs" : "jobs" };
  return {
    count,
    words: `${count === 1 ? "job" : "jobs"} of ${plural(users.length, "user")}${isLater ? ", so far" : ""}`,
  };
}

export const sizeOf = ({ rabbits, capacity }: Plan["impact"]) =>
  rabbits > 0 && (capacity === null ? "size unknown" : bytes(capacity));

/** The words after the number of rabbits that Flux loses. `acting` is how many rabbits the plan acts on. */
export function restOfImpact({ action, impact }: Plan, acting: number): string {
  const out = acting - impact.rabbits;
  return present([
    impact.rabbits > 0 &&
      plural(impact.computes, "compute") + (isRoll(action) && impact.rabbits > 1 ? ", over the whole roll" : ""),
    out > 0 && (acting === 1 ? "It is out already" : `${plural(out, "rabbit")} out already`),
  ]).join(". ");
}

export function againstDueTime(at: string, dueBy: string): { isLate: boolean; words: string } {
  const margin = Date.parse(dueBy) - Date.parse(at);
  const words = margin === 0 ? "At" : `${duration(Math.abs(margin))} ${margin < 0 ? "after" : "before"}`;
  return { isLate: margin < 0, words: `${words} the due time` };
}

/**
 * Whether a short preview must show this finding although it is routine. A container job that lands on a disabled
 * rabbit's computes runs, but on a drained rabbit's it stalls.
 */
export const mayStallAJob = ({ action }: Plan, { code }: Finding) => isDrain(action) && code === "flux-may-place";
