// Kubernetes does not know when a job will end, so a due time is never kept by force. Warren only says who is late.
import type * as z from "zod";
import type { ClusterCache } from "@/lib/cluster/cache";
import { leavesJobsRunning } from "@/lib/model/actions/traits";
import { isWithheld } from "@/lib/model/rabbits/condition";
import type { Operation, Step } from "./operation";
import type { dueStateSchema } from "./view-schemas";

export type DueState = z.infer<typeof dueStateSchema>;
export type Late = { step: Step; jobs: string[] };

/** With little time from the start, it warns half way, as at first no rabbit can be ready. */
export function warningTimeOf({ time, request: { dueBy = "", notBefore } }: Operation, dueWarning: number): number {
  const [start, due] = [Math.max(Date.parse(time), notBefore ? Date.parse(notBefore) : 0), Date.parse(dueBy)];
  return Math.max(due - dueWarning, (start + due) / 2);
}

export function dueStateOf(operation: Operation, dueWarning: number, now: number): DueState | null {
  const { dueBy } = operation.request;
  if (!dueBy) return null;
  return now >= Date.parse(dueBy) ? "passed" : now >= warningTimeOf(operation, dueWarning) ? "near" : "ahead";
}

/** A disable is done at once, but its rabbit is ready only when the jobs have ended. */
export function lateAmong(steps: Step[], cache: Pick<ClusterCache, "rabbit">): Late[] {
  return steps.flatMap((step) => {
    const rabbit = cache.rabbit(step.rabbit);
    const jobs = rabbit?.jobs?.map(({ jobId }) => jobId) ?? [];
    const stillBusy = leavesJobsRunning(step.operation.request.action) && rabbit?.disabled === true && jobs.length > 0;
    // Someone has since seen to a rabbit whose step failed halfway.
    const isBack = step.state === "failed" && step.begunAt !== null && rabbit !== null && !isWithheld(rabbit);
    return isBack || step.state === "cancelled" || (step.state === "done" && !stillBusy) ? [] : { step, jobs };
  });
}
