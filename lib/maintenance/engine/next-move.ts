// What a step does next, in order of priority: resolve a write whose outcome is unknown, carry its task on (`decide`),
// and put on or take off its waiting mark. The waiting mark is the PreferNoSchedule taint that a site can have on the
// Node while a step waits for a limit or for the drain buffer.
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

export type Move =
  | Decision
  /** Record what became of the step's unresolved write. */
  | { next: "resolve"; outcome: WriteOutcome }
  /** Change only the stored step, and nothing in the cluster. */
  | { next: "update-step"; changes: Partial<StepBody> };

/** The rabbit to decide on, and the fresh read that it comes from. Without `read`, it comes from the cache. */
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

/** For a step that has no task. It may still have a waiting taint to remove, and needs its Node for that. */
const NOTHING_TO_DO = waitFor("cluster", "its Node to be readable");

function withoutRabbit(step: Step): Move {
  if (!hasTask(step)) return step.marked ? { next: "update-step", changes: { marked: false } } : NOTHING_TO_DO;
  // A rabbit whose Storage is deleted is still known while it has Terminating pods. So for a step that deletes those
  // pods, the rabbit's disappearance is success.
  return step.task && deletesPods(step.task.action) ? end("done", null) : end("cancelled", "Its Storage was deleted.");
}

/** Why the limits, the request's `atOnce` or the drain buffer do not let the step write. */
export function holdUpOf({ situations, waitingList, settings }: MoveNeeds, step: Step, rabbit: Rabbit) {
  const listed = waitingList.waitOf(step);
  if (listed) return { waiting: listed };
  const bufferApplies = settings.drainBuffer > 0 && !step.operation.request.override;
  const situation = bufferApplies ? situations.ofStep(step, rabbit) : null;
  const needsBuffer = situation !== null && startsDrain(situation, remainingStages(situation));
  const waiting = waitingList.atOnceWaitOf(step) ?? (needsBuffer ? waitingList.bufferWaitOf(step) : undefined);
  // The waiting list wakes a rabbit only when a wait from its own count ends. These two are not from that count, so
  // poll.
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
  // If the hold-up is what the step waits for, its `lookAgainIn` applies too.
  return decision.next === "wait" && decision.waiting === holdUp?.waiting ? { ...decision, ...holdUp } : decision;
}

/** The step's move, leaving aside any unresolved write of its own. `nextMove` deals with that. */
export function ownMove(needs: MoveNeeds, step: Step, view: View): Move {
  const { rabbit } = view;
  if (!rabbit) return withoutRabbit(step);
  const move = hasTask(step) ? decideFor(needs, step, rabbit, view) : NOTHING_TO_DO;
  // The waiting mark is only a hint to Kubernetes' scheduler, so it is seen to only when the task has nothing to do.
  if ((move.next !== "wait" && move.next !== "ask") || !rabbit.nodeKnown) return move;

  const thenWaits = move.next === "wait" && hasTask(step) ? move.waiting : null;
  const waitsInLine = thenWaits?.on === "slot" || thenWaits?.on === "buffer";
  const wantsMark = needs.settings.usePreferredNoScheduleTaint && waitsInLine;
  const hasMark = hasTaint(rabbit.taints, WAITING_TAINT);
  const write = (kind: "mark-waiting" | "unmark-waiting") =>
    ({ next: "write", change: { kind }, thenWaits, needsPermit: false, backsOut: kind === "unmark-waiting" }) as const;
  if (wantsMark) return !hasMark && rabbit.node && !step.markTrouble ? write("mark-waiting") : move;
  // A step removes only a mark that it put on itself: another Warren's step may be waiting on the same rabbit.
  if (!step.marked) return move;
  if (hasMark) return write("unmark-waiting");
  return { next: "update-step", changes: { marked: false, markTrouble: undefined } };
}

/**
 * The step's move on a fresh read. If the step has an unresolved write (`pending`), as after a lost reply or a restart,
 * this first finds out what became of it. `mayResend` is false while another step has work on the rabbit: each resend
 * restarts the write's deadline, and would keep that step waiting.
 */
export function nextMove(needs: MoveNeeds, step: Step, view: View & { read: Read }, mayResend: boolean): Move {
  const { pending } = step;
  if (!pending) return ownMove(needs, step, view);
  const { memories, cache, clock } = needs;
  const { rabbit, read } = view;
  const { watched, sentAt } = memories.of(step.rabbit);
  const on = targetOf(pending.change);
  if (watched?.version === pending.version) return { next: "resolve", outcome: watched.outcome };
  if (!rabbit) return { next: "resolve", outcome: "unknown" };

  // After this time, a write that has not been applied never will be.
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
    // The object has changed, but the read may be several versions on. The watch has yet to deliver the version right
    // after ours, which shows for certain whether the write was applied, so wait for that.
    if (cached && !isNewer(cached.resourceVersion, pending.version)) return unresolved;
    return { next: "resolve", outcome: outcomeShownBy(rabbit, pending.change, authorOf(step), "a later version") };
  }
  if (read.startedAt > deadline) return { next: "resolve", outcome: "not-applied" };
  // Sending the same write again is safe: both have the same precondition, so at most one is applied.
  const move = ownMove(needs, step, view);
  const isSameWrite = move.next === "write" && changeKey(move.change) === changeKey(pending.change);
  return mayResend && isSameWrite ? move : unresolved;
}
