// What a step does next: first settle a write whose outcome is unknown, then its own work, then its waiting mark.
import { WRITE_DEADLINE } from "@/lib/cluster/cluster";
import { remainingStages } from "@/lib/actions/actions";
import { changeKey, isMade, targetOf, versionFor } from "@/lib/actions/changes";
import { ASK_BUDGET_AGAIN_AFTER, decide } from "./decide";
import { type Decision, waitFor } from "./decision";
import { isUnfinished } from "@/lib/actions/progress";
import { wrongFirmware } from "@/lib/actions/roll-check";
import type { Situation } from "@/lib/actions/situation";
import { startsDrain } from "@/lib/actions/stages";
import { outcomeShownBy, type WriteOutcome } from "./write-outcome";
import { authorOf, type Step, type StepBody } from "@/lib/operations/operation";
import { hasBegun } from "@/lib/operations/step-progress";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import { isNewer } from "@/lib/model/objects/objects";
import { hasTaint, WAITING_TAINT } from "@/lib/model/pods/taints";
import type { Permit } from "./admission";
import { gateOf } from "./gates";
import type { WaitingList } from "./waiting-list";
import type { Read } from "./memories";
import { replacing, rivalsOf } from "./replacing";
import type { Services } from "./services";
import { situationOf } from "./situation-of";

export type Move = Decision | { next: "resolve"; outcome: WriteOutcome } | { next: "note"; changes: Partial<StepBody> };

/** Without a read, the rabbit is the cache's. */
export type View = { rabbit: Rabbit | null; read?: Read; permit?: Permit };
type Tools = { services: Services; waitingList: WaitingList };

export const LOOK_AGAIN_SOON = 1000;

function withoutRabbit(step: Step): Move {
  // A rabbit that is known only by its Terminating pods goes with the last of them.
  const cleared = step.operation.request.action === "clear-pods";
  const end: Partial<StepBody> = cleared
    ? { state: "done" }
    : { state: "cancelled", message: "Its Storage was deleted." };
  return { next: "note", changes: { marked: false, ...(isUnfinished(step) && end) } };
}

/** After a restart these times begin again, which only gives the rabbit longer. */
function timeCheck({ memories, clock, settings }: Services, step: Step, situation: Situation) {
  const [{ checks }, now] = [memories.of(step.rabbit), clock.elapsed()];
  const { since = now, wrongSince = now } = checks.get(step.id) ?? {};
  if (situation.roll?.workedAt && !situation.rabbit.drained) {
    checks.set(step.id, { since, wrongSince: wrongFirmware(situation) ? wrongSince : undefined });
  }
  return { lasted: now - since, wrongFor: now - wrongSince, limit: settings.comeUpWithin };
}

function decideFor({ services, waitingList }: Tools, step: Step, rabbit: Rabbit, { read, permit }: View): Decision {
  const { settings, memories, paused, clock } = services;
  const gate = gateOf(services, step);
  if (gate) return { next: "wait", waiting: gate };
  const scheduled = waitingList.waitOf(step);
  // Most of a roll stands in line for days, and is asked no question before its turn.
  const isQueued = step.operation.request.action === "roll" && !hasBegun(step) && step.state !== "needs-answer";
  if (scheduled && isQueued) return { next: "wait", waiting: scheduled };

  const situation = { ...situationOf(services, step, rabbit, read), makesRoom: waitingList.mustMakeRoom(step) };
  const spaced = settings.drainBuffer > 0 && !situation.request.override;
  const tooSoon = scheduled
    ? undefined
    : (waitingList.atOnceWaitOf(step) ??
      (spaced && startsDrain(rabbit, remainingStages(situation)) ? waitingList.bufferWaitOf(step) : undefined));
  const refusals = [...memories.of(step.rabbit).budgetRefusals].filter(
    ([, { at }]) => clock.elapsed() - at < ASK_BUDGET_AGAIN_AFTER,
  );
  const decision = decide({
    ...situation,
    accepted: step.accepted,
    shown: step.shown,
    storageUid: step.storageUid,
    occurrence: step.occurrence,
    heldUp: scheduled ?? tooSoon ?? permit?.waiting,
    rulesPaused: paused.get("rules") !== undefined,
    rivals: rivalsOf(services, step).map(replacing),
    confirmedSafe: memories.of(step.rabbit).confirmedSafe,
    check: timeCheck(services, step, situation),
    refused: new Map(refusals.map(([key, { message }]) => [key, message])),
  });
  // The line wakes a rabbit only for the waits that it gave out itself.
  return decision.next === "wait" && decision.waiting === tooSoon
    ? { ...decision, lookAgainIn: LOOK_AGAIN_SOON }
    : decision;
}

