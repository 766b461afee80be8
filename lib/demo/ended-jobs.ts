// Invents a month of ended jobs for the demo, some of which went wrong, and the earlier states of its running jobs.
import type { ClusterCache } from "@/lib/cluster/cache";
import type { Clock } from "@/lib/common/clock";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { jobIdFor } from "@/lib/model/jobs/job-ids";
import { type EndedJob, type Hit, newStory, type Stay } from "@/lib/model/jobs/job-story";
import { JOB_STATES } from "@/lib/model/jobs/job-words";
import type { Problem } from "@/lib/model/problems/problem";
import type { History } from "@/lib/record/history/history";
import type { JobBoard } from "@/lib/record/jobs/job-board";
import type { Database } from "@/lib/store/database";
import { writeEndedJob } from "@/lib/store/ended-job-rows";
import type { JobStore } from "@/lib/store/job-store";
import type { ProblemStore } from "@/lib/store/problem-store";
import { fluxId, JOB_NAMES, USER_IDS } from "./fleet/jobs";

const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];
const MOST_A_DAY = 60;

type Needs = {
  cache: ClusterCache;
  database: Database;
  history: History;
  problems: ProblemStore;
  jobs: JobBoard;
  jobStore: JobStore;
  clock: Clock;
};

type Rabbit = { name: string; computes: { name: string }[] };

/**
 * A pseudo-random whole number in a range. It depends only on the arguments, so the month is the same at each start.
 */
const vary = (serial: number, least: number, most: number) =>
  least + Math.floor(((Math.abs(Math.sin(serial * 12.9898 + most)) * 43_758.5453) % 1) * (most - least + 1));

/** How long the job with this serial number stays in each of `JOB_STATES`. */
const timesOf = (serial: number) => [
  vary(serial, 20 * SECOND, 90 * MINUTE),
  vary(serial, 8 * SECOND, 40 * SECOND),
  vary(serial, 30 * SECOND, 14 * MINUTE),
  vary(serial, 12 * MINUTE, 9 * HOUR),
  vary(serial, 4 * SECOND, 25 * SECOND),
  vary(serial, MINUTE, 25 * MINUTE),
  vary(serial, 6 * SECOND, 30 * SECOND),
];

/** The index of a state in such a list. A job runs during PreRun. */
const INDEX = { PreRun: 3, PostRun: 4, DataOut: 5, Teardown: 6 };

/** The job's stay in each state, such that the last ends at `end`. A state whose time is 0 is left out. */
function staysUntil(end: number, times: number[]): Stay[] {
  let since = end - times.reduce((sum, time) => sum + time, 0);
  return times.flatMap((time, at) => {
    const state = JOB_STATES[at] ?? "";
    const stay = { state, since, readyAt: since + (state === "PreRun" ? 9 * SECOND : time) };
    since += time;
    return time > 0 ? stay : [];
  });
}

export function pastJob(serial: number, rabbits: Rabbit[], endedAt: number, times = timesOf(serial)): EndedJob {
  const stays = staysUntil(endedAt, times);
  const name = `fluxjob-${fluxId(new Date(stays[0]?.since ?? endedAt), serial)}`;
  const user = USER_IDS[vary(serial, 0, USER_IDS.length - 1)] ?? 0;
  const computes = rabbits.flatMap((rabbit) => rabbit.computes.map((compute) => compute.name));
  const tebibytes = vary(serial, 1, 12);
  return {
    ...newStory({ name, jobId: jobIdFor(name), user }),
    userName: `user${user}`,
    name: JOB_NAMES[user % JOB_NAMES.length] ?? null,
    rabbits: rabbits.map((rabbit) => rabbit.name),
    computeNames: compressHostlist(computes),
    computes: computes.length,
    bytes: rabbits.length * tebibytes * 2 ** 40,
    directives: [`#DW jobdw name=scratch type=xfs capacity=${tebibytes}TiB`],
    stays,
    endedAt,
    endedAfter: null,
  };
}

const startOf = ({ stays }: EndedJob, state: string) => stays.find((stay) => stay.state === state)?.since ?? 0;

const withError = (job: EndedJob, state: string, text: string): EndedJob => ({
  ...job,
  lastError: { text, state, at: startOf(job, state) + SECOND },
});

function stuckIn(job: EndedJob, state: string, text: string): Hit {
  const until = job.stays.find(({ since }) => since > startOf(job, state))?.since ?? job.endedAt;
  const since = startOf(job, state) + 30 * MINUTE;
  return { problem: 0, code: "job-stuck", rabbit: null, text, stuckIn: state, since, until };
}

