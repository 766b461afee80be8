// The one job that an id stands for, or a refusal that says why there is none.
import type { ClusterCache } from "@/lib/cluster/cache";
import { DWS } from "@/lib/cluster/kinds/raw";
import { unique } from "@/lib/common/collections";
import { Refusal } from "@/lib/common/refusal";
import { duration, listed } from "@/lib/common/words";
import { type EndedJobNeeds, endedJobsCalled } from "@/lib/record/jobs/ended/ended-jobs";
import type { BoardJob, JobBoard } from "@/lib/record/jobs/job-board";
import { howToSpell, namesJob } from "@/lib/model/jobs/job-ids";
import type { EndedJob } from "@/lib/model/jobs/job-story";
import { requireReady } from "@/lib/server/api/require-ready";

function jobsUnknown(): Refusal {
  const message = `Jobs are unknown: Warren cannot read workflows.${DWS}, which it needs the right to list and watch.`;
  return new Refusal(503, "jobs-unknown", message);
}

export function allJobs(cache: ClusterCache, jobs: JobBoard): BoardJob[] {
  requireReady(cache);
  const entries = jobs.entries();
  if (!entries) throw jobsUnknown();
  return entries;
}

const workflowOf = (job: BoardJob | EndedJob) => ("view" in job ? job.view.workflow : job.workflow);

/**
 * Finds the job, current or ended, that an id names. A job whose Workflow has exactly that name wins over jobs that
 * only have that job id. Otherwise a current job wins over an ended one, and a later end over an earlier. `endedAt`
 * picks one ended job. `namesakes` counts the other ended jobs whose Workflow had the same name.
 */
export function anyJobCalled(needs: EndedJobNeeds, id: string, endedAt?: number) {
  const { cache, jobs, settings } = needs;
  requireReady(cache);
  const entries = jobs.entries();
  const isNamed = namesJob(id);
  const current = endedAt === undefined ? (entries ?? []).filter(({ view }) => isNamed(view)) : [];
  const allEnded = endedJobsCalled(needs, id);
  const ended = allEnded.filter((job) => endedAt === undefined || job.endedAt === endedAt);

  const exact = [...current, ...ended].find((job) => workflowOf(job) === id.toLowerCase());
  const rivals: (BoardJob | EndedJob)[] = current.length > 0 ? current : ended;
  const job = exact ?? rivals[0];
  if (!job && !entries) throw jobsUnknown();
  if (!job) {
    const kept = `Warren knows only jobs that use rabbits, until ${duration(settings.keepJobs)} after their end.`;
    throw new Refusal(404, "unknown-job", `No Workflow belongs to the job ${id}. ${howToSpell(id) ?? kept}`);
  }
  const names = unique(rivals.map(workflowOf));
  if (!exact && (names.length > 1 || current.length > 1))
    throw new Refusal(400, "ambiguous-job", `${id} is the id of ${listed(names)}. Give the Workflow's name.`);
  return { job, namesakes: allEnded.filter((other) => other !== job && other.workflow === workflowOf(job)).length };
}

/** The same, but refuses a job that has ended. For callers that need the job's objects in the cluster. */
export function jobCalled(needs: EndedJobNeeds, id: string): BoardJob {
  const { job } = anyJobCalled(needs, id);
  if ("view" in job) return job;
  throw new Refusal(404, "unknown-job", `The job ${id} has ended, and its objects are gone.`);
}