/** The step's move, as if no write of its own were unsettled. */
export function ownMove(tools: Tools, step: Step, view: View): Move {
  const { rabbit } = view;
  if (!rabbit) return withoutRabbit(step);
  const move = isUnfinished(step)
    ? decideFor(tools, step, rabbit, view)
    : waitFor("cluster", "its Node to be readable");
  // The mark is a courtesy, and never comes before the real work.
  if ((move.next !== "wait" && move.next !== "ask") || !rabbit.nodeKnown) return move;

  const thenWaits = move.next === "wait" && isUnfinished(step) ? move.waiting : null;
  const wanted =
    tools.services.settings.usePreferredNoScheduleTaint && (thenWaits?.on === "slot" || thenWaits?.on === "buffer");
  const there = hasTaint(rabbit.taints, WAITING_TAINT);
  const write = (kind: "mark-waiting" | "unmark-waiting") =>
    ({ next: "write", change: { kind }, thenWaits, needsPermit: false }) as const;
  if (wanted) return !there && rabbit.node && !step.markTrouble ? write("mark-waiting") : move;
  // Only its own mark is its to remove: another Warren's step may be waiting on the same rabbit.
  if (!step.marked) return move;
  return there ? write("unmark-waiting") : { next: "note", changes: { marked: false, markTrouble: undefined } };
}

/** `mayResend` is false while another step waits for the rabbit, which repeats would keep waiting. */
export function nextMove(tools: Tools, step: Step, view: View & { read: Read }, mayResend: boolean): Move {
  const { pending } = step;
  if (!pending) return ownMove(tools, step, view);
  const { memories, cache, clock } = tools.services;
  const { rabbit, read } = view;
  const { watched, sentAt } = memories.of(step.rabbit);
  const on = targetOf(pending.change);
  if (watched?.version === pending.version) return { next: "resolve", outcome: watched.outcome };
  if (!rabbit) return { next: "resolve", outcome: "unknown" };

  const deadline = sentAt + WRITE_DEADLINE;
  const unsettled = waitFor(
    "cluster",
    "word on whether its last write was applied",
    Math.max(LOOK_AGAIN_SOON, deadline - clock.elapsed() + 1),
  );
  if (!read.index.readable.has(on)) return unsettled;
  const changed =
    on === "pods" ? isMade(pending.change, rabbit, authorOf(step)) : versionFor(rabbit, on) !== pending.version;
  if (changed) {
    const cached = on !== "pods" && cache.index.readable.has(on) && cache.index.tables[on].get(step.rabbit);
    // The watch is about to show the very next version, which settles it for sure.
    if (cached && !isNewer(cached.resourceVersion, pending.version)) return unsettled;
    return { next: "resolve", outcome: outcomeShownBy(rabbit, pending.change, authorOf(step), "a later version") };
  }
  if (read.startedAt > deadline) return { next: "resolve", outcome: "not-applied" };
  // Sending the same write again is safe: both carry one precondition, so at most one is applied.
  const move = ownMove(tools, step, view);
  return mayResend && move.next === "write" && changeKey(move.change) === changeKey(pending.change) ? move : unsettled;
}
