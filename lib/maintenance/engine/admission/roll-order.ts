// Which rabbits a roll passes over, and which it takes first. A roll and its preview both go by this, so that the
// preview names the rabbits that will really go first.
import { waitFor } from "@/lib/maintenance/engine/decision";
import type { OperationStore } from "@/lib/maintenance/operations/operation-store";
import type { Claim } from "@/lib/maintenance/scheduling/schedule";
import { requestName } from "@/lib/model/actions/names";
import { isNodeDown } from "@/lib/model/pods/pods";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";

/**
 * What keeps the rabbit from being chosen. A roll waits for other operations on it, and never cancels them. Nor does it
 * choose a rabbit that could make no progress, since that would block a place under `atOnce`. `ownStep` is the id of
 * the roll's own step on the rabbit, which a preview does not have.
 */
export function obstacleToRolling(operations: OperationStore, rabbit: Rabbit, ownStep?: number) {
  const other = operations.underWayOn(rabbit.name).find(({ id }) => id !== ownStep)?.operation.request;
  if (other) return waitFor("operation", `the ${requestName(other)} to end`);
  if (!rabbit.nodeKnown || !rabbit.jobs || !rabbit.pods)
    return waitFor("cluster", "its Node, jobs and pods to be readable");
  if (isNodeDown(rabbit)) return waitFor("software", "its Node to be Ready");
  const statusLags = !rabbit.disabled && rabbit.storage.status === "Disabled";
  return statusLags ? waitFor("status", "NNF to report that it is enabled") : undefined;
}

/**
 * Idle rabbits go first. For a roll, one that someone else has drained does not count as idle: it gets no recovery
 * check, so it could not show early whether the work is sound.
 */
export const asRollsClaim = (claim: Claim, { drained }: Rabbit): Claim => ({ ...claim, idle: claim.idle && !drained });
