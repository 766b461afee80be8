// Which buttons a rabbit gets. Its row tells less than a preview can, so the preview has the last word.
import { isRoll } from "@/lib/model/actions/traits";
import type { DrainPolicy } from "@/lib/model/rabbits/rabbit";
import type { Row } from "@/lib/model/rabbits/views";
import { deletesPods, DESCRIPTORS } from "./actions";
import type { Action } from "@/lib/model/actions/names";

type Offered = Row & { step?: { action: Action; planned: boolean } | null };

/** With nothing to write, these still serve to stop an unfinished request that goes the other way. */
const WAYS_TO_STOP: Action[] = ["disable", "restore", "uncordon"];

export function canAct(action: Action, row: Offered, policy: DrainPolicy): boolean {
  const descriptor = DESCRIPTORS[action];
  if (row.states.includes("missing") && !deletesPods(action)) return false;
  if (isRoll(action) && row.step && isRoll(row.step.action)) return false;
  const stops = row.step?.planned === false && descriptor.cancels.includes(row.step.action);
  return descriptor.isOffered(row, policy) || (stops && WAYS_TO_STOP.includes(action));
}
