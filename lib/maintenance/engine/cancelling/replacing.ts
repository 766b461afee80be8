// A new request cancels the unfinished steps that it contradicts, as a restore cancels a waiting drain. An ordinary
// request does so when it is confirmed. A planned one does so only when its step begins.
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

/** The steps under way on the rabbit that this request would cancel. */
export const replacedBy = (operations: OperationStore, { action }: Request, rabbit: string) =>
  operations.underWayOn(rabbit).filter(({ operation }) => replaces(action, operation.request.action));

/** For a planned step that has not begun: the steps that it must cancel first. Any other step has none. */
export const rivalsOf = (operations: OperationStore, step: Step) =>
  step.operation.request.planned && !mayHaveBegun(step)
    ? replacedBy(operations, step.operation.request, step.rabbit).filter(({ id }) => id !== step.id)
    : [];

/**
 * Whether a request that cancels these steps must write its own reason, although the rabbit is disabled already. That
 * is so if one of them:
 * - was putting the rabbit back, so that the reason on it is about an outage that was as good as over;
 * - was a roll, and wrote the disable itself;
 * - had this same duty, and has not written its disable yet.
 */
export const renewsReason = (replaced: Step[]) =>
  replaced.some(({ operation, renewsReason: inherited, made, task }) => {
    if (undoesDisable(operation.request.action)) return true;
    const isOfRoll = task?.part !== false;
    return will(made, "disable") ? isOfRoll : inherited;
  });

/** The step's request and its reason, for use in a sentence. */
export const named = ({ operation: { request, reason } }: Step) =>
  `${requestName(request)}${reason ? ` ("${reason}")` : ""}`;

const LEFT_BY_ROLL =
  "The roll will not check it or put it back, and takes no other rabbit out in its place until it is back.";

/** The warning that a request will cancel this step. */
export const replacing = (step: Step) =>
  warning(
    "replaces-operation",
    `This cancels the unfinished ${named(step)}, for this rabbit only.${step.roll ? ` ${LEFT_BY_ROLL}` : ""}`,
    [step.operation.id],
  );

/**
 * Warnings for a request that gives the rabbit back to Flux while a roll's work on it is still running. In the middle
 * of a firmware update, for example, it would get jobs that the power cycle then kills.
 */
export const workUnderWay = (operations: OperationStore, { action }: Request, rabbit: string) =>
  (returnsToFlux(action) ? operations.activeOn(rabbit).filter(hasOpenWork) : []).map(({ id, workStarted }) =>
    warning(
      "work-under-way",
      `Work on it is under way: ${workStarted?.run?.worker ?? workStarted?.by} started it, and has not reported its end.`,
      [String(id)],
    ),
  );

/**
 * A finding that marks these steps' reasons as seen. The preview has named them, and the steps may still write them to
 * the rabbit. Without this, the new step would stop to ask before it clears such a reason.
 */
export function reasonsShown(steps: Step[]) {
  const reasons = present(steps.map(({ operation }) => operation.reason));
  return reasons.length > 0 ? [info("clears-reason", "", reasons)] : [];
}

export function cancelFor(operations: OperationStore, request: Request, replaced: Step[]): void {
  const message = `A newer ${requestName(request)} replaced it.`;
  for (const { id } of replaced) operations.update(id, { state: "cancelled", message });
}

/** Cancels the steps that a planned step contradicts, but only those that a person was warned of. */
export function replaceRivals(database: Database, operations: OperationStore, step: Step): void {
  const seen = [...step.accepted, ...step.shown];
  const rivals = rivalsOf(operations, step).filter((rival) => unseen([replacing(rival)], seen).length === 0);
  database.transaction(() => {
    cancelFor(operations, step.operation.request, rivals);
    const shown = [...step.shown, ...reasonsShown(rivals)];
    operations.update(step.id, { shown, ...(renewsReason(rivals) && { renewsReason: true }) });
  });
}
