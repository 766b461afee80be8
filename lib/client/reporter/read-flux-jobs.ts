// Reads Flux's active jobs, and packs what Warren uses of them into as few bytes as possible.
import * as z from "zod";
import type { FluxReport } from "@/lib/record/jobs/flux/flux-report";
import { packIds } from "@/lib/model/flux/id-list";
import { tidyText } from "@/lib/model/outages/tidy-text";
import { flux, parsed } from "./run-flux";

/**
 * Jobs beyond these limits are sent only as ids. That keeps a report of some 100,000 jobs under the 1 MiB that nginx
 * allows by default.
 */
const MOST_IN_FULL = 3000;
const MOST_QUEUED_IN_FULL = 500;
const LONGEST_NAME = 40;

const jobList = z.object({
  jobs: z.array(
    z.object({
      id: z.string().regex(/^\d{1,20}$/),
      state: z.string().optional(),
      userid: z.number().optional(),
      username: z.string().optional(),
      name: z.string().optional(),
      t_run: z.number().optional(),
      expiration: z.number().optional(),
      duration: z.number().optional(),
      annotations: z.object({ user: z.object({ rabbit_workflow: z.unknown().optional() }).optional() }).optional(),
    }),
  ),
});
type Job = z.infer<typeof jobList>["jobs"][number];

/**
 * Quotes the job ids before parsing. An id can exceed 2^53, which JSON.parse would round, and only flux-core 0.83 and
 * later also give it as text.
 */
const withIdsAsText = (json: string) => json.replaceAll(/("id":\s*)(\d+)(?=\s*[,}])/g, '$1"$2"');

function stageOf({ state }: Job) {
  if (state === "RUN") return "running";
  return state === "CLEANUP" ? "ending" : "queued";
}

const short = (text = "") => tidyText(text, LONGEST_NAME) || null;
const rounded = (seconds: number | undefined) => (seconds ? Math.round(seconds * 1000) / 1000 : null);

/**
 * Puts the jobs that are known to use rabbits first: flux-coral2 annotates a job with `rabbit_workflow` once it has
 * made its Workflow. The others are still reported, as a job can have a Workflow before it has the annotation.
 */
const markedFirst = (jobs: Job[]) =>
  jobs.toSorted(
    (a, b) => Number(!a.annotations?.user?.rabbit_workflow) - Number(!b.annotations?.user?.rabbit_workflow),
  );

export function compact(jobs: Job[]): Pick<FluxReport, "jobs" | "otherJobs" | "users" | "longestLimit"> {
  const queued = markedFirst(jobs.filter((job) => stageOf(job) === "queued"));
  const placed = markedFirst(jobs.filter((job) => stageOf(job) !== "queued"));
  const inFull = new Set([...placed, ...queued.slice(0, MOST_QUEUED_IN_FULL)].slice(0, MOST_IN_FULL));
  const others = jobs.filter((job) => !inFull.has(job));
  const users = new Map(others.map(({ userid, username }) => [userid, username]));
  return {
    longestLimit: queued.reduce((most, { duration = 0 }) => Math.max(most, duration), 0) || null,
    jobs: [...inFull].map((job) => [
      job.id,
      short(job.username),
      short(job.name),
      rounded(job.expiration),
      stageOf(job),
      rounded(job.t_run),
    ]),
    otherJobs: packIds(others.map(({ id }) => BigInt(id))) || undefined,
    users: [...users].flatMap(([user, name]) =>
      user === undefined || !name ? [] : [[user, tidyText(name, LONGEST_NAME)]],
    ),
  };
}

/** Without --count=0, Flux lists only 1,000 jobs. */
export const readJobs = async () =>
  compact(parsed("jobs", jobList, withIdsAsText(await flux("jobs", "-A", "--json", "--count=0"))).jobs);
