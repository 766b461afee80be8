// A request cancels the unfinished ones that it contradicts: when it is confirmed or, if it is planned, when it begins.
import { present } from "@/lib/common/collections";
import { replaces } from "@/lib/actions/actions";
import { info, unseen, warning } from "@/lib/actions/findings";
import type { Request } from "@/lib/actions/situation";
import type { Step } from "@/lib/operations/operation";
import { mayHaveBegun } from "@/lib/operations/step-progress";
import type { Services } from "./services";

export const replacedBy = ({ operations }: Services, { action }: Request, rabbit: string) =>
  operations.underWayOn(rabbit).filter(({ operation }) => replaces(action, operation.request.action));

export const rivalsOf = (services: Services, step: Step) =>
  step.operation.request.planned && !mayHaveBegun(step)
    ? replacedBy(services, step.operation.request, step.rabbit).filter(({ id }) => id !== step.id)
    : [];

export const renewsReason = (replaced: Step[]) =>
  replaced.some(
    ({ operation, renewsReason: inherited, made }) =>
      ["enable", "restore"].includes(operation.request.action) ||
      (operation.request.action === "roll" && made.some(({ kind }) => kind === "disable")) ||
      (inherited && !made.some(({ kind }) => kind === "disable")),
  );

export const named = ({ operation: { request, reason } }: Step) =>
  `${request.action} by ${request.actor}${reason ? ` ("${reason}")` : ""}`;

export const replacing = (step: Step) =>
  warning("replaces-operation", `This cancels the unfinished ${named(step)}.`, [step.operation.id]);

/** The preview has named the reasons of these steps, which may yet come to stand on the rabbit. */
export function reasonsShown(steps: Step[], own: string | null = null) {
  const reasons = present([...steps.map(({ operation }) => operation.reason), own]);
  return reasons.length > 0 ? [info("clears-reason", "", reasons)] : [];
}

export function cancelFor({ operations }: Services, { action, actor }: Request, replaced: Step[]): void {
  const message = `A newer ${action} by ${actor} replaced it.`;
  for (const { id } of replaced) operations.update(id, { state: "cancelled", message });
}

export function replaceRivals(services: Services, step: Step): void {
  const seen = [...step.accepted, ...(step.shown ?? [])];
  const rivals = rivalsOf(services, step).filter((rival) => unseen([replacing(rival)], seen).length === 0);
  services.database.transaction(() => {
    cancelFor(services, step.operation.request, rivals);
    const shown = [...(step.shown ?? []), ...reasonsShown(rivals)];
    services.operations.update(step.id, { shown, ...(renewsReason(rivals) && { renewsReason: true }) });
  });
}
