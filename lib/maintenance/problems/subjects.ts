// Gathers what the checks of operations and of computes go by.
import { isDueBack } from "@/lib/maintenance/computes/due-back";
import type { Services } from "@/lib/maintenance/engine/services";
import { awaitsApproval, hasOpenWork, type Step } from "@/lib/maintenance/operations/operation";
import { rabbitsHoldingUp } from "@/lib/maintenance/operations/places";
import { isReturning, phaseOf } from "@/lib/maintenance/operations/step-progress";
import { dueOf } from "@/lib/maintenance/operations/views";
import { requestName } from "@/lib/model/actions/names";
import type { WarrenFacts } from "@/lib/model/problems/facts";
import { troubleIn } from "@/lib/record/jobs/flux/compute-management";
import { ownedBy, type Subject, type Subjects } from "@/lib/record/problems/subjects";

function ofOperation(services: Services, steps: Step[]): Subject<"operation">[] {
  if (!steps[0]) return [];
  const { operation } = steps[0];
  const { id, request, paused, client } = operation;
  const due = dueOf(services, steps);
  // A command that has begun needs no client to go on, and the silence of its own is a problem of its rabbit.
  const needsClient = steps.some(
    (step) => step.waiting?.on === "client" || (phaseOf(step) === "at-work" && !step.workStarted?.run),
  );
  const isComingBack = (rabbit: string) => services.operations.underWayOn(rabbit).some(isReturning);
  const leftOut = rabbitsHoldingUp(steps);
  const facts = {
    id,
    stopped: paused?.by === null ? paused : null,
    lacksClient: client === "gone" && needsClient && services.workers.visitsTo(operation).length === 0,
    run: request.run,
    heldUpBy: leftOut.some(isComingBack) || steps.some(hasOpenWork) ? [] : leftOut,
    late: due?.late.length ? { state: due.state, rabbits: due.late.map(({ name }) => name) } : null,
    awaitsApproval: awaitsApproval(operation),
  };
  return [{ owner: ownedBy(id, `The ${requestName(request)}`, `/operations/${id}`), facts }];
}

export const operationsToLookAt = (services: Services): Subjects<"operation"> =>
  services.operations.underWayIds().flatMap((id) => ofOperation(services, services.operations.stepsOf(id)));

export function computesOf(services: Services): WarrenFacts["computes"] {
  const { now } = services.computeManagement;
  const drains = troubleIn(now) ? services.computeDrains.all() : [];
  return {
    ...now,
    waiting: drains.flatMap((drain) => (drain.state === "asked" || isDueBack(services, drain) ? drain.rabbit : [])),
  };
}
