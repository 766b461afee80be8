import { jobPath } from "@/lib/model/jobs/job-ids";
import { usePushed } from "@/components/live/hooks";
import { Link } from "@/components/ui/controls/link";

const MOST_SHOWN = 4;

/** Links to the stuck jobs on these rabbits. They follow the message of a step that waits for those jobs. */
export function StuckJobLinks({ rabbits }: { rabbits: string[] }) {
  const names = new Set(rabbits);
  const jobs = usePushed("rows").flatMap(({ name, activeJobs }) => (names.has(name) ? activeJobs : []));
  const stuck = new Map(jobs.filter((job) => job.stuck).map((job) => [job.workflow, job]));
  return [...stuck.values()].slice(0, MOST_SHOWN).map((job) => (
    <Link key={job.workflow} href={jobPath(job)} className="link ml-1">
      See what holds {job.jobId}.
    </Link>
  ));
}
