import { fluxJobOf } from "@/lib/model/flux/flux-view";
import type { JobFacts } from "@/lib/record/jobs/job-facts";
import { managerOf } from "@/lib/record/jobs/stuck/stuck";
import type { FluxReports } from "./flux-reports";

/**
 * Whether Flux still has the job, or undefined if its report cannot tell. False can get the job called abandoned, so it
 * must be certain. `firstSeenAt` is when Warren first saw the Workflow, on the monotonic clock.
 */
export function isInFlux(flux: FluxReports, { workflow, hosts }: JobFacts, firstSeenAt: number): boolean | undefined {
  const { view, readAt } = flux;
  if (!view || managerOf(workflow) !== "Flux") return undefined;
  if (fluxJobOf(view, { workflow: workflow.name, jobId: workflow.jobId })) return true;
  // A job is in Flux before its Workflow is made, so only a report that was read after that is sure to list it.
  const isNewerThanReport = firstSeenAt > readAt;
  // A Flux that has none of the job's computes cannot have run it.
  const isOfAnotherFlux = hosts.length > 0 && !hosts.some((name) => view.computes.has(name));
  return view.partial || isNewerThanReport || isOfAnotherFlux ? undefined : false;
}
