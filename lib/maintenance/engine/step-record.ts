// What a reconcile writes down: why a step stands still, the intent to write, and what came of it.
// What is "lazy" here is either flushed before it is relied on, or would be found again after a power cut.
import { ApiError, failedWith, mayPass, wasTurnedDown } from "@/lib/cluster/errors";
import { isoTime } from "@/lib/common/clock";
import { duration, messageOf } from "@/lib/common/words";
import {
  type Change,
  changeKey,
  describeChange,
  isBookkeeping,
  isWaitingMark,
  versionFor,
} from "@/lib/maintenance/actions/changes";
import type { Write } from "@/lib/model/objects/writes";
import { type Decision, waitFor } from "./decision";
import { isSameWait, type Waiting } from "@/lib/maintenance/actions/progress";
import type { WriteOutcome } from "./memory/write-outcome";
import { authorOf, endOfTask, hasTask, type Step, type StepBody } from "@/lib/maintenance/operations/operation";
import { isReturning } from "@/lib/maintenance/operations/step-progress";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import { requestName } from "@/lib/model/actions/names";
import type { Engine } from "./engine";
import type { Move } from "./next-move";
import { replaceRivals } from "./cancelling/replacing";
import type { Services } from "./services";
import { askForComputes, reviewComputes } from "./step-computes";

/** Longer than an API server takes to restart, or to be upgraded. */
const GIVE_UP_WRITING_AFTER = 10 * 60_000;
const CONFLICTS_BEFORE_BACKING_OFF = 4;

export function showStandstill({ operations, database }: Services, { id }: Step, move: Decision): void {
  const step = operations.current(id);
  if (!step || !hasTask(step)) return;
  if (move.next === "ask") operations.update(id, { state: "needs-answer", questions: move.findings });
  if (move.next !== "wait" || isSameWait(step.waiting ?? undefined, move.waiting)) return;
  database.transaction(() => operations.update(id, { state: "waiting", waiting: move.waiting }), "lazy");
}

export function showTrouble(services: Services, step: Step, error: unknown): void {
  try {
    showStandstill(services, step, waitFor("cluster", `a fault to clear. ${messageOf(error)}`));
  } catch {
    // The record itself is at fault, and every page says so.
  }
}

/** For every move but a write. */
export function recordMove(
  engine: Engine,
  step: Step,
  move: Exclude<Move, { next: "write" }>,
  rabbit: Rabbit | null,
): void {
  const { operations, database } = engine.services;
  if (move.next === "resolve") recordOutcome(engine, step, move.outcome, rabbit);
  else if (move.next === "note") operations.update(step.id, move.changes);
  else if (move.next === "replace") replaceRivals(engine.services, step);
  else if (move.next === "ask-for-computes") askForComputes(engine.services, step, rabbit);
  else if (move.next === "review-computes") reviewComputes(engine.services, step, move.stayOut);
  else if (move.next === "end") {
    const end = () =>
      operations.update(step.id, endOfTask(step, { state: move.state, message: move.message }), rabbit ?? undefined);
    database.transaction(end, move.state === "done" ? "lazy" : "on disk");
  } else showStandstill(engine.services, step, move);
}

export function recordIntent(services: Services, step: Step, change: Change, write: Write, rabbit: Rabbit): void {
  const { database, operations, observer, memories, clock } = services;
  const version = versionFor(rabbit, write.on);
  const startsDrain = !rabbit.drained && (change.kind === "stop-jobs" || change.kind === "drain");
  const { by, reason } = authorOf(step);
  const author = { by, reason: reason || null, byRule: step.operation.request.source === "rule", entry: step.id };
  // Trying again is part of waiting for a disruption budget, or for a fault to clear.
  const resumes =
    hasTask(step) && !isWaitingMark(change) && step.waiting?.on !== "budget" && step.waiting?.on !== "cluster";
  database.transaction(() => {
    operations.update(step.id, {
      pending: { change, version, startsDrain },
      ...(resumes && { state: "running" }),
    });
    if (write.on !== "pods") observer.expect(rabbit.name, { write, version, author });
  }, "lazy");
  memories.of(step.rabbit).sentAt = clock.elapsed();
  if (isReturning(step)) memories.setConfirmedSafe(step.rabbit, false);
}

/**
 * With `--auth cluster` Kubernetes sees only Warren's service account, so an Event on the Node tells it the person.
 * The audit record is the authority: an Event that cannot be posted holds nothing up.
 */
