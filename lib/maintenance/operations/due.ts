// An operation's due time: when its rabbits should be ready. Warren never ends a job to meet it. It only says which
// rabbits are late.
import type * as z from "zod";
import type { ClusterCache } from "@/lib/cluster/cache";
import { leavesJobsRunning } from "@/lib/model/actions/traits";
import { isWithheld } from "@/lib/model/rabbits/condition";
import type { Operation, Step } from "./operation";
import type { dueStateSchema } from "./view-schemas";

export type DueState = z.infer<typeof dueStateSchema>;
export type Late = { step: Step; jobs: string[] };

/**
 * When to start warning of late rabbits: `dueWarning` before the due time, but no sooner than halfway from the start.
 * At the very start no rabbit can be ready, so a warning would say nothing.
 */
export function warningTimeOf({ time, request: { dueBy = "", notBefore } }: Operation, dueWarning: number): number {
  const start = Math.max(Date.parse(time), notBefore ? Date.parse(notBefore) : 0);
  const due = Date.parse(dueBy);
  return Math.max(due - dueWarning, (start + due) / 2);
}

export function dueStateOf(operation: Operation, dueWarning: number, now: number): DueState | null {
  const { dueBy } = operation.request;
  if (!dueBy) return null;
  if (now >= Date.parse(dueBy)) return "passed";
  return now >= warningTimeOf(operation, dueWarning) ? "near" : "ahead";
}

/** The steps whose rabbits are not ready. That includes a disable that is done, for as long as its rabbit has jobs. */
export function lateAmong(steps: Step[], cache: Pick<ClusterCache, "rabbit">): Late[] {
  return steps.flatMap((step) => {
    const rabbit = cache.rabbit(step.rabbit);
    const jobs = rabbit?.jobs?.map(({ jobId }) => jobId) ?? [];
    const stillBusy = leavesJobsRunning(step.operation.request.action) && rabbit?.disabled === true && jobs.length > 0;
    // A step that failed halfway no longer counts once someone has put its rabbit back in service.
    const isBack = step.state === "failed" && step.begunAt !== null && rabbit !== null && !isWithheld(rabbit);
    const isReady = step.state === "done" && !stillBusy;
    return isReady || isBack || step.state === "cancelled" ? [] : { step, jobs };
  });
}
