// Carries what Warren has learned of a job over from one update of the job board to the next.
import type { WorkflowObject } from "@/lib/model/objects/job-objects";
import type { JobFacts } from "@/lib/record/jobs/job-facts";
import { isPlaced, type Learned } from "./stuck";

type Earlier = { facts: JobFacts; learned: Learned };

/** The Workflow has not moved on between these two versions, so what was learned of one holds for the other. */
export const isAtSamePoint = (a: WorkflowObject, b: WorkflowObject) =>
  a.state === b.state && a.since === b.since && a.ready === b.ready && a.deletedAt === b.deletedAt;

/** The workload manager has just asked for another state, or has given a queued job its nodes. */
function wasNudged(before: JobFacts, facts: JobFacts): boolean {
  if (before === facts) return false;
  const { askedFor, state } = facts.workflow;
  const isNewlyAsked = askedFor !== undefined && askedFor !== before.workflow.askedFor;
  const isNewlyPlaced = state === "Proposal" && isPlaced(facts) && !isPlaced(before);
  return isNewlyAsked || isNewlyPlaced;
}

export function updateLearned(
  before: Earlier | undefined,
  facts: JobFacts,
  { now, inFlux, lacksController }: { now: number; inFlux: boolean | undefined; lacksController: boolean },
): Learned {
  const learned: Learned = before && isAtSamePoint(before.facts.workflow, facts.workflow) ? { ...before.learned } : {};
  if (before && wasNudged(before.facts, facts)) learned.nudgedAt = now;
  learned.inFlux = inFlux;
  learned.lacksController = lacksController;
  // While NNF's controller is down, a node that seems to hold the job up may only be waiting for the controller.
  if (lacksController) delete learned.holders;
  else if (before?.learned.lacksController) learned.controllerBackAt = now;
  return learned;
}
