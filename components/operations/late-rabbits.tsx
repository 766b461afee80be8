import { groupBy } from "@/lib/common/collections";
import { plural } from "@/lib/common/words";
import type { OperationView } from "@/lib/maintenance/operations/views";
import { jobPath } from "@/lib/model/jobs/job-ids";
import { Link } from "@/components/ui/controls/link";
import { Notice } from "@/components/ui/notice";
import { Hostlist } from "@/components/ui/text/hostlist";

const MOST_JOBS_SHOWN = 12;

/**
 * The rabbits that are not ready near or after the due time. It has a line for each job, since the operator must now
 * find the job's owner.
 */
export function LateRabbits({ state, late }: NonNullable<OperationView["due"]>) {
  if (late.length === 0) return null;
  const held = late.flatMap(({ name, jobs }) => jobs.map((job) => ({ name, job })));
  const byJob = [...groupBy(held, ({ job }) => job)].sort(([, a], [, b]) => b.length - a.length);
  return (
    <Notice tone={state === "passed" ? "bad" : "warn"}>
      <p>
        <b>{state === "passed" ? "The due time has passed" : "The due time is near"}, and these are not ready:</b>{" "}
        <Hostlist link of={late.map(({ name }) => name)} />
      </p>
      {byJob.slice(0, MOST_JOBS_SHOWN).map(([job, rabbits]) => (
        <p key={job}>
          Job <Link href={jobPath({ workflow: job })}>{job}</Link> holds{" "}
          <Hostlist link of={rabbits.map(({ name }) => name)} />.
        </p>
      ))}
      {byJob.length > MOST_JOBS_SHOWN && <p>And {plural(byJob.length - MOST_JOBS_SHOWN, "more job")}.</p>}
    </Notice>
  );
}
