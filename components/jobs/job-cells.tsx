import { CircleCheck, Clock, LoaderCircle, OctagonAlert, Play, TriangleAlert } from "lucide-react";
import type { JobView } from "@/lib/jobs/job-view";
import { type JobName, jobPath } from "@/lib/model/jobs/job-ids";
import { userText } from "@/lib/model/jobs/job-words";
import { withQuery } from "../live/api";
import { Badge, type Look } from "../ui/badge";
import { Link } from "../ui/link";
import { Time } from "../ui/time";

export const JobLink = ({ job }: { job: JobName }) => (
  <Link href={jobPath(job)} className="link font-medium">
    {job.jobId}
  </Link>
);

export function UserLink({ of }: { of: Pick<JobView, "user" | "userName"> }) {
  if (of.user === null) return userText(of);
  return (
    <Link href={withQuery("/jobs", { user: String(of.user) })} title={`User ${of.user}`}>
      {userText(of)}
    </Link>
  );
}

type Standing = Pick<JobView, "state" | "ready" | "phase" | "stuck"> & { warning?: string | null };

function lookOf({ state, ready, stuck, warning }: Standing): Look {
  if (stuck) return { tone: "bad", Icon: OctagonAlert };
  if (warning) return { tone: "warn", Icon: TriangleAlert };
  if (!ready) return { tone: "held", Icon: LoaderCircle };
  if (state === "PreRun") return { tone: "good", Icon: Play };
  return { tone: "muted", Icon: state === "Proposal" ? Clock : CircleCheck };
}

export const JobState = ({ job }: { job: Standing }) => (
  <span className="inline-flex flex-wrap items-center gap-x-2">
    <Badge {...lookOf(job)}>{job.stuck ? `Stuck: ${job.phase.toLowerCase()}` : job.phase}</Badge>
    <span className="text-xs text-muted">{job.state}</span>
    {job.warning && <span className="basis-full text-xs text-warn">{job.warning}</span>}
  </span>
);

export const Ends = ({ at }: { at: string | null }) =>
  at && (
    <span title="By its time limit. Copying out comes after that.">
      <Time at={at} as="expected" />
    </span>
  );
