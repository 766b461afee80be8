// Finds the jobs that have ended: those in the record, and those that are known only from storage they left behind.
import type { ClusterCache } from "@/lib/cluster/cache";
import type { Clock } from "@/lib/common/clock";
import { groupBy, present, unique } from "@/lib/common/collections";
import { isRefusal } from "@/lib/common/refusal";
import { expandHostlist } from "@/lib/model/hostlists/hostlist";
import { jobIdFor, namesJob } from "@/lib/model/jobs/job-ids";
import { type EndedJob, MOST_COUNTED, newStory } from "@/lib/model/jobs/job-story";
import { idOf } from "@/lib/model/problems/problem";
import { rabbitsNamed } from "@/lib/model/objects/rabbits-named";
import type { Database } from "@/lib/store/database";
import * as rows from "@/lib/store/ended-job-rows";
import type { JobStore } from "@/lib/store/job-store";
import type { ProblemStore } from "@/lib/store/problem-store";
import type { JobBoard } from "@/lib/record/jobs/job-board";
import { nodesOf, toEndedDetail, toEndedView } from "./story-views";

export type EndedJobNeeds = {
  cache: ClusterCache;
  jobs: JobBoard;
  jobStore: JobStore;
  problems: Pick<ProblemStore, "get">;
  database: Database;
  clock: Clock;
  settings: { keepJobs: number };
};

export type EndedSearch = Pick<rows.EndedFilter, "id" | "hadTrouble" | "since" | "until"> & {
  user?: string;
  rabbit?: string;
  limit: number;
  before?: rows.EndedJobCursor;
};

const MOST_NAMESAKES = 100;

/**
 * Saves the jobs that have just ended, so that a search finds them. While the record is failing this is left to
 * `JobRecorder`'s retries, because each try can block every request.
 */
function saveEndedJobs({ jobStore, database }: EndedJobNeeds): void {
  try {
    if (jobStore.unsaved.length > 0 && database.fault === null) jobStore.save();
  } catch (error) {
    if (!isRefusal(error)) throw error;
  }
}

const keptSince = ({ clock, settings }: EndedJobNeeds) => clock.now() - settings.keepJobs;

const leftoversOf = ({ jobs }: EndedJobNeeds) =>
  groupBy(
    jobs.leftovers().filter(({ kind }) => kind === "workflow"),
    ({ name }) => name,
  );

/** The recorded jobs with this id, the latest first. */
function recordedAs(needs: EndedJobNeeds, id: string): EndedJob[] {
  const saved = rows.readEndedJobs(needs.database, { id, since: keptSince(needs) }, MOST_NAMESAKES);
  return [...needs.jobStore.unsaved.filter(namesJob(id)).reverse(), ...saved.map(({ job }) => job)];
}

/**
 * Jobs that have left storage behind but are not in the record: they ended before Warren recorded jobs, or longer ago
 * than `--keep-jobs`.
 */
function knownOnlyByLeftovers(needs: EndedJobNeeds): EndedJob[] {
  return [...leftoversOf(needs)].flatMap(([name, left]) => {
    const rabbits = unique(left.map(({ rabbit }) => rabbit));
    // Require the "leftover-storage" problem. A new job's storage can appear before its Workflow does, and the problem
    // is raised only once that is ruled out.
    const problems = present(rabbits.map((rabbit) => needs.problems.get(idOf(rabbit, "leftover-storage"))));
    const found = problems.flatMap(({ parts, since, raisedAt }) =>
      parts.includes(name) ? Date.parse(parts.length === 1 ? since : raisedAt) : [],
    );
    if (found.length === 0 || recordedAs(needs, name).some(({ workflow }) => workflow === name)) return [];
    const story = newStory({ name, jobId: jobIdFor(name), user: null });
    return { ...story, rabbits, endedAt: Math.min(...found), endedAfter: 0 };
  });
}

export const endedJobsCalled = (needs: EndedJobNeeds, id: string) => [
  ...recordedAs(needs, id),
  ...knownOnlyByLeftovers(needs).filter(namesJob(id)),
];

/** A compute's name is free text in the cluster, and one that is no host name makes no hostlist. */
function hostsOf({ computeNames }: EndedJob): string[] {
  try {
    return expandHostlist(computeNames);
  } catch {
    return [];
  }
}

export const detailOfEnded = (needs: EndedJobNeeds, job: EndedJob) => ({
  ...toEndedDetail(job, needs.jobs.userName(job.user), leftoversOf(needs).get(job.workflow) ?? []),
  nodes: nodesOf(needs.cache.index, hostsOf(job)),
  cutOff: [],
});

function rabbitsIn({ cache, database }: EndedJobNeeds, hostlist: string): string[] {
  const names = expandHostlist(hostlist);
  const onRecord = new Set(rows.rabbitsOfEndedJobs(database, names));
  const others = names.filter((name) => !onRecord.has(name));
  return unique([...onRecord, ...rabbitsNamed(cache.index, others.join())]);
}

function usersCalled({ jobs, database }: EndedJobNeeds, user: string): number[] {
  if (/^\d+$/.test(user)) return [Number(user)];
  return unique(present([...jobs.usersCalled(user), rows.userOfEndedJobs(database, user)]));
}

const latestFirst = ([endA, jobA]: rows.EndedJobCursor, [endB, jobB]: rows.EndedJobCursor) =>
  endB - endA || jobB - jobA;

export function searchEndedJobs(needs: EndedJobNeeds, { user, rabbit, limit, before, ...search }: EndedSearch) {
  const { database, jobs } = needs;
  saveEndedJobs(needs);
  const { id, hadTrouble, since = -Infinity, until = Infinity } = search;
  const rabbits = rabbit === undefined ? undefined : rabbitsIn(needs, rabbit);
  const users = user === undefined ? undefined : usersCalled(needs, user);
  const filter = { ...search, users, rabbits, since: Math.max(since, keptSince(needs)) };
  // A job that is known only by its leftovers has no known user, and counts as having had trouble.
  const mayMatchUnrecorded = users === undefined && hadTrouble !== false;
  const unrecorded = knownOnlyByLeftovers(needs).filter((job) => {
    const hasId = id === undefined || namesJob(id)(job);
    const hasRabbit = rabbits === undefined || job.rabbits.some((name) => rabbits.includes(name));
    const endedInPeriod = job.endedAt >= since && job.endedAt <= until;
    return mayMatchUnrecorded && hasId && hasRabbit && endedInPeriod;
  });
  const found = [
    ...rows.readEndedJobs(database, filter, limit + 1, before),
    ...unrecorded
      .map((job, at) => ({ job, place: [job.endedAt, -at] satisfies rows.EndedJobCursor }))
      .filter(({ place }) => !before || latestFirst(before, place) < 0),
  ].sort((a, b) => latestFirst(a.place, b.place));
  const page = found.slice(0, limit);
  const leftovers = leftoversOf(needs);
  return {
    jobs: page.map(({ job }) => toEndedView(job, jobs.userName(job.user), leftovers.get(job.workflow) ?? [])),
    total: rows.countAllEndedJobs(database) + knownOnlyByLeftovers(needs).length,
    matching: Math.min(MOST_COUNTED, unrecorded.length + rows.countEndedJobs(database, filter, MOST_COUNTED)),
    next: found.length > limit ? page.at(-1)?.place : undefined,
  };
}
