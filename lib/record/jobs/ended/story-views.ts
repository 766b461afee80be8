// What is recorded of a job (its states, errors and problems), as pages and scripts see it.
import { isoTime } from "@/lib/common/clock";
import { groupBy } from "@/lib/common/collections";
import { compareNames, compressHostlist } from "@/lib/model/hostlists/hostlist";
import { isRun, stepsOf, timeIn } from "@/lib/model/jobs/job-steps";
import type { EndedJob, JobEnd, JobStory } from "@/lib/model/jobs/job-story";
import type { Leftover } from "@/lib/model/jobs/jobs";
import type { ObjectIndex } from "@/lib/model/objects/object-index";
import { leftoverRemedy } from "@/lib/model/problems/checks/job-checks";
import { advice } from "@/lib/record/jobs/advice/advice";
import type { JobDetail } from "@/lib/record/jobs/job-detail";
import type { JobView } from "@/lib/record/jobs/job-view";
import { totalOf } from "@/lib/record/jobs/leftovers";

const timeOrNull = (time: number | null | undefined) => (typeof time === "number" ? isoTime(time) : null);

/** What a job's own page has beyond its row, whether or not it has ended. */
export function pastOf(story: JobStory, end: JobEnd | null) {
  const { computeNames, lastError, hits } = story;
  return {
    computeNames,
    steps: stepsOf(story, end),
    lastError: lastError && { text: lastError.text, state: lastError.state, time: isoTime(lastError.at) },
    problems: hits.map(({ code, rabbit, text, stuckIn = null, since, until }) => ({
      code,
      rabbit,
      text,
      stuckIn,
      since: isoTime(since),
      until: timeOrNull(until),
    })),
  };
}

const MOST_DRAWN = { computes: 128, rabbits: 16 };

/** The job's computes, grouped by their rabbit (null if unknown). Empty for a job that is too large to draw. */
export function nodesOf(index: ObjectIndex, hosts: string[]) {
  if (hosts.length > MOST_DRAWN.computes) return [];
  const rabbitOf = (host: string) => index.tables.storages.get(host)?.key ?? index.rabbitOf(host) ?? null;
  const rows = [...groupBy(hosts.toSorted(compareNames), rabbitOf)].map(([rabbit, computes]) => ({ rabbit, computes }));
  return rows.length > MOST_DRAWN.rabbits ? [] : rows;
}

/** Zero only for a job that never ran, and null if it is unknown. */
function ranSecondsIn(steps: ReturnType<typeof stepsOf>): number | null {
  const run = steps.find(isRun);
  if (!run) return null;
  if (run.status === "skipped") return 0;
  const ranFor = timeIn(run);
  return ranFor === null ? null : Math.max(1, Math.round(ranFor / 1000));
}

/** An ended job's row. It has every field of a current job's row, so that one script can read both. */
export function toEndedView(job: EndedJob, userName: string | null, leftovers: Leftover[]) {
  const { workflow, jobId, user, name, stays } = job;
  const [first, last] = [stays[0], stays.at(-1)];
  const { steps, lastError, problems } = pastOf(job, job);

  // A zero becomes null if Warren missed one of the job's states, in which it may have had storage and computes.
  const unlessMissed = (most: number | null) =>
    most === 0 && steps.some(({ status }) => status === "unseen") ? null : most;
  const asIfLive: Omit<JobView, "computes" | "bytes" | "endedAt"> = {
    workflow,
    jobId,
    user,
    userName: userName ?? job.userName,
    name,
    endsAt: null,
    warning: null,
    state: last?.state ?? "Unknown",
    ready: last?.readyAt !== undefined,
    phase: "Ended",
    since: isoTime(last?.since ?? job.endedAt),
    rabbits: compressHostlist(job.rabbits),
    stuck: false,
    stuckKind: null,
    problem: null,
    message: lastError?.text ?? null,
  };
  return {
    ...asIfLive,
    computes: unlessMissed(job.computes),
    bytes: unlessMissed(job.bytes),
    recorded: last !== undefined,
    submittedAt: timeOrNull(first?.state === "Proposal" ? first.since : null),
    endedAt: isoTime(job.endedAt),
    endSeen: job.endedAfter === null,
    endedAfter: timeOrNull(job.endedAfter || null),
    ranSeconds: ranSecondsIn(steps),
    lastError,
    problems,
    leftover: leftovers.length > 0 ? totalOf(leftovers) : null,
  };
}

export type EndedJobView = ReturnType<typeof toEndedView>;

export function toEndedDetail(job: EndedJob, userName: string | null, leftovers: Leftover[]) {
  const { words, command } = leftoverRemedy(leftovers);
  const asIfLive: Omit<JobDetail, keyof JobView> = {
    waitsOn: [],
    causes: [],
    cause: null,
    advice: leftovers.length > 0 ? [advice("nothing", words, command)] : [],
    unread: [],
    directives: job.directives,
    fileSystems: job.fileSystems,
  };
  return {
    ...toEndedView(job, userName, leftovers),
    ...pastOf(job, job),
    ...asIfLive,
    rabbitCount: job.rabbits.length,
  };
}
