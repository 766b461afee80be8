// Shared by all that a person can do to an operation, such as cancel or answer: finding the steps that they name, and
// the fields of the audit entry.
import type { OperationStore } from "@/lib/maintenance/operations/operation-store";
import type { Caller } from "@/lib/maintenance/permissions/caller";
import { Refusal } from "@/lib/common/refusal";
import { listed } from "@/lib/common/words";
import type { Step } from "@/lib/maintenance/operations/operation";
import { requireSteps } from "@/lib/maintenance/operations/views";
import { expandHostlist } from "@/lib/model/hostlists/hostlist";
import type { RefusedRequest } from "./refusals";

export type Intervention = Pick<RefusedRequest, "action" | "rabbit" | "operation">;

export const entryFor = ({ name, account }: Caller, act: Intervention) =>
  ({ source: "warren", actor: name, account, ...act }) as const;
export const actOn = (action: string, { rabbit, operation }: Step): Intervention => ({
  action,
  rabbit,
  operation: operation.id,
});

/** The operation's steps for the hostlist `targets`, or all of them. It refuses a name that has no step. */
export function chosenSteps(operations: OperationStore, id: string, targets?: string): Step[] {
  const steps = requireSteps(operations, id);
  if (targets === undefined) return steps;
  const names = new Set(expandHostlist(targets));
  const chosen = steps.filter(({ rabbit }) => names.delete(rabbit));
  if (names.size === 0) return chosen;
  throw new Refusal(400, "unknown-rabbit", `The operation has no step for ${listed([...names])}.`);
}
