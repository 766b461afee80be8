// What a step does next: first resolve a write whose outcome is unknown, then its task, then its waiting mark.
import type { ClusterCache } from "@/lib/cluster/cache";
import { WRITE_DEADLINE } from "@/lib/cluster/cluster";
import type { Clock } from "@/lib/common/clock";
import { deletesPods, remainingStages } from "@/lib/maintenance/actions/actions";
import { changeKey, isMade, targetOf, versionFor } from "@/lib/maintenance/actions/changes";
import type { OperationStore } from "@/lib/maintenance/operations/operation-store";
import { ASK_BUDGET_AGAIN_AFTER, decide } from "./decide";
import { type Decision, end, waitFor } from "./decision";
import { startsDrain } from "@/lib/maintenance/actions/stages";
import { outcomeShownBy, type WriteOutcome } from "./memory/write-outcome";
import { authorOf, hasTask, type Step, type StepBody } from "@/lib/maintenance/operations/operation";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import { isNewer } from "@/lib/model/objects/objects";
import { hasTaint, WAITING_TAINT } from "@/lib/model/pods/taints";
import { gateOf } from "./admission/gates";
import type { WaitingList } from "./admission/waiting-list";
import type { Memories, Read } from "./memory/memories";
import { replacing, rivalsOf } from "./cancelling/replacing";
import type { PausedRules } from "./paused-rules";
import type { Situations } from "./situations";

export type Move = Decision | { next: "resolve"; outcome: WriteOutcome } | { next: "note"; changes: Partial<StepBody> };

/** Without a read, the rabbit is the cache's. */
export type View = { rabbit: Rabbit | null; read?: Read };

export type MoveNeeds = {
  cache: ClusterCache;
  operations: OperationStore;
  memories: Memories;
  paused: PausedRules;
  situations: Situations;
  waitingList: WaitingList;
  clock: Clock;
  settings: { drainBuffer: number; usePreferredNoScheduleTaint: boolean };
};

export const LOOK_AGAIN_SOON = 1000;

const NOTHING_TO_DO = waitFor("cluster", "its Node to be readable");

function withoutRabbit(step: Step): Move {
  if (!hasTask(step)) return step.marked ? { next: "note", changes: { marked: false } } : NOTHING_TO_DO;
  // A rabbit that is known only by its Terminating pods goes with the last of them.
  return step.task && deletesPods(step.task.action) ? end("done", null) : end("cancelled", "Its Storage was deleted.");
}

/** Why the limits, the request's `atOnce` or the drain buffer do not let the step write. */
export function holdUpOf({ situations, waitingList, settings }: MoveNeeds, step: Step, rabbit: Rabbit) {
  const listed = waitingList.waitOf(step);
  if (listed) return { waiting: listed };
  const spaced = settings.drainBuffer > 0 && !step.operation.request.override;
  const situation = spaced && situations.ofStep(step, rabbit);
  const drains = situation && startsDrain(situation, remainingStages(situation));
  const waiting = waitingList.atOnceWaitOf(step) ?? (drains ? waitingList.bufferWaitOf(step) : undefined);
  // The list wakes a rabbit only for the waits that it gave out itself.
  return waiting && { waiting, lookAgainIn: LOOK_AGAIN_SOON };
}

function decideFor(needs: MoveNeeds, step: Step, rabbit: Rabbit, { read }: View): Decision {
  const { operations, memories, paused, situations, clock } = needs;
  const gate = gateOf(clock, step);
  if (gate) return { next: "wait", waiting: gate };
  const holdUp = holdUpOf(needs, step, rabbit);
  const refusals = [...memories.of(step.rabbit).budgetRefusals].filter(
    ([, { at }]) => clock.elapsed() - at < ASK_BUDGET_AGAIN_AFTER,
  );
  const decision = decide({
    ...situations.ofStep(step, rabbit, read),
    accepted: step.accepted,
    shown: step.shown,
    others: situations.findingsBeside(step),
    storageUid: step.storageUid,
    occurrence: step.occurrence,
    heldUp: holdUp?.waiting,
    rulesPaused: paused.get("rules") !== undefined,
    rivals: rivalsOf(operations, step).map(replacing),
    refused: new Map(refusals.map(([key, { message }]) => [key, message])),
  });
  return decision.next === "wait" && decision.waiting === holdUp?.waiting ? { ...decision, ...holdUp } : decision;
}

/** The step's move, as if no write of its own were unresolved. */
export function ownMove(needs: MoveNeeds, step: Step, view: View): Move {
  const { rabbit } = view;
  if (!rabbit) return withoutRabbit(step);
  const move = hasTask(step) ? decideFor(needs, step, rabbit, view) : NOTHING_TO_DO;
  // The mark is a courtesy, and never comes before the real work.
  if ((move.next !== "wait" && move.next !== "ask") || !rabbit.nodeKnown) return move;

  const thenWaits = move.next === "wait" && hasTask(step) ? move.waiting : null;
  const wanted = needs.settings.usePreferredNoScheduleTaint && (thenWaits?.on === "slot" || thenWaits?.on === "buffer");
  const there = hasTaint(rabbit.taints, WAITING_TAINT);
  const write = (kind: "mark-waiting" | "unmark-waiting") =>
    ({ next: "write", change: { kind }, thenWaits, needsPermit: false, backsOut: kind === "unmark-waiting" }) as const;
  if (wanted) return !there && rabbit.node && !step.markTrouble ? write("mark-waiting") : move;
  // Only its own mark is its to remove: another Warren's step may be waiting on the same rabbit.
  if (!step.marked) return move;
  return there ? write("unmark-waiting") : { next: "note", changes: { marked: false, markTrouble: undefined } };
}

/** `mayResend` is false while another step waits for the rabbit, which repeats would keep waiting. */
export function nextMove(needs: MoveNeeds, step: Step, view: View & { read: Read }, mayResend: boolean): Move {
  const { pending } = step;
  if (!pending) return ownMove(needs, step, view);
  const { memories, cache, clock } = needs;
  const { rabbit, read } = view;
  const { watched, sentAt } = memories.of(step.rabbit);
  const on = targetOf(pending.change);
  if (watched?.version === pending.version) return { next: "resolve", outcome: watched.outcome };
  if (!rabbit) return { next: "resolve", outcome: "unknown" };

  const deadline = sentAt + WRITE_DEADLINE;
  const unresolved = waitFor(
    "cluster",
    "word on whether its last write was applied",
    Math.max(LOOK_AGAIN_SOON, deadline - clock.elapsed() + 1),
  );
  if (!read.index.readable.has(on)) return unresolved;
  const changed =
    on === "pods" ? isMade(pending.change, rabbit, authorOf(step)) : versionFor(rabbit, on) !== pending.version;
  if (changed) {
    const cached = on !== "pods" && cache.index.readable.has(on) && cache.index.tables[on].get(step.rabbit);
    // The watch is about to show the very next version, which tells for sure.
    if (cached && !isNewer(cached.resourceVersion, pending.version)) return unresolved;
    return { next: "resolve", outcome: outcomeShownBy(rabbit, pending.change, authorOf(step), "a later version") };
  }
  if (read.startedAt > deadline) return { next: "resolve", outcome: "not-applied" };
  // Sending the same write again is safe: both carry one precondition, so at most one is applied.
  const move = ownMove(needs, step, view);
  return mayResend && move.next === "write" && changeKey(move.change) === changeKey(pending.change) ? move : unresolved;
}
