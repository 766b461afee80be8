// A request cancels the unfinished ones that it contradicts: when it is confirmed or, if it is planned, when it begins.
import { present } from "@/lib/common/collections";
import { replaces, undoesDisable } from "@/lib/maintenance/actions/actions";
import { info, unseen, warning } from "@/lib/maintenance/actions/guards/findings";
import { type Request, will } from "@/lib/maintenance/actions/situation";
import { hasOpenWork, type Step } from "@/lib/maintenance/operations/operation";
import type { OperationStore } from "@/lib/maintenance/operations/operation-store";
import { mayHaveBegun } from "@/lib/maintenance/operations/step-progress";
import { requestName } from "@/lib/model/actions/names";
import { returnsToFlux } from "@/lib/model/actions/traits";
import type { Database } from "@/lib/store/database";

export const replacedBy = (operations: OperationStore, { action }: Request, rabbit: string) =>
  operations.underWayOn(rabbit).filter(({ operation }) => replaces(action, operation.request.action));

export const rivalsOf = (operations: OperationStore, step: Step) =>
  step.operation.request.planned && !mayHaveBegun(step)
    ? replacedBy(operations, step.operation.request, step.rabbit).filter(({ id }) => id !== step.id)
    : [];

/** Those steps were to give the rabbit back, so the reason on it is about an outage that was as good as over. */
export const renewsReason = (replaced: Step[]) =>
  replaced.some(
    ({ operation, renewsReason: inherited, made, task }) =>
      undoesDisable(operation.request.action) || (will(made, "disable") ? task?.part !== false : inherited),
  );

export const named = ({ operation: { request, reason } }: Step) =>
  `${requestName(request)}${reason ? ` ("${reason}")` : ""}`;

const LEFT_BY_ROLL =
  "The roll will not check it or put it back, and takes no other rabbit out in its place until it is back.";

export const replacing = (step: Step) =>
  warning(
    "replaces-operation",
    `This cancels the unfinished ${named(step)}, for this rabbit only.${step.roll ? ` ${LEFT_BY_ROLL}` : ""}`,
    [step.operation.id],
  );

/** A rabbit that goes back in the middle of a firmware update gets jobs that the power cycle then kills. */
export const workUnderWay = (operations: OperationStore, { action }: Request, rabbit: string) =>
  (returnsToFlux(action) ? operations.activeOn(rabbit).filter(hasOpenWork) : []).map(({ id, workStarted }) =>
    warning(
      "work-under-way",
      `Work on it is under way: ${workStarted?.run?.worker ?? workStarted?.by} started it, and has not reported its end.`,
      [String(id)],
    ),
  );

/** The preview has named the reasons of these steps, which may yet come to stand on the rabbit. */
export function reasonsShown(steps: Step[]) {
  const reasons = present(steps.map(({ operation }) => operation.reason));
  return reasons.length > 0 ? [info("clears-reason", "", reasons)] : [];
}

export function cancelFor(operations: OperationStore, request: Request, replaced: Step[]): void {
  const message = `A newer ${requestName(request)} replaced it.`;
  for (const { id } of replaced) operations.update(id, { state: "cancelled", message });
}

export function replaceRivals(database: Database, operations: OperationStore, step: Step): void {
  const seen = [...step.accepted, ...step.shown];
  const rivals = rivalsOf(operations, step).filter((rival) => unseen([replacing(rival)], seen).length === 0);
  database.transaction(() => {
    cancelFor(operations, step.operation.request, rivals);
    const shown = [...step.shown, ...reasonsShown(rivals)];
    operations.update(step.id, { shown, ...(renewsReason(rivals) && { renewsReason: true }) });
  });
}
