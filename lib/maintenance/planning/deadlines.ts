// Estimates from the jobs' time limits in Flux: when a plan's rabbits will be free of jobs, and how late the plan may
// start if they are to be free by its due time.
import type * as z from "zod";
import { type Finding, info, routine, warning } from "@/lib/maintenance/actions/guards/findings";
import type { Situation } from "@/lib/maintenance/actions/situation";
import { isoTime } from "@/lib/common/clock";
import { groupBy, present } from "@/lib/common/collections";
import { duration, listed, plural } from "@/lib/common/words";
import { type End, endOf, lastOf } from "@/lib/model/flux/job-ends";
import { userInWords } from "@/lib/model/jobs/job-words";
import { type Job, type SiteInsight, toActiveJob } from "@/lib/model/jobs/jobs";
import type { RabbitWith } from "@/lib/model/rabbits/rabbit";
import { utc } from "@/lib/maintenance/scheduling/timing";
import type { freeSchema, outlookSchema } from "./plan-schemas";

export type Outlook = z.infer<typeof outlookSchema>;

export type Free = z.infer<typeof freeSchema>;

/** A job with what is known of its end. `name` is as in "f2 of alice". */
type Ending = { job: Job; end: End; name: string };

const NO_REPORT = "Flux is not reporting (warren watch-flux)";
const MOST_NAMED = 3;

/**
 * Why a job's end is unknown. Where only one cause is given it is the first, so the causes that will not pass by
 * themselves come first.
 */
const WHY_UNKNOWN: Partial<Record<End["is"], [one: string, many: string]>> = {
  unlimited: ["has no time limit", "have no time limit"],
  stuck: ["is stuck", "are stuck"],
  starting: ["has not started yet", "have not started yet"],
  unreported: ["has no end in Flux's report", "have no end in Flux's report"],
};

export const byTheLimits = (freeAt: string) =>
  `By their time limits the jobs end by ${utc(Date.parse(freeAt))}, and copying out comes after that.`;

/** A job that is on several rabbits is listed once. */
const endingsOf = (siteInsight: SiteInsight | undefined, jobs: Job[]): Ending[] =>
  [...new Map(jobs.map((job) => [job.workflow, job])).values()].map((job) => ({
    job,
    end: endOf(siteInsight ?? {}, job),
    name: `${job.jobId} of ${userInWords(toActiveJob(job, siteInsight))}`,
  }));

/** "f2 of alice has no time limit; f3 of bob may run until …" */
const inWords = (endings: Ending[], most = MOST_NAMED) =>
  [...groupBy(endings, ({ end }) => end.is)]
    .map(([is, same]) => {
      const names = same.map(({ name, end }) => (end.is === "known" ? `${name} (until ${utc(end.at)})` : name));
      const words = WHY_UNKNOWN[is]?.[Number(same.length > 1)] ?? "may run past the due time";
      return `${listed(names, most)} ${words}`;
    })
    .join("; ");

const mayOutlast = ({ end }: Ending, due: number) =>
  end.is === "unlimited" || end.is === "stuck" || ("at" in end && end.at > due);

/**
 * Warns of the rabbit's jobs that may still run at the request's due time. It is only for requests that take the rabbit
 * out and let its jobs finish.
 */
export function jobsPastDue({ rabbit, request: { dueBy }, siteInsight }: Situation): Finding | false {
  if (!dueBy) return false;
  const late = endingsOf(siteInsight, rabbit.jobs ?? []).filter((one) => mayOutlast(one, Date.parse(dueBy)));
  if (late.length === 0) return false;
  const workflows = late.map(({ job }) => job.workflow);
  const areTimed = late.every(({ end }) => end.is === "known");
  const noun = late.length > 1 ? "Jobs" : "Job";
  const lead = areTimed ? noun : "It may not be free in time:";
  return warning("job-past-due", `${lead} ${inWords(late, Infinity)}.`, workflows);
}

function whenFree(siteInsight: SiteInsight, endings: Ending[], now: number): Pick<Outlook, "freeAt" | "freeNote"> {
  const last = lastOf(endings.map(({ end }) => end));
  if (last === null) {
    // With no report from Flux, saying so once is better than naming every job that it has not reported.
    const isWorthNaming = ({ end }: Ending) => Boolean(siteInsight.flux) || end.is !== "unreported";
    const unknowns = endings.filter((one) => WHY_UNKNOWN[one.end.is] && isWorthNaming(one));
    const causes = present([!siteInsight.flux && NO_REPORT, inWords(unknowns)]);
    return { freeAt: null, freeNote: `When the jobs end is unknown: ${causes.join("; ")}.` };
  }
  if (last > -Infinity) return { freeAt: isoTime(last), freeNote: byTheLimits(isoTime(last)) };
  const freeNote =
    endings.length > 0 ? "The jobs have ended, and are still giving up their storage." : "No job is left.";
  return { freeAt: isoTime(now), freeNote };
}

const unsure = (why: string) => ({
  startBy: null,
  startNote: `The due time cannot be guaranteed, whenever this starts: ${why}.`,
});

