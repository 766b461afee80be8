// What `warren watch-flux` sends. It is compact, as a large site has tens of thousands of jobs in its queue.
import * as z from "zod";
import { Refusal } from "@/lib/common/refusal";
import { type FluxJob, type FluxView, type InFlux, MARKINGS } from "@/lib/model/flux/flux-view";
import { ID_LIST, unpackIds } from "@/lib/model/flux/id-list";
import { expandHostlist } from "@/lib/model/hostlists/hostlist";
import { tidyText } from "@/lib/model/outages/tidy-text";

const MOST_FLUX_JOBS = 100_000;
export const MOST_REPORT_BYTES = 10 * 1024 * 1024;
const MOST_COMPUTES = 100_000;
const MOST_REASONS = 100;
/** A Flux job id is below 2^64, which has this many digits in base 58. */
const LONGEST_ID = 11;
/** The year 5138. Flux takes any time limit, and a date cannot hold every number. */
const LATEST_SECOND = 1e11;
/** Flux's default for exec.max-start-delay-percent. */
const FLUXS_TOLERATED_PERCENT = 25;

/** An array whose length is checked before its items are, so that a huge one is refused cheaply. */
const atMost = <Item extends z.ZodType>(most: number, item: Item) =>
  z
    .array(z.unknown())
    .max(most, `can have ${most.toLocaleString("en-US")} at most`)
    .pipe(z.array(item));
const words = z.string().max(500).nullable();
const seconds = z.number().min(0).nullable();

export const fluxReport = z.object({
  took: z.number().min(0).describe("The milliseconds since the read of Flux began"),
  partial: z.boolean().describe("Other users' jobs may be missing"),
  marksComputes: z.enum(MARKINGS).nullable(),
  longestLimit: seconds.describe("The longest time limit of any job in the queue, in seconds"),
  policyLimit: seconds.optional().describe("The longest that Flux's policy allows, in seconds, or 0 for no limit"),
  maxStartDelayPercent: z.number().min(0).optional().describe("Flux's exec.max-start-delay-percent"),
  jobs: atMost(
    MOST_FLUX_JOBS,
    z.tuple([
      z.string().regex(/^\d{1,20}$/),
      words,
      words,
      seconds,
      z.enum(["queued", "running", "ending"]).optional(),
      seconds.optional(),
    ]),
  ).describe(
    "Active jobs, each as its decimal id, user's name, name, expiration, stage, and the time at which it got its nodes. Times are in seconds since 1970",
  ),
  otherJobs: z
    .string()
    .regex(ID_LIST)
    .optional()
    .describe(
      "The ids of the rest: in order, each as its difference from the one before, in base 58, with spaces between",
    ),
  users: atMost(MOST_FLUX_JOBS, z.tuple([z.number(), z.string().max(500)]))
    .optional()
    .describe("The number and name of each user of those"),
  nodes: atMost(
    MOST_COMPUTES,
    z.object({
      hostlist: z.string(),
      state: z.enum(["up", "drained", "draining", "down"]).nullable(),
      reason: words,
      reasons: atMost(MOST_REASONS, z.string().max(500))
        .nullable()
        .optional()
        .describe("Of every drain since the last undrain. Null if unknown, and left out if reason is the only one"),
    }),
  ),
});
export type FluxReport = z.infer<typeof fluxReport>;

const tooMany = (field: string) => new Refusal(400, "bad-request", `${field}: can name 100,000 at most.`);

export function computesIn({ nodes }: Pick<FluxReport, "nodes">): FluxView["computes"] {
  const computes = new Map<string, InFlux>();
  let count = 0;
  for (const { hostlist, state, reason, reasons = [reason ?? ""] } of nodes) {
    const isDrained = state === "drained" || state === "draining";
    const known = {
      scheduler: isDrained ? ("drained" as const) : state,
      draining: state === "draining",
      reason: tidyText(reason ?? "") || null,
      reasons: isDrained ? (reasons?.map((one) => tidyText(one)) ?? null) : [],
    };
    const names = expandHostlist(hostlist);
    count += names.length;
    if (count > MOST_COMPUTES) throw tooMany("nodes");
    for (const name of names) computes.set(name, known);
  }
  return computes;
}

const milliseconds = (given: number | null) => (given && given < LATEST_SECOND ? Math.round(given * 1000) : null);

const ONLY_LISTED: FluxJob = { userName: null, name: null, stage: null, expiration: null, placedAt: null };

export function jobsIn({ jobs, otherJobs = "" }: FluxReport): FluxView["jobs"] {
  const steps = otherJobs.split(" ", MOST_FLUX_JOBS + 1).filter(Boolean);
  if (jobs.length + steps.length > MOST_FLUX_JOBS) throw tooMany("jobs and otherJobs");
  if (steps.some(({ length }) => length > LONGEST_ID))
    throw new Refusal(400, "bad-request", "otherJobs: holds an id that is too long.");
  const found = new Map<string, FluxJob>();
  for (const id of unpackIds(steps)) found.set(id, ONLY_LISTED);
  for (const [id, user, name, expiration, stage = null, placedAt = null] of jobs) {
    const names = { userName: user && tidyText(user), name: name && tidyText(name) };
    found.set(id, { ...names, stage, expiration: milliseconds(expiration), placedAt: milliseconds(placedAt) });
  }
  return found;
}

/**
 * The longest that any job may run. Flux's owner can give a job more time than the policy allows, so the jobs count
 * too.
 */
const longestRunBy = ({ policyLimit = null, longestLimit }: FluxReport) =>
  policyLimit === null ? null : Math.max(milliseconds(policyLimit) ?? Infinity, milliseconds(longestLimit) ?? 0);

export const viewOf = (report: FluxReport, { jobs, computes }: Pick<FluxView, "jobs" | "computes">): FluxView => ({
  jobs,
  users: new Map(report.users?.map(([user, name]) => [user, tidyText(name)])),
  partial: report.partial,
  longestRun: longestRunBy(report),
  toleratedDelay: (report.maxStartDelayPercent ?? FLUXS_TOLERATED_PERCENT) / 100,
  computes,
  hasDrainLog: report.nodes.some(({ reasons }) => reasons),
  marksComputes: report.marksComputes,
});
