import type { ClusterCache } from "@/lib/cluster/cache";
import { listed } from "@/lib/common/words";
import { freeAtOf } from "@/lib/model/flux/job-ends";
import { byTheLimits } from "@/lib/maintenance/planning/deadlines";
import type { OperationView } from "./views";
import type { JobBoard } from "@/lib/record/jobs/job-board";

type Needs = { cache: ClusterCache; jobs: JobBoard };
type WaitingStep = { name: string; waitingOn: string | null | undefined; message: string | null };

/**
 * A step's message. If the step waits for jobs, this adds when they will end, or that one is stuck and may never end.
 */
export function sayingStuck({ cache, jobs }: Needs, { name, waitingOn, message }: WaitingStep): string | null {
  if (waitingOn !== "jobs") return message;
  const { stuck } = jobs.siteInsight;
  const ids = cache.rabbit(name)?.jobs?.flatMap(({ workflow, jobId }) => (stuck.has(workflow) ? jobId : [])) ?? [];
  const freeAt = freeAtOf(jobs.siteInsight, cache.rabbit(name)?.jobs ?? null);
  if (ids.length === 0) return freeAt ? `${message} ${byTheLimits(freeAt)}` : message;
  return `${message} ${ids.length === 1 ? `Job ${listed(ids)} is` : `Jobs ${listed(ids)} are`} stuck, and may never end without help.`;
}

export const withStuckJobs = (needs: Needs, operation: OperationView): OperationView => ({
  ...operation,
  rabbits: operation.rabbits.map((step) => ({ ...step, message: sayingStuck(needs, step) })),
});
