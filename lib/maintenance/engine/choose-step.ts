// Picks which of a rabbit's steps the reconcile works on. It goes by the cache, so a step that can only wait costs no
// request to the API server. For each step that must wait, it stores why, so that pages can show it.
import type { Database } from "@/lib/store/database";
import { type Decision, lookAgainInFor, waitFor } from "./decision";
import type { Step } from "@/lib/maintenance/operations/operation";
import { LOOK_AGAIN_SOON, type MoveNeeds, ownMove } from "./next-move";
import { showStandstill } from "./step-record";

export type ChoiceNeeds = MoveNeeds & { database: Database; settings: { readOnly: boolean } };

/**
 * `othersDue`: more steps than the chosen one have work to do. `lookAgainIn`: the milliseconds until a waiting step
 * should be looked at again.
 */
type Choice = { step?: Step; othersDue: boolean; lookAgainIn: number };

/**
 * What stops every step, whatever its rabbit's state, or null if nothing does. "keep" stops the step but leaves its
 * stored reason alone, so that a short loss of the cluster does not replace "waits for job 12" on a waiting step.
 */
function obstacleTo({ settings, cache }: ChoiceNeeds, { state }: Step): Decision | "keep" | null {
  if (settings.readOnly) return waitFor("read-only", "Warren to run without --read-only");
  if (cache.live) return null;
  const cause = cache.status().trouble?.cause;
  return state === "running" && cause ? waitFor("cluster", `the cluster, which cannot be read: ${cause}`) : "keep";
}

/**
 * How many more milliseconds to give the cache to show Warren's last write to this rabbit. A decision on a cache that
 * lacks the write would only ask for the same write again.
 */
function catchUpLeft({ memories, clock }: ChoiceNeeds, name: string): number {
  const at = memories.unwatchedWriteAt(name);
  return at === null ? 0 : Math.max(0, at + LOOK_AGAIN_SOON - clock.elapsed());
}

/**
 * `handedOver` is the id of a step that has just been confirmed, or has just written. It counts as having work to do,
 * whatever the cache shows.
 */
export function chooseStep(needs: ChoiceNeeds, name: string, handedOver: number | undefined): Choice {
  const { cache, database, operations, memories } = needs;
  const { stuckAt } = memories.of(name);
  const steps = operations.activeOn(name);
  let lookAgainIn = Infinity;

  const due = steps.filter((step) => {
    const obstacle = obstacleTo(needs, step);
    if (obstacle && obstacle !== "keep") showStandstill(database, operations, step, obstacle);
    if (obstacle) return false;
    if (step.pending || step.id === handedOver) return true;
    const catchUp = catchUpLeft(needs, name);
    if (catchUp > 0) {
      lookAgainIn = Math.min(lookAgainIn, catchUp);
      return false;
    }
    const move = ownMove(needs, step, { rabbit: cache.rabbit(name) });
    if (move.next !== "wait" && move.next !== "ask") return true;
    showStandstill(database, operations, step, move);
    lookAgainIn = Math.min(lookAgainIn, lookAgainInFor(move));
    return false;
  });

  // A step that recently failed to get on goes last, so that it cannot starve the others. Among the rest, an override
  // (an emergency) goes first. But a step with an unresolved write comes before all: no other step may write to the
  // rabbit until that write's outcome is known.
  const urgency = ({ operation }: Step) => Number(operation.request.override);
  const lastStuck = ({ id }: Step) => stuckAt.get(id) ?? -1;
  const [first] = due.sort((a, b) => lastStuck(a) - lastStuck(b) || urgency(b) - urgency(a));
  const step = due.find(({ pending }) => pending) ?? first;
  return { step, othersDue: due.length > 1, lookAgainIn };
}
