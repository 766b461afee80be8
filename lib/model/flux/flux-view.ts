// What Flux has last reported. It only informs: nothing that permits a write may go by it.
import { isoTime } from "@/lib/common/clock";
import { type JobName, jobNumber } from "@/lib/model/jobs/job-ids";
import type { Link } from "@/lib/model/objects/objects";

/** `endsAt` is in milliseconds, and null for a job that has not started or has no time limit. */
export type FluxJob = { userName: string | null; name: string | null; endsAt: number | null };
export type InFlux = { scheduler: "up" | "drained" | "down" | null; reason: string | null };

export type FluxView = {
  /** The active jobs, by their id in decimal. */
  jobs: ReadonlyMap<string, FluxJob>;
  /** It may lack other users' jobs, as under private mode. */
  partial: boolean;
  /** The longest time limit of any of the jobs, in milliseconds. */
  longestLimit: number | null;
  computes: ReadonlyMap<string, InFlux>;
  marksComputes: "drain" | "badrabbit" | null;
};

/** The reason that flux-coral2 gives. */
export const LOST_LINK = "rabbit lost PCIe connection";

export function fluxJobOf(flux: FluxView | null | undefined, { workflow, jobId }: JobName): FluxJob | undefined {
  // Slurm's ids are small numbers, which a job of Flux's could have too.
  if (!flux || /^bb\d+$/.test(workflow)) return undefined;
  return flux.jobs.get(/^fluxjob-(\d+)$/.exec(workflow)?.[1] ?? String(jobNumber(jobId)));
}

export function endOf(flux: FluxView | null | undefined, job: JobName): string | null {
  const endsAt = fluxJobOf(flux, job)?.endsAt;
  return endsAt ? isoTime(endsAt) : null;
}

/** When the last of the jobs reaches its limit. Null if there is none, or one's end is unknown. */
export function freeAtOf(flux: FluxView | null | undefined, jobs: JobName[] | null): string | null {
  const ends = jobs?.map((job) => endOf(flux, job)) ?? [];
  return ends.includes(null)
    ? null
    : (ends.toSorted((a, b) => Date.parse(a ?? "") - Date.parse(b ?? "")).at(-1) ?? null);
}

export const inFlux = (flux: FluxView | null | undefined, compute: string): InFlux =>
  flux?.computes.get(compute) ?? { scheduler: null, reason: null };

/** Those that are drained for a lost link which is back. One that is out for bad memory must stay out. */
export const computesToUndrain = (flux: FluxView | null | undefined, links: Link[]) =>
  links.flatMap(({ name, status }) => (status === "Ready" && inFlux(flux, name).reason === LOST_LINK ? name : []));
