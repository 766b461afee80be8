"use client";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { ReplyOf } from "@/lib/api/endpoints";
import { bytes } from "@/lib/common/words";
import type { JobView } from "@/lib/jobs/job-view";
import { beyond } from "@/lib/model/jobs/job-words";
import { addressOf, read, Refused } from "../live/api";
import { Remedy } from "../rabbit/remedy";
import { BundleLink } from "../ui/bundle-link";
import { Link } from "../ui/link";
import { Failure, Notice } from "../ui/notice";
import { Heading } from "../ui/heading";
import { Hostlist } from "../ui/hostlist";
import { Empty, Panel } from "../ui/panel";
import { Time } from "../ui/time";
import { Causes, WhatHelps } from "./job-cause";
import { Ends, JobState, UserLink } from "./job-cells";
import { Notices } from "./jobs-frame";
import { useJobs } from "./use-jobs";

type Detail = ReplyOf<"job">;

/** The objects behind a cause are not watched, so the page asks again for as long as it is in view. */
const READ_AGAIN_EVERY = 10_000;

function Summary({ job, detail }: { job: JobView; detail: Detail | undefined }) {
  const waits = job.stuck || !job.ready;
  const sentence =
    detail?.cause ?? job.problem ?? (waits ? "NNF is working on it." : !job.warning && "Nothing holds it up.");
  return (
    <Notice tone={job.stuck ? "bad" : job.warning ? "warn" : waits ? "held" : "good"}>
      <p className="text-base font-medium">
        {sentence} {beyond(sentence, job.warning)}
      </p>
      {job.message && <p>NNF says: {job.message}</p>}
    </Notice>
  );
}

function Facts({ job, detail, storageKnown }: { job: JobView; detail: Detail | undefined; storageKnown: boolean }) {
  const facts: Record<string, ReactNode> = {
    User: <UserLink of={job} />,
    Name: job.name,
    Ends: job.endsAt && (
      <>
        <Ends at={job.endsAt} /> at the latest. Copying out comes after that.
      </>
    ),
    Workflow: <code className="text-xs">{job.workflow}</code>,
    Since: <Time at={job.since} />,
    Rabbits: storageKnown ? job.rabbits ? <Hostlist link of={job.rabbits} longest={400} /> : "None yet" : "Unknown",
    Computes: storageKnown && job.computes > 0 && job.computes.toLocaleString("en-US"),
    Storage: storageKnown && job.bytes > 0 && bytes(job.bytes),
    Uses: detail?.fileSystems[0] && <Link href="/storage">{detail.fileSystems.join(", ")}</Link>,
    Directives: detail?.directives[0] && (
      <code className="block text-xs leading-5 whitespace-pre-wrap">{detail.directives.join("\n")}</code>
    ),
  };
  return (
    <Panel title="Details">
      <dl className="panel grid grid-cols-[5.5rem_minmax(0,1fr)] gap-y-1.5 px-3 py-2">
        {Object.entries(facts).map(
          ([name, value]) =>
            value && (
              <div key={name} className="contents">
                <dt className="text-muted">{name}</dt>
                <dd>{value}</dd>
              </div>
            ),
        )}
      </dl>
    </Panel>
  );
}

export function JobScreen({ id, first }: { id: string; first: ReplyOf<"jobs"> | undefined }) {
  const listed = useJobs({ id }, first).data;
  const job = listed?.jobs.find(({ workflow }) => workflow === id.toLowerCase()) ?? listed?.jobs[0];
  const { data, error } = useQuery({
    queryKey: ["job", id, job?.state, job?.ready, job?.problem, job?.warning],
    queryFn: () => read("/jobs/{id}", { id }),
    placeholderData: keepPreviousData,
    refetchInterval: READ_AGAIN_EVERY,
    staleTime: 0,
  });
  if (error instanceof Refused && ["unknown-job", "ambiguous-job"].includes(error.failure.error.code)) {
    return (
      <Heading
        title={
          error.failure.leftover
            ? "Left storage behind"
            : error.failure.error.code === "unknown-job"
              ? "No such job"
              : "Several jobs"
        }
      >
        <Remedy text={error.message} command={error.failure.command} /> <Link href="/jobs">See all jobs.</Link>
      </Heading>
    );
  }
  if (!listed || !job) return error ? <Failure error={error} /> : <Empty>Loading…</Empty>;
  // The causes of a state that it has left are no longer true.
  const detail = data?.state === job.state && data.ready === job.ready ? data : undefined;
  return (
    <>
      <div className="flex min-h-8 flex-wrap items-center gap-x-3">
        <h1 className="text-xl font-semibold tracking-tight">Job {job.jobId}</h1>
        <JobState job={{ ...job, warning: null }} />
        <span className="text-muted">
          for <Time at={job.since} as="age" />
        </span>
        <BundleLink href={addressOf("/jobs/{id}/bundle", { id: job.workflow })} />
      </div>
      <Summary job={job} detail={detail} />
      {error && <Failure error={{ message: `What it waits on could not be read again: ${error.message}` }} />}
      <Notices texts={detail?.unread} />
      <div className="grid items-start gap-x-6 gap-y-4 lg:grid-cols-[minmax(0,1fr)_24rem]">
        <div className="min-w-0 space-y-4 empty:hidden">
          {!detail && !error && !job.ready && <Empty>Reading what it waits on…</Empty>}
          {detail && detail.causes.length > 0 && <Causes causes={detail.causes} />}
          {detail && detail.advice.length > 0 && <WhatHelps advice={detail.advice} />}
        </div>
        <Facts job={job} detail={detail} storageKnown={listed.storageKnown} />
      </div>
    </>
  );
}
