// What the reporter has last said of Flux's jobs and computes. It may inform and caution, but must never permit a
// write.
import type * as z from "zod";
import { present, unique } from "@/lib/common/collections";
import { type JobName, jobNumber } from "@/lib/model/jobs/job-ids";
import type { inFluxSchema } from "./flux-schemas";

export type FluxJob = {
  userName: string | null;
  name: string | null;
  /** Null where the report does not say. */
  stage: "queued" | "running" | "ending" | null;
  /** These two are in milliseconds, and null for a job that has no nodes yet, or no time limit. */
  expiration: number | null;
  placedAt: number | null;
};

export type InFlux = z.infer<typeof inFluxSchema>;

/**
 * What a site's Flux does to a compute that has lost its link: drain it, give it the property `badrabbit`, or nothing.
 */
export const MARKINGS = ["drain", "badrabbit", "none"] as const;
export type Marking = (typeof MARKINGS)[number];

export type FluxView = {
  /** The active jobs, by their id in decimal. */
  jobs: ReadonlyMap<string, FluxJob>;
  /** The names of their users, by number. */
  users: ReadonlyMap<number, string>;
  /** `jobs` may lack other users' jobs, as under Flux's private mode. */
  partial: boolean;
  /** For how many milliseconds a job that has yet to start may run. Infinity for no limit, and null if unknown. */
  longestRun: number | null;
  /**
   * A fraction of a job's time limit. If the job takes longer than this from getting its nodes to starting, Flux
   * extends its limit by that delay.
   */
  toleratedDelay: number;
  computes: ReadonlyMap<string, InFlux>;
  /** The computes' `reasons` come from Flux's eventlog, so they include later drains, of which Flux shows no reason. */
  hasDrainLog: boolean;
  marksComputes: Marking | null;
};

export function fluxJobOf(flux: FluxView | null | undefined, { workflow, jobId }: JobName): FluxJob | undefined {
  // `bb<id>` is a Slurm job's Workflow. Its id is a small number, which could match an unrelated job in Flux.
  if (!flux || /^bb\d+$/.test(workflow)) return undefined;
  return flux.jobs.get(/^fluxjob-(\d+)$/.exec(workflow)?.[1] ?? String(jobNumber(jobId)));
}

export const inFlux = (flux: FluxView | null | undefined, compute: string): InFlux =>
  flux?.computes.get(compute) ?? { scheduler: null, draining: false, reason: null, reasons: null };

export const schedulerText = ({ scheduler, draining }: Pick<InFlux, "scheduler" | "draining">) =>
  draining ? "draining" : scheduler;

export const reasonsText = ({ reason, reasons }: Pick<InFlux, "reason" | "reasons">) =>
  unique(present([reason, ...(reasons?.map((one) => one || "no reason") ?? [])])).join("; ");
