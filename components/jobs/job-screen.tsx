"use client";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { Flag } from "lucide-react";
import type { ReplyOf } from "@/lib/server/api/endpoints";
import { present } from "@/lib/common/collections";
import { troublesOf } from "@/lib/model/jobs/job-troubles";
import { beyond } from "@/lib/model/jobs/job-words";
import { addressOf, read, Refused } from "@/components/live/api";
import { Badge } from "@/components/ui/badge";
import { BundleLink } from "@/components/ui/controls/bundle-link";
import { Heading } from "@/components/ui/heading";
import { Link } from "@/components/ui/controls/link";
import { Failure, Notice } from "@/components/ui/notice";
import { Empty } from "@/components/ui/panel";
import { Prose } from "@/components/ui/text/prose";
import { Time } from "@/components/ui/text/time";
import { StuckNotes } from "./stuck-notes";
import { JobBadge, UserLink } from "./job-cells";
import { JobDetails, JobFigures } from "./job-facts";
import { Causes, JobComputes } from "./job-nodes";
import { Troubles } from "./job-troubles";
import { JobWay } from "./job-way";
import { Notices } from "./jobs-frame";
import { WhatHelps } from "./what-helps";

type Job = ReplyOf<"job">;
type Ended = Extract<Job, { endedAt: string }>;

/** Warren does not watch the objects that show what a job waits on, so the page polls for them while it is in view. */
const READ_AGAIN_EVERY = 10_000;

/** The page's title for each error which says that the id does not name exactly one job. */
const NO_ONE_JOB: Record<string, string> = { "unknown-job": "No such job", "ambiguous-job": "Several jobs" };

function toneOf({ stuck, warning }: Job) {
  if (stuck) return "bad";
  return warning ? "warn" : "held";
}

function Summary({ job, cause }: { job: Job; cause: string | null | undefined }) {
  const waits = job.stuck || !job.ready;
  const sentence = cause ?? job.problem ?? (waits && "NNF is working on it.");
  const text = present([sentence, beyond(sentence, job.warning)]).join(" ");
  if (!text) return null;
  return (
    <Notice tone={toneOf(job)}>
      <p className="font-semibold">
        <Prose text={text} />
      </p>
      {job.message && (
        <p>
          NNF says: <Prose text={job.message} />
        </p>
      )}
    </Notice>
  );
}

function CurrentJob({ job }: { job: Job }) {
  const { workflow, state, ready, problem, warning } = job;
  const { data, error } = useQuery({
    queryKey: ["job", workflow, state, ready, problem, warning],
    queryFn: () => read("/jobs/{id}", { id: workflow }),
    placeholderData: keepPreviousData,
    refetchInterval: READ_AGAIN_EVERY,
    staleTime: 0,
  });
  // Ignores a reply from before the job's last change of state, since what it waited on then is no longer true.
  const detail = data?.state === state && data.ready === ready ? data : undefined;
  const advice = detail?.advice ?? [];
  // Only troubles that are over, and errors other than the current one. The summary shows what is wrong now.
  const earlier = troublesOf(job).filter(({ kind, text, until }) => (kind === "error" ? text !== job.message : until));
  return (
    <>
      <Heading
        title={`Job ${job.jobId}`}
        actions={<BundleLink href={addressOf("/jobs/{id}/bundle", { id: workflow })} />}
      >
        <span className="flex flex-wrap items-center gap-x-3">
          <JobBadge job={job} /> <span className="whole empty:hidden">{job.name}</span> <UserLink alone of={job} />
        </span>
      </Heading>
      <Summary job={job} cause={detail?.cause} />
      {error && <Failure error={{ message: `What it waits on could not be read again: ${error.message}` }} />}
      {job.stuck && <StuckNotes workflow={workflow} />}
      <Notices texts={detail?.unread} />
      <JobFigures job={job} />
      <JobWay steps={job.steps} endedAt={null} />
      {job.computeNames && <JobComputes job={job} waitsOn={detail?.waitsOn} />}
      {!detail && !error && !ready && <Empty>Reading what it waits on…</Empty>}
      <div className={clsx("grid items-start gap-3", advice.length > 0 && "xl:grid-cols-[minmax(0,1fr)_26rem]")}>
        {advice.length > 0 && <WhatHelps advice={advice} />}
        <div className="grid min-w-0 gap-3 max-xl:contents">
          {detail && detail.causes.length > 0 && <Causes causes={detail.causes} />}
          <JobDetails job={job} />
        </div>
      </div>
      {earlier.length > 0 && <Troubles title="Earlier trouble" troubles={earlier} />}
    </>
  );
}

function UnseenEnd({ recorded, endedAfter, endedAt }: Ended) {
  if (!recorded) return <Notice tone="held">Warren knows this job only by the storage that it left.</Notice>;
  return (
    <Notice tone="held">
      It ended while Warren was not watching,{" "}
      {endedAfter ? (
        <>
          between <Time at={endedAfter} /> and
        </>
      ) : (
        "before"
      )}{" "}
      <Time at={endedAt} />. What happened to it then is unknown.
    </Notice>
  );
}

function EndedJob({ job }: { job: Ended }) {
  const troubles = troublesOf(job);
  return (
    <>
      <Heading title={`Job ${job.jobId}`}>
        <span className="flex flex-wrap items-center gap-x-3">
          <Badge tone="muted" Icon={Flag}>
            Ended {job.endSeen && <Time at={job.endedAt} />}
          </Badge>{" "}
          <span className="whole empty:hidden">{job.name}</span> {job.recorded && <UserLink alone ended of={job} />}
        </span>
      </Heading>
      {!job.endSeen && <UnseenEnd {...job} />}
      {troubles.length > 0 && <Troubles title="What went wrong" troubles={troubles} />}
      {troubles.length === 0 && job.endSeen && (
        <Notice tone="good">Warren saw no error, and no fault that hit it.</Notice>
      )}
      {job.advice.length > 0 && <WhatHelps advice={job.advice} />}
      {job.recorded && <JobFigures job={job} />}
      {job.recorded && <JobWay steps={job.steps} endedAt={job.endedAt} />}
      {job.computeNames && <JobComputes job={job} />}
      <JobDetails job={job} />
    </>
  );
}

type Props = { id: string; endedAt: string | undefined; first: Job | undefined };

/**
 * Refetches the job at each change, but without what it waits on (`causes`), since that needs a read of the cluster.
 */
export function JobScreen({ id, endedAt, first }: Props) {
  const fields = { id, endedAt, causes: "false" };
  const { data: job, error } = useQuery({
    queryKey: ["fetched", "jobs", "/jobs/{id}", fields],
    queryFn: () => read("/jobs/{id}", fields),
    placeholderData: first,
  });
  const title = error instanceof Refused && NO_ONE_JOB[error.failure.error.code];
  if (title) {
    return (
      <>
        <Heading title={title} />
        <Empty>
          {error.message} <Link href="/jobs">See all jobs.</Link>
        </Empty>
      </>
    );
  }
  return (
    <>
      <Failure error={error} />
      {!job && !error && <Empty>Loading…</Empty>}
      {job && (job.endedAt === null ? <CurrentJob job={job} /> : <EndedJob job={job} />)}
    </>
  );
}
