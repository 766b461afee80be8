// A job as pages and scripts see it.
import type * as z from "zod";
import { present } from "@/lib/common/collections";
import { phaseOf } from "@/lib/model/jobs/job-words";
import { CONTROLLER_DOWN } from "@/lib/model/problems/remedies";
import { nameOrCount } from "./stuck/causes";
import type { JobFacts } from "./job-facts";
import { holdersOf, isHeldByController, type Learned, managerOf, type StuckKind } from "./stuck/stuck";
import type { jobViewSchema } from "./job-view-schemas";

export type JobView = z.infer<typeof jobViewSchema>;

function whyStuck({ workflow }: JobFacts, { copies, inFlux }: Learned, stuck: StuckKind): string {
  if (stuck === "error") return copies?.state === "failed" ? "A copy has failed." : "NNF reports an error.";
  if (stuck === "abandoned" && inFlux === false) return "It has ended in Flux, which has not moved its Workflow on.";
  if (stuck === "abandoned" && workflow.state === "PreRun" && !workflow.deletedAt)
    return "It has run for longer than any job may.";
  if (stuck === "abandoned")
    return `NNF is done, and ${managerOf(workflow) ?? "the workload manager"} has not moved it on.`;
  if (workflow.askedFor) return `It was asked to go to ${workflow.askedFor}, and DWS has not begun that.`;
  if (copies?.state === "silent")
    return copies.neverStarted ? "A copy has never started." : "A copy has stopped reporting.";
  if (copies?.state === "unreadable")
    return "It shows no progress, but Warren cannot read whether its copies are moving.";
  return "It has stopped making progress.";
}

/** Why a job counts as stuck, in words. `deeper` are sentences on why the nodes that hold it up do not answer. */
export function problemOf(facts: JobFacts, learned: Learned, stuck: StuckKind, deeper: string[]): string {
  const why = whyStuck(facts, learned, stuck);
  if (isHeldByController(facts, learned)) return stuck === "error" ? `${why} ${CONTROLLER_DOWN}` : CONTROLLER_DOWN;
  const { rabbits, computes, otherwise } = holdersOf(facts, learned);
  const names = present([
    computes.length > 0 && nameOrCount(computes, "compute"),
    rabbits.length > 0 && nameOrCount(rabbits, "rabbit"),
  ]);
  return present([why, names.length > 0 && `It is held up by ${names.join(" and ")}.`, ...deeper, otherwise]).join(" ");
}

export function toJobView(
  facts: JobFacts,
  stuck: StuckKind | null,
  beside: Pick<JobView, "userName" | "name" | "endsAt" | "warning" | "problem">,
): JobView {
  const { name, jobId, user, state, ready, since, error, waitsFor, deletedAt } = facts.workflow;
  return {
    workflow: name,
    jobId,
    user,
    ...beside,
    endedAt: null,
    state,
    ready,
    phase: deletedAt ? "Being deleted" : phaseOf(facts.workflow),
    since: deletedAt ?? since,
    rabbits: facts.hostlist,
    computes: facts.hosts.length,
    bytes: facts.bytes,
    stuck: stuck !== null,
    stuckKind: stuck,
    message: error ?? waitsFor ?? null,
  };
}
