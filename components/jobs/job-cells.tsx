import { CircleCheck, Clock, LoaderCircle, OctagonAlert, Play, TriangleAlert } from "lucide-react";
import type { JobView } from "@/lib/jobs/job-view";
import { type JobName, jobPath } from "@/lib/model/jobs/job-ids";
import { userText } from "@/lib/model/jobs/job-words";
import { withQuery } from "../live/api";
import { Badge, type Look } from "../ui/badge";
import { Link } from "../ui/link";
import { Expected, Relative } from "../ui/time";

export const JobLink = ({ job }: { job: JobName }) => (
  <Link href={jobPath(job)} className="link font-medium wrap-anywhere">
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

export const Span = ({ since }: { since: string }) => <Relative time={since} words={(span) => span} />;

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

const FITS_A_LINE = 20;

/** A rabbit's name is a hostlist of one, and has a page of its own. */
export function RabbitsLink({ hostlist, longest = 60 }: { hostlist: string; longest?: number }) {
  const href = /[[,]/.test(hostlist) ? withQuery("/", { q: hostlist }) : `/rabbits/${encodeURIComponent(hostlist)}`;
  return (
    <Link href={href} className={`link ${hostlist.length <= FITS_A_LINE ? "whitespace-nowrap" : "wrap-anywhere"}`}>
      {hostlist.length > longest ? `${hostlist.slice(0, longest)}…` : hostlist}
    </Link>
  );
}

export const Ends = ({ at }: { at: string | null }) =>
  at && (
    <span title="By its time limit. Copying out comes after that.">
      <Expected time={at} />
    </span>
  );
