// Gathers the facts for the checks that are about an operation or about the reporter, and not about one rabbit.
import { type DueBackNeeds, isDueBack } from "@/lib/maintenance/computes/due-back";
import { awaitsApproval, hasOpenWork, type Step } from "@/lib/maintenance/operations/operation";
import { rabbitsHoldingUp } from "@/lib/maintenance/operations/places";
import { isReturning, phaseOf } from "@/lib/maintenance/operations/step-progress";
import { dueOf, type ViewNeeds } from "@/lib/maintenance/operations/views";
import { requestName } from "@/lib/model/actions/names";
import type { WarrenFacts } from "@/lib/model/problems/facts";
import { type ComputeManagement, troubleIn } from "@/lib/record/jobs/flux/compute-management";
import { ownedBy, type ProblemSubject, type ProblemSubjects } from "@/lib/record/problems/subjects";
import type { ComputeDrainStore } from "@/lib/store/compute-drain-store";

export type ComputeNeeds = DueBackNeeds & { computeDrains: ComputeDrainStore; computeManagement: ComputeManagement };

function ofOperation(needs: ViewNeeds, steps: Step[]): ProblemSubject<"operation">[] {
  if (!steps[0]) return [];
  const { operation } = steps[0];
  const { id, request, paused, client } = operation;
  const due = dueOf(needs, steps);
  // The "client" is the worker or script that does a roll's work. A command that has begun does not need it any more.
  // If that command's worker goes silent, that is reported as a problem of the rabbit instead.
  const needsClient = steps.some(
    (step) => step.waiting?.on === "client" || (phaseOf(step) === "at-work" && !step.workStarted?.run),
  );
  const isComingBack = (rabbit: string) => needs.operations.underWayOn(rabbit).some(isReturning);
  const leftOut = rabbitsHoldingUp(steps);
  const facts = {
    id,
    stopped: paused?.by === null ? paused : null,
    lacksClient: client === "gone" && needsClient && needs.workers.visitsTo(operation).length === 0,
    run: request.run,
    heldUpBy: leftOut.some(isComingBack) || steps.some(hasOpenWork) ? [] : leftOut,
    late: due?.late.length ? { state: due.state, rabbits: due.late.map(({ name }) => name) } : null,
    awaitsApproval: awaitsApproval(operation),
  };
  return [{ owner: ownedBy(id, `The ${requestName(request)}`, `/operations/${id}`), facts }];
}

export const operationsToLookAt = (needs: ViewNeeds): ProblemSubjects<"operation"> =>
  needs.operations.underWayIds().flatMap((id) => ofOperation(needs, needs.operations.stepsOf(id)));

/** The reporter's state and, if it is in trouble, the rabbits whose computes wait for it to drain or undrain them. */
export function computesOf(needs: ComputeNeeds): WarrenFacts["computes"] {
  const { now } = needs.computeManagement;
  const drains = troubleIn(now) ? needs.computeDrains.all() : [];
  return {
    ...now,
    waiting: drains.flatMap((drain) => (drain.state === "asked" || isDueBack(needs, drain) ? drain.rabbit : [])),
  };
}
