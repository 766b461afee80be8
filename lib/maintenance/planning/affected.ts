// Whose jobs a plan comes up against. The dialog, the client and the notice for users all go by this.
import { groupBy, unique } from "@/lib/common/collections";
import { userText } from "@/lib/model/jobs/job-words";
import type { Plan, PlannedJob, PlanStep } from "./plan";

export type AffectedJob = PlannedJob & { rabbits: string[]; isLate: boolean };

export type Affected = {
  /** Those that hold it up longest come first. Null where a rabbit's jobs cannot be read. */
  jobs: AffectedJob[] | null;
  users: string[];
  /** The rabbits that have none of those jobs. */
  idle: string[];
  /** The persistent ones, which no waiting frees. */
  fileSystems: string[];
};

const lastsUntil = ({ end, endsAt }: PlannedJob) =>
  endsAt ? Date.parse(endsAt) : end === "over" ? 0 : Number.MAX_VALUE;

const subjectsOf = (steps: PlanStep[], wanted: string) =>
  unique(
    steps.flatMap(({ findings }) => findings.flatMap(({ code, subjects }) => (code === wanted && subjects) || [])),
  );

/** A job that ends before the start time is not touched. */
export function affectedBy({ rabbits, startsAt }: Pick<Plan, "rabbits" | "startsAt">): Affected {
  const acting = rabbits.filter(({ verdict }) => verdict === "go" || verdict === "wait");
  const start = startsAt ? Date.parse(startsAt) : 0;
  const held = acting.flatMap(({ name, jobs }) =>
    (jobs ?? []).flatMap((job) => (lastsUntil(job) >= start ? { name, job } : [])),
  );
  const late = new Set(subjectsOf(acting, "job-past-due"));
  const jobs = [...groupBy(held, ({ job }) => job.workflow).values()]
    .flatMap((same) =>
      same
        .slice(0, 1)
        .map(({ job }) => ({ ...job, rabbits: same.map(({ name }) => name), isLate: late.has(job.workflow) })),
    )
    .sort(
      (a, b) =>
        Number(b.isLate) - Number(a.isLate) || Number(b.stuck) - Number(a.stuck) || lastsUntil(b) - lastsUntil(a),
    );
  const busy = new Set(held.map(({ name }) => name));
  return {
    jobs: acting.some((step) => step.jobs === null) ? null : jobs,
    users: unique(jobs.map(userText)),
    idle: acting.flatMap(({ name }) => (busy.has(name) ? [] : name)),
    fileSystems: subjectsOf(acting, "persistent-storage"),
  };
}
