// When jobs end, by their time limits in Flux. The unmount and the copy out come after that.
import type * as z from "zod";
import { isoTime } from "@/lib/common/clock";
import { present } from "@/lib/common/collections";
import type { JobName } from "@/lib/model/jobs/job-ids";
import { hasRun } from "@/lib/model/jobs/job-words";
import type { WorkflowObject } from "@/lib/model/objects/job-objects";
import { type FluxJob, fluxJobOf, type FluxView } from "./flux-view";
import type { endKindSchema } from "./flux-schemas";

export type TimedJob = JobName & Pick<WorkflowObject, "state" | "ready" | "readySince">;
/** `stuck` has the names of Workflows. */
export type EndSources = { flux?: FluxView | null; stuck?: ReadonlySet<string> };

type TimedEnd = "known" | "starting";
/** `at` is in milliseconds. Of a job that is "starting", it is only the earliest that its limit can be. */
export type End = { is: TimedEnd; at: number } | { is: Exclude<z.infer<typeof endKindSchema>, TimedEnd> };

/**
 * A job's true time limit. Flux extends the limit of a job that was slow to start, but does not update `expiration`.
 */
function withLateStart({ placedAt }: FluxJob, expiration: number, startedAt: number, toleratedDelay: number): number {
  if (placedAt === null) return expiration;
  const delay = startedAt - placedAt;
  return delay > toleratedDelay * (expiration - placedAt) ? expiration + delay : expiration;
}

export function endOf({ flux, stuck }: EndSources, job: TimedJob): End {
  const known = fluxJobOf(flux, job);
  if (stuck?.has(job.workflow)) return { is: "stuck" };
  if (hasRun(job) || known?.stage === "ending") return { is: "over" };
  if (!flux || !known) return { is: "unreported" };
  if (known.expiration === null) return { is: known.stage === "running" ? "unlimited" : "unreported" };
  // Flux starts a job once its storage is mounted.
  if (job.state !== "PreRun" || !job.ready) return { is: "starting", at: known.expiration };
  const startedAt = Date.parse(job.readySince ?? "");
  return { is: "known", at: withLateStart(known, known.expiration, startedAt, flux.toleratedDelay) };
}

export function endsAtOf(flux: FluxView | null | undefined, job: TimedJob): string | null {
  const end = endOf({ flux }, job);
  return end.is === "known" ? isoTime(end.at) : null;
}

/** The latest of the ends, in milliseconds. Null if any is unknown, and -Infinity if no job has any time left. */
export function lastOf(ends: End[]): number | null {
  if (ends.some(({ is }) => is !== "known" && is !== "over")) return null;
  return present(ends.map((end) => end.is === "known" && end.at)).reduce((a, b) => Math.max(a, b), -Infinity);
}

/** When the last of the jobs reaches its limit. Null if none runs, or one's end is unknown. */
export function freeAtOf(sources: EndSources | undefined, jobs: TimedJob[] | null): string | null {
  const last = lastOf(jobs?.map((job) => endOf(sources ?? {}, job)) ?? []);
  return last === null || last === -Infinity ? null : isoTime(last);
}
