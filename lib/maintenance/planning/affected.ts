// The jobs, users and file systems that a plan affects. The dialog, the client and the notice for users all use this.
import { groupBy, unique } from "@/lib/common/collections";
import { userText } from "@/lib/model/jobs/job-words";
import type { Plan, PlannedJob, PlanStep } from "./plan";

/** `isLate` means that the job may run past the plan's due time. */
export type AffectedJob = PlannedJob & { rabbits: string[]; isLate: boolean };

export type Affected = {
  /** Late jobs first, then stuck ones, then by latest end. Null where a rabbit's jobs cannot be read. */
  jobs: AffectedJob[] | null;
  users: string[];
  /** The rabbits that have none of those jobs. */
  idle: string[];
  /** The persistent file systems on the rabbits. Unlike a job's storage, they are not freed by waiting. */
  fileSystems: string[];
};

/** A job whose end is unknown counts as lasting for ever. */
function lastsUntil({ end, endsAt }: PlannedJob): number {
  if (endsAt) return Date.parse(endsAt);
  return end === "over" ? 0 : Number.MAX_VALUE;
}

function subjectsOf(steps: PlanStep[], wanted: string): string[] {
  const found = steps.flatMap(({ findings }) => findings).filter(({ code }) => code === wanted);
  return unique(found.flatMap(({ subjects = [] }) => subjects));
}

/** Leaves out the jobs that end before the plan's start time. */
export function affectedBy({ rabbits, startsAt }: Pick<Plan, "rabbits" | "startsAt">): Affected {
  const acting = rabbits.filter(({ verdict }) => verdict === "go" || verdict === "wait");
  const start = startsAt ? Date.parse(startsAt) : 0;
  const jobsOnRabbits = acting.flatMap(({ name, jobs }) =>
    (jobs ?? []).flatMap((job) => (lastsUntil(job) >= start ? { name, job } : [])),
  );
  const late = new Set(subjectsOf(acting, "job-past-due"));
  const jobs = [...groupBy(jobsOnRabbits, ({ job }) => job.workflow).values()]
    .flatMap((same) => {
      const job = same[0]?.job;
      return job ? { ...job, rabbits: same.map(({ name }) => name), isLate: late.has(job.workflow) } : [];
    })
    .sort(
      (a, b) =>
        Number(b.isLate) - Number(a.isLate) || Number(b.stuck) - Number(a.stuck) || lastsUntil(b) - lastsUntil(a),
    );
  const busy = new Set(jobsOnRabbits.map(({ name }) => name));
  return {
    jobs: acting.some((step) => step.jobs === null) ? null : jobs,
    users: unique(jobs.map(userText)),
    idle: acting.flatMap(({ name }) => (busy.has(name) ? [] : name)),
    fileSystems: subjectsOf(acting, "persistent-storage"),
  };
}
