// Which action buttons a rabbit gets. This goes by the rabbit's row, which has fewer facts than a preview, so the
// preview may still refuse an action that is offered here.
import { isRoll } from "@/lib/model/actions/traits";
import type { DrainPolicy } from "@/lib/model/rabbits/rabbit";
import type { Row } from "@/lib/model/rabbits/views";
import { deletesPods, DESCRIPTORS } from "./actions";
import type { Action } from "@/lib/model/actions/names";

type Offered = Row & { step?: { action: Action; planned: boolean } | null };

/**
 * These are offered even with nothing to write, if they would cancel the rabbit's unfinished request. For example,
 * Restore stops a drain that has not changed anything yet.
 */
const WAYS_TO_STOP: Action[] = ["disable", "restore", "uncordon"];

export function canAct(action: Action, row: Offered, policy: DrainPolicy): boolean {
  const descriptor = DESCRIPTORS[action];
  if (row.states.includes("missing") && !deletesPods(action)) return false;
  if (isRoll(action) && row.step && isRoll(row.step.action)) return false;
  const cancelsStep = row.step?.planned === false && descriptor.cancels.includes(row.step.action);
  return descriptor.isOffered(row, policy) || (cancelsStep && WAYS_TO_STOP.includes(action));
}
