// Which of a rabbit's steps has something to do, by the cache. That costs no request, and shows why the others wait.
import type { Database } from "@/lib/store/database";
import { type Decision, waitFor } from "./decision";
import type { Step } from "@/lib/maintenance/operations/operation";
import { LOOK_AGAIN_SOON, type MoveNeeds, ownMove } from "./next-move";
import { showStandstill } from "./step-record";

export type ChoiceNeeds = MoveNeeds & { database: Database; settings: { readOnly: boolean } };

type Choice = { step?: Step; othersDue: boolean; lookAgainIn: number };

/** Null while steps can go on. A step that stands still already keeps its reason through a passing fault. */
function obstacleTo({ settings, cache }: ChoiceNeeds, { state }: Step): Decision | "keep" | null {
  if (settings.readOnly) return waitFor("read-only", "Warren to run without --read-only");
  if (cache.live) return null;
  const cause = cache.status().trouble?.cause;
  return state === "running" && cause ? waitFor("cluster", `the cluster, which cannot be read: ${cause}`) : "keep";
}

/** The time that the cache still gets to show our last write. Until it does, it would only ask for that write again. */
function catchUpLeft({ memories, clock }: ChoiceNeeds, name: string): number {
  const at = memories.unwatchedWriteAt(name);
  return at === null ? 0 : Math.max(0, at + LOOK_AGAIN_SOON - clock.elapsed());
}

/** `handedOver` is a step that has just been confirmed or has just written, and needs no word from the cache. */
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
    const left = catchUpLeft(needs, name);
    const move = left > 0 ? null : ownMove(needs, step, { rabbit: cache.rabbit(name) });
    if (move && move.next !== "wait" && move.next !== "ask") return true;
    if (move) showStandstill(database, operations, step, move);
    lookAgainIn = Math.min(lookAgainIn, move ? (move.next === "wait" && move.lookAgainIn) || Infinity : left);
    return false;
  });

  // An emergency goes first, and a step that is in trouble last. But nothing may overtake a write that is on its way.
  const urgency = ({ operation }: Step) => Number(operation.request.override);
  const [first] = due.sort((a, b) => (stuckAt.get(a.id) ?? -1) - (stuckAt.get(b.id) ?? -1) || urgency(b) - urgency(a));
  const step = due.find(({ pending }) => pending) ?? first;
  return { step, othersDue: due.length > 1, lookAgainIn };
}