function postNodeEvent(
  { settings, cluster, log }: Services,
  { operation }: Step,
  change: Change,
  { name, node }: Rabbit,
) {
  if (settings.auth !== "cluster" || !node || isBookkeeping(change)) return;
  const { request, reason } = operation;
  cluster
    .postNodeEvent(
      { name, uid: node.uid },
      `${requestName(request)}: ${describeChange(change)}.${reason ? ` Reason: ${reason}` : ""}`,
    )
    .catch((error: unknown) => log.warn({ err: error, rabbit: name }, "the Node's Event was not posted"));
}

/** Resolves the step's pending write. `thenWaits` is what the step waits for next, if that is known. */
export function recordOutcome(
  { services, waitingList }: Engine,
  { id }: Step,
  outcome: WriteOutcome,
  rabbit: Rabbit | null,
  thenWaits: Waiting | null = null,
): void {
  const { operations, database, observer, memories, clock } = services;
  const step = operations.current(id);
  if (!step?.pending) return;
  const { change, startsDrain } = step.pending;
  const changes: Partial<StepBody> = { pending: null };
  if (outcome !== "not-applied") {
    changes.made = [
      ...step.made,
      { ...change, time: isoTime(clock.now()), ...(outcome === "unknown" && { unsure: true }) },
    ];
    if (change.kind === "mark-waiting") changes.marked = true;
    if (!isBookkeeping(change)) changes.begunAt = step.begunAt ?? isoTime(clock.now());
  }
  if (outcome === "applied") {
    if (change.kind === "unmark-waiting") Object.assign(changes, { marked: false, markTrouble: undefined });
    if (hasTask(step) && thenWaits) Object.assign(changes, { state: "waiting", waiting: thenWaits });
    else if (hasTask(step) && step.waiting?.on === "cluster") changes.state = "running";
    memories.of(step.rabbit).failingSince.delete(id);
  }
  database.transaction(() => {
    operations.update(id, changes, (changes.made && rabbit) || undefined);
    if (outcome === "not-applied") observer.expect(step.rabbit, undefined);
    else if (startsDrain) waitingList.noteDrainStart();
  }, "lazy");
  if (outcome === "applied" && rabbit) postNodeEvent(services, step, change, rabbit);
}

/** Ends the step, unless the write was only its waiting mark, which it can do without. */
export function recordRefusal({ operations }: Services, { id }: Step, change: Change | null, message: string): void {
  const step = operations.current(id);
  if (change && isWaitingMark(change)) operations.update(id, { markTrouble: message, marked: false });
  else if (step && hasTask(step)) operations.update(id, endOfTask(step, { state: "failed", message }));
}

/** `step` is from before the write. It throws where the engine should back off and try again. */
export function recordFailure(engine: Engine, step: Step, change: Change, error: unknown): void {
  const { services } = engine;
  const { memories, operations, clock } = services;
  const memory = memories.of(step.rabbit);
  // An earlier attempt that is still unsettled may be the very cause of a conflict.
  if (wasTurnedDown(error) && !step.pending) recordOutcome(engine, step, "not-applied", null);
  if (failedWith(error, 404, 409) && ++memory.conflicts < CONFLICTS_BEFORE_BACKING_OFF) return;

  const causes = error instanceof ApiError ? error.status.details?.causes : undefined;
  const budget = causes?.find(({ reason }) => reason === "DisruptionBudget");
  if (budget) {
    memory.budgetRefusals.set(changeKey(change), { message: budget.message ?? messageOf(error), at: clock.elapsed() });
    return;
  }

  services.log.warn({ err: error, rabbit: step.rabbit }, "a write failed");
  const failure = `${describeChange(change)} failed: ${messageOf(error).replace(/\.$/, "")}.`;
  if (!mayPass(error) && !failedWith(error, 404, 409)) return recordRefusal(services, step, change, failure);
  const since = memory.failingSince.get(step.id) ?? clock.elapsed();
  memory.failingSince.set(step.id, since);
  if (clock.elapsed() - since >= GIVE_UP_WRITING_AFTER) {
    return recordRefusal(services, step, change, `${failure} Warren tried for ${duration(GIVE_UP_WRITING_AFTER)}.`);
  }
  if (change.kind === "unmark-waiting") operations.update(step.id, { markTrouble: `${failure} Warren keeps trying.` });
  throw new Error(failure, { cause: error });
}
