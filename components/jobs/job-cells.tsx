import { CircleCheck, Clock, LoaderCircle, OctagonAlert, Play, TriangleAlert } from "lucide-react";
import { bytes } from "@/lib/common/words";
import type { JobView } from "@/lib/record/jobs/job-view";
import { type JobName, jobPath } from "@/lib/model/jobs/job-ids";
import { userInWords, userText } from "@/lib/model/jobs/job-words";
import { withQuery } from "@/components/live/api";
import { Badge, type BadgeStyle } from "@/components/ui/badge";
import { Hostlist } from "@/components/ui/text/hostlist";
import { Link } from "@/components/ui/controls/link";
import { Prose } from "@/components/ui/text/prose";

/** A job's name can be reused, so the link to an ended job carries `endedAt` to say which one is meant. */
export const JobLink = ({ job, endedAt }: { job: JobName; endedAt?: string }) => (
  <Link href={withQuery(jobPath(job), { endedAt })} className="link whole font-medium">
    {job.jobId}
  </Link>
);

export const NamedJob = ({ job, endedAt }: { job: JobName & Pick<JobView, "name">; endedAt?: string }) => (
  <div className="xl:w-max xl:max-w-72">
    <JobLink job={job} endedAt={endedAt} /> <span className="whole text-muted">{job.name}</span>
  </div>
);

/** In a table, a short hostlist keeps to one line. */
export const RabbitsCell = ({ of }: { of: string }) =>
  of && (
    <div className="xl:w-max xl:max-w-56">
      <Hostlist link of={of} longest={24} />
    </div>
  );

type UserProps = {
  of: Pick<JobView, "user" | "userName">;
  /** Links to the user's ended jobs, and not to their current ones. */
  ended?: boolean;
  /** Set outside a "User" column, where a bare number would not read as a user. It then reads "user 1001". */
  alone?: boolean;
};

export function UserLink({ of, ended, alone }: UserProps) {
  const text = alone ? userInWords(of) : userText(of);
  if (of.user === null) return <span className="text-muted">{text}</span>;
  const href = withQuery("/jobs", { ended: ended ? "true" : null, user: String(of.user) });
  return (
    <Link href={href} title={`User ${of.user}`} className="link whole">
      {text}
    </Link>
  );
}

/** A size in bytes. Zero draws nothing, and null draws "unknown", so that the two cannot be confused. */
export function Size({ of }: { of: number | null }) {
  if (of === null) return <span className="text-muted">unknown</span>;
  return of > 0 && <span className="whitespace-nowrap">{bytes(of)}</span>;
}

type JobStateFields = Pick<JobView, "state" | "ready" | "phase" | "stuck"> & { warning?: string | null };

function lookOf({ state, ready, stuck, warning }: JobStateFields): BadgeStyle {
  if (stuck) return { tone: "bad", Icon: OctagonAlert };
  if (warning) return { tone: "warn", Icon: TriangleAlert };
  if (!ready) return { tone: "held", Icon: LoaderCircle };
  if (state === "PreRun") return { tone: "good", Icon: Play };
  return { tone: "muted", Icon: state === "Proposal" ? Clock : CircleCheck };
}

function wordsFor({ stuck, warning, phase }: JobStateFields): string {
  if (stuck) return `Stuck: ${phase.toLowerCase()}`;
  return warning ? `${phase}, at risk` : phase;
}

export const JobBadge = ({ job }: { job: JobStateFields }) => (
  <span className="inline-flex align-top" title={`Its Workflow is in ${job.state}`}>
    <Badge {...lookOf(job)}>{wordsFor(job)}</Badge>
  </span>
);

/** The job's badge with its warning below, for a list that has no column for warnings. */
export const JobState = ({ job }: { job: JobStateFields }) => (
  <span className="inline-flex flex-wrap items-center gap-x-2">
    <JobBadge job={job} />
    {job.warning && (
      <span className="basis-full text-xs text-warn">
        <Prose text={job.warning} />
      </span>
    )}
  </span>
);