/** A job that no rabbit's fault hits. A few still go wrong: a bad directive, a full quota or a hung unmount. */
function ordinaryJob(serial: number, rabbits: Rabbit[], endedAt: number): EndedJob {
  if (serial % 41 === 5) {
    const refused = pastJob(serial, [], endedAt, [3 * SECOND, 0, 0, 0, 0, 0, SECOND]);
    return withError(refused, "Proposal", 'DW Directive 0: unable to find storage profile: "fast" not found');
  }
  if (serial % 29 === 2) {
    const quota = "DW Directive 1: data movement operation failed during 'DataOut', message: Disk quota exceeded";
    return withError(pastJob(serial, rabbits, endedAt), "DataOut", quota);
  }
  if (serial % 53 !== 9) return pastJob(serial, rabbits, endedAt);
  const times = timesOf(serial).with(INDEX.PostRun, vary(serial, 40 * MINUTE, 2 * HOUR));
  const job = pastJob(serial, rabbits, endedAt, times);
  const why = `It has stopped making progress. It is held up by ${rabbits[0]?.computes[3]?.name ?? "a compute"}.`;
  return { ...job, hits: [stuckIn(job, "PostRun", why)] };
}

/** A job that was running when this problem began. After a crash it waits to unmount until the rabbit is back. */
function victimOf(serial: number, rabbit: Rabbit, { number, code, text, since, closed }: Problem): EndedJob {
  const [began, mended] = [Date.parse(since), Date.parse(closed?.time ?? since)];
  const hit = { problem: number, code, rabbit: rabbit.name, text, since: began, until: null };
  if (code !== "offline") {
    const times = timesOf(serial).with(INDEX.PreRun, 3 * HOUR);
    return { ...pastJob(serial, [rabbit], began + 40 * MINUTE, times), hits: [hit] };
  }
  const times = timesOf(serial)
    .with(INDEX.PostRun, mended - began - MINUTE)
    .with(INDEX.DataOut, 0);
  const job = pastJob(serial, [rabbit], mended + (times[INDEX.Teardown] ?? 0), times);
  const why = `It has stopped making progress. It is held up by ${rabbit.name}. ${rabbit.name} is offline.`;
  return { ...job, hits: [{ ...hit, until: mended }, stuckIn(job, "PostRun", why)] };
}

function monthOfJobs({ cache, clock, jobs, problems }: Needs): EndedJob[] {
  const now = clock.now();
  const fleet = cache.rabbits();
  const faults = problems
    .closedIn({ since: now - 30 * DAY, until: now }, { limit: 1000 })
    .filter(({ code }) => code === "offline" || code === "failed-drive");
  const meetsFault = (job: EndedJob) =>
    faults.some(
      ({ rabbit, since, closed }) =>
        job.rabbits.includes(rabbit ?? "") &&
        Date.parse(since) < job.endedAt &&
        Date.parse(closed?.time ?? since) > startOf(job, "Setup"),
    );
  const aDay = Math.min(MOST_A_DAY, fleet.length);
  // A rabbit that has a problem now gets no jobs in the last week, since it may have been out then.
  const inService = fleet.filter(({ name }) => problems.ofRabbit(name).length === 0);
  const ordinary = Array.from({ length: 30 * aDay }, (_, serial) => {
    const age = ((serial + vary(serial, 10, 99) / 100) * DAY) / aDay;
    const choice = age < 7 * DAY && inService.length > 0 ? inService : fleet;
    const first = vary(serial, 0, choice.length - 1);
    return ordinaryJob(serial, choice.slice(first, first + 2 ** vary(serial, 0, 2)), Math.round(now - age));
  });
  const victims = faults.flatMap((fault, at) => {
    const rabbit = cache.rabbit(fault.rabbit ?? "");
    return rabbit ? victimOf(ordinary.length + at, rabbit, fault) : [];
  });
  const leftStorageBehind = jobs.leftovers().flatMap(({ name, rabbit, bytes }) => {
    const times = timesOf(1).with(INDEX.Teardown, 2 * HOUR);
    const job = pastJob(1, [cache.rabbit(rabbit) ?? []].flat(), now - 3 * DAY, times);
    const why = `It has stopped making progress. It is held up by ${rabbit}.`;
    return { ...job, workflow: name, jobId: jobIdFor(name), bytes, hits: [stuckIn(job, "Teardown", why)] };
  });
  return [...ordinary.filter((job) => !meetsFault(job)), ...victims, ...leftStorageBehind];
}

/** Warren has seen each running job only in its present state. This adds the states that came before. */
function giveEarlierSteps({ jobStore }: Needs): void {
  for (const [serial, [key, story]] of [...jobStore.live].entries()) {
    const last = story.stays.at(-1);
    if (!last) continue;
    const { afterGap: _afterGap, ...seen } = last;
    const earlier = staysUntil(last.since, timesOf(serial).slice(0, JOB_STATES.indexOf(last.state)));
    jobStore.put(key, { ...story, stays: [...earlier, seen] });
  }
}

/** Runs just after demo-history.ts has written its past, because the faults in that past hit some of these jobs. */
export function giveDemoEndedJobs(needs: Needs): void {
  const { history, database } = needs;
  const giveSoon = () =>
    setImmediate(() => {
      const jobs = monthOfJobs(needs);
      database.transaction(() => jobs.forEach((job) => writeEndedJob(database, job)));
      giveEarlierSteps(needs);
    });
  if (history.begins === null) history.once("begun", giveSoon);
  else giveSoon();
}
