// The steps that a person names, and whether they may act on them.
import type { Caller } from "@/lib/maintenance/permissions/caller";
import { neededForAction, TO_OVERRIDE } from "@/lib/maintenance/permissions/needs";
import { READ_ONLY } from "@/lib/maintenance/permissions/permissions";
import type { Permission } from "@/lib/cluster/rights";
import { Refusal } from "@/lib/common/refusal";
import { listed } from "@/lib/common/words";
import type { Step } from "@/lib/maintenance/operations/operation";
import { requireSteps } from "@/lib/maintenance/operations/views";
import { expandHostlist } from "@/lib/model/hostlists/hostlist";
import type { Desk } from "./desk";
import type { Refused } from "./refusals";
import type { Services } from "@/lib/maintenance/engine/services";

type Act = Pick<Refused, "action" | "rabbit" | "operation">;

export const entryFor = ({ name, account }: Caller, act: Act) =>
  ({ source: "warren", actor: name, account, ...act }) as const;
export const actOn = (action: string, { rabbit, operation }: Step): Act => ({
  action,
  rabbit,
  operation: operation.id,
});

export async function authorize(
  { services, refusals }: Desk,
  caller: Caller,
  needs: Permission[],
  acts: Act[],
): Promise<void> {
  const { settings, permissions } = services;
  // A cancel writes nothing to a rabbit, and is how the planned work in a restored backup is stopped before it can run.
  const isReadOnly = settings.readOnly && acts.some(({ action }) => action !== "cancel");
  const message = isReadOnly ? READ_ONLY : await permissions.fresh(caller).lacks(needs);
  if (message === null) return;
  refusals.record(
    caller,
    acts.map((act) => ({ ...act, message })),
  );
  throw new Refusal(403, isReadOnly ? "read-only" : "forbidden", message);
}

export function chosenSteps(services: Services, id: string, targets?: string): Step[] {
  const steps = requireSteps(services.operations, id);
  if (targets === undefined) return steps;
  const names = new Set(expandHostlist(targets));
  const chosen = steps.filter(({ rabbit }) => names.delete(rabbit));
  if (names.size === 0) return chosen;
  throw new Refusal(400, "unknown-rabbit", `The operation has no step for ${listed([...names])}.`);
}

/** It must not turn on what the cache knows, which just after a start is nothing. */
export const neededFor = ({ cache, settings }: Services, steps: Step[]) =>
  steps.flatMap(({ rabbit: name, operation }) =>
    neededForAction(operation.request.action, cache.rabbit(name) ?? { name, pods: null }, settings),
  );

export const neededToMake = (services: Services, caller: Caller, steps: Step[]) => [
  ...neededFor(services, steps),
  ...(caller.subject && steps[0]?.operation.request.override ? [TO_OVERRIDE] : []),
];