/** The latest start is the due time less the longest time for which Flux lets a new job run. */
function whenToStart({ flux }: SiteInsight, endings: Ending[], due: number, now: number) {
  if (!flux) return { startBy: null, startNote: `The latest start is unknown: ${NO_REPORT}.` };
  const { longestRun } = flux;
  const hasTime = longestRun !== null && due - longestRun > now;
  // A job that is still starting can run for its whole limit from about now. So it ends in time only if a new job
  // would.
  const isUncertain = ({ end }: Ending) => end.is === "unreported" || (end.is === "starting" && !hasTime);
  const risks = endings.filter((one) => mayOutlast(one, due) || isUncertain(one));
  if (risks.length > 0) return unsure(inWords(risks));
  if (longestRun === null || longestRun === Infinity) {
    const why = longestRun ? "Flux's policy sets no time limit" : "Flux's report does not give its policy";
    return { startBy: null, startNote: `${why}, so any job that lands before the start may run past the due time.` };
  }
  const when = hasTime ? `by ${utc(due - longestRun)}` : "now";
  return {
    startBy: isoTime(Math.max(now, due - longestRun)),
    startNote: `Flux lets a job run for ${duration(longestRun)}, so this must start ${when}. A long set-up or copy comes on top.`,
  };
}

/**
 * The outlook as findings. They are the same for every rabbit of a plan, so that a preview shows each only once.
 * `startsAt` is given for a plan that starts later. `isWarned` says that the plan already warns of a job that may run
 * past the due time.
 */
export function findingsOnTimes(
  outlook: Outlook,
  rabbits: RabbitWith<"jobs">[],
  { startsAt, isWarned }: { startsAt?: number | null; isWarned: boolean },
): Finding[] {
  const { freeNote, startBy, startNote } = outlook;
  const isLate = startBy !== null && (startsAt ?? 0) > Date.parse(startBy);
  const needsAttention = isLate || (startBy === null && !isWarned);
  const toFinding = needsAttention ? info : routine;
  return present([
    rabbits.some(({ jobs }) => jobs?.length) && routine("free-at", freeNote),
    startNote && toFinding("start-by", isLate ? `${startNote} As planned it starts too late for that.` : startNote),
  ]);
}

/**
 * When today's jobs on the rabbits end, and the latest start that still meets `dueBy`. `inTurns` says that the rabbits
 * do not all go out at the start. The later ones then go on taking jobs, so no start is sure to be in time.
 */
export function outlookOf(
  siteInsight: SiteInsight,
  rabbits: RabbitWith<"jobs">[],
  { dueBy, inTurns = false }: { dueBy?: string; inTurns?: boolean },
  now: number,
): Outlook {
  if (rabbits.some(({ jobs }) => jobs === null)) {
    const start = dueBy ? unsure("the jobs cannot be read") : { startBy: null, startNote: null };
    return { freeAt: null, freeNote: "When the jobs end is unknown: they cannot be read.", ...start };
  }
  const endings = endingsOf(
    siteInsight,
    rabbits.flatMap(({ jobs }) => jobs ?? []),
  );
  const free = whenFree(siteInsight, endings, now);
  if (!dueBy) return { ...free, startBy: null, startNote: null };
  if (inTurns) return { ...free, ...unsure("the rabbits go out in turns, and take jobs until theirs comes") };
  return { ...free, ...whenToStart(siteInsight, endings, Date.parse(dueBy), now) };
}

const unknown = (why: string): Free => ({ is: "unknown", why });

/** The first cause in `WHY_UNKNOWN` that any of the jobs has, as in "2 jobs have no time limit". */
function whyEndIsUnknown(endings: Ending[]): string {
  const byCause = Object.keys(WHY_UNKNOWN).map((is) => endings.filter(({ end }) => end.is === is));
  const same = byCause.find(({ length }) => length > 0) ?? [];
  const words = same[0] && WHY_UNKNOWN[same[0].end.is]?.[Number(same.length > 1)];
  return `${plural(same.length, "job")} ${words}`;
}

/**
 * When the rabbits will be free if they go out at `start`. Unlike `outlookOf`, this counts the jobs that may land until
 * then, each of which may run for as long as Flux allows.
 */
export function freeAfter(siteInsight: SiteInsight, rabbits: RabbitWith<"jobs">[], start: number, now: number): Free {
  if (rabbits.some(({ jobs }) => jobs === null)) return unknown("The jobs cannot be read");
  const endings = endingsOf(
    siteInsight,
    rabbits.flatMap(({ jobs }) => jobs ?? []),
  );
  if (endings.length === 0 && start <= now) return { is: "now" };
  if (!siteInsight.flux) return unknown("Flux is not reporting");
  const { longestRun } = siteInsight.flux;
  const startsLater = start > now;
  // A job that is still starting can run for its whole limit from about now. With a later start, the allowance for new
  // jobs below covers it.
  const counted = endings.filter(({ end }) => !(startsLater && end.is === "starting"));
  const last = lastOf(counted.map(({ end }) => end));
  if (last === null) return unknown(whyEndIsUnknown(counted));
  if (!startsLater) return last > now ? { is: "by", at: isoTime(last) } : unknown("Ended jobs still hold storage");
  if (longestRun === null || longestRun === Infinity) return unknown("Jobs of any length may land before the start");
  return { is: "by", at: isoTime(Math.max(last, start + longestRun)), isForNewJobs: start + longestRun > last };
}
