// What a preview says of the other operations on a rabbit, where the request does not cancel them.
import { blocker, type Finding, info } from "@/lib/maintenance/actions/guards/findings";
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import type { Request } from "@/lib/maintenance/actions/situation";
import { named, replacedBy, workUnderWay } from "@/lib/maintenance/engine/cancelling/replacing";
import { hasOpenWork, type Step } from "@/lib/maintenance/operations/operation";
import type { OperationStore } from "@/lib/maintenance/operations/operation-store";
import { isOnlyPlanned } from "@/lib/maintenance/operations/step-progress";
import { utc } from "@/lib/maintenance/scheduling/timing";
import { isRoll } from "@/lib/model/actions/traits";

function findingFor({ action }: Request, step: Step): Finding {
  const { id } = step.operation;
  if (!isUnfinished(step)) {
    return blocker(
      "in-roll",
      `Work on it is still open. Report its end first: warren work ${id} RABBIT --outcome done`,
    );
  }
  if (isRoll(action) && step.roll) {
    const hasExec = step.operation.client && !step.operation.request.run;
    const advice = hasExec
      ? `To go on with that: warren roll --resume ${id} --exec COMMAND. Or cancel it first.`
      : "Go on with that, or cancel it first.";
    return blocker("in-roll", `It is part of the unfinished ${named(step)}, and would be worked on twice. ${advice}`);
  }
  if (isOnlyPlanned(step)) {
    const start = step.waiting?.on === "start" || step.waiting?.on === "window" ? step.waiting.expectedAt : null;
    const message = `The ${named(step)} is planned for it${start ? ` from ${utc(start)}` : ""}, and this does not cancel that.`;
    return info("planned", message, [id]);
  }
  const then = isRoll(action) ? "The roll waits for that to end, and takes the rabbit as it is left." : "That goes on.";
  return info("other-operation", `The ${named(step)} is under way on it. ${then}`);
}

/** `own` is the id of the operation itself, when one that is confirmed already is planned again for its approver. */
export function otherOperations(operations: OperationStore, request: Request, rabbit: string, own?: string): Finding[] {
  const replaced = replacedBy(operations, request, rabbit);
  // A step that has ended matters only to a new roll, and only while the end of its work has not been reported.
  const matters = (step: Step) => isUnfinished(step) || (isRoll(request.action) && hasOpenWork(step));
  const others = operations
    .activeOn(rabbit)
    .filter((step) => matters(step) && step.operation.id !== own && !replaced.includes(step));
  return [...others.map((step) => findingFor(request, step)), ...workUnderWay(operations, request, rabbit)];
}
