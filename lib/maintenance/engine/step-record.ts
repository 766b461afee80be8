// What a reconcile writes down: why a step stands still, the intent to write, and what came of it.
// What is "lazy" here is either flushed before it is relied on, or would be found again after a power cut.
import type { Cluster } from "@/lib/cluster/cluster";
import { ApiError, failedWith, mayPass, wasTurnedDown } from "@/lib/cluster/errors";
import { type Clock, isoTime } from "@/lib/common/clock";
import type { Log } from "@/lib/common/log";
import { duration, messageOf } from "@/lib/common/words";
import {
  type Change,
  changeKey,
  describeChange,
  isBookkeeping,
  isWaitingMark,
  versionFor,
} from "@/lib/maintenance/actions/changes";
import type { OperationStore } from "@/lib/maintenance/operations/operation-store";
import type { Write } from "@/lib/model/objects/writes";
import type { Observer } from "@/lib/record/audit/observer/observer";
import type { Database } from "@/lib/store/database";
import type { WaitingList } from "./admission/waiting-list";
import { type Decision, waitFor } from "./decision";
import { isSameWait, type Waiting } from "@/lib/maintenance/actions/progress";
import type { Memories } from "./memory/memories";
import type { WriteOutcome } from "./memory/write-outcome";
import { authorOf, endOfTask, hasTask, type Step, type StepBody } from "@/lib/maintenance/operations/operation";
import { isReturning } from "@/lib/maintenance/operations/step-progress";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import { requestName } from "@/lib/model/actions/names";
import type { Move } from "./next-move";
import { replaceRivals } from "./cancelling/replacing";
import type { StepComputes } from "./step-computes";

export type StepRecordNeeds = {
  cluster: Cluster;
  database: Database;
  observer: Observer;
  operations: OperationStore;
  memories: Memories;
  stepComputes: StepComputes;
  waitingList: WaitingList;
  clock: Clock;
  log: Log;
  settings: { auth: "local" | "cluster" };
};

/** Longer than an API server takes to restart, or to be upgraded. */
const GIVE_UP_WRITING_AFTER = 10 * 60_000;
const CONFLICTS_BEFORE_BACKING_OFF = 4;

export function showStandstill(database: Database, operations: OperationStore, { id }: Step, move: Decision): void {
  const step = operations.current(id);
  if (!step || !hasTask(step)) return;
  if (move.next === "ask") operations.update(id, { state: "needs-answer", questions: move.findings });
  if (move.next !== "wait" || isSameWait(step.waiting ?? undefined, move.waiting)) return;
  database.transaction(() => operations.update(id, { state: "waiting", waiting: move.waiting }), "lazy");
}

export function showTrouble(database: Database, operations: OperationStore, step: Step, error: unknown): void {
  try {
    showStandstill(database, operations, step, waitFor("cluster", `a fault to clear. ${messageOf(error)}`));
  } catch {
    // The record itself is at fault, and every page says so.
  }
}

/** For every move but a write. */
export function recordMove(
  needs: StepRecordNeeds,
  step: Step,
  move: Exclude<Move, { next: "write" }>,
  rabbit: Rabbit | null,
): void {
  const { operations, database, stepComputes } = needs;
  if (move.next === "resolve") recordOutcome(needs, step, move.outcome, rabbit);
  else if (move.next === "note") operations.update(step.id, move.changes);
  else if (move.next === "replace") replaceRivals(database, operations, step);
  else if (move.next === "ask-for-computes") stepComputes.ask(step, rabbit);
  else if (move.next === "review-computes") stepComputes.review(step, move.stayOut);
  else if (move.next === "end") {
    const end = () =>
      operations.update(step.id, endOfTask(step, { state: move.state, message: move.message }), rabbit ?? undefined);
    database.transaction(end, move.state === "done" ? "lazy" : "on disk");
  } else showStandstill(database, operations, step, move);
}

export function recordIntent(needs: StepRecordNeeds, step: Step, change: Change, write: Write, rabbit: Rabbit): void {
  const { database, operations, observer, memories, clock } = needs;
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
  { settings, cluster, log }: StepRecordNeeds,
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
  needs: StepRecordNeeds,
  { id }: Step,
  outcome: WriteOutcome,
  rabbit: Rabbit | null,
  thenWaits: Waiting | null = null,
): void {
  const { operations, database, observer, memories, waitingList, clock } = needs;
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
    else if (startsDrain) waitingList.recordDrainStart();
  }, "lazy");
  if (outcome === "applied" && rabbit) postNodeEvent(needs, step, change, rabbit);
}

/** Ends the step, unless the write was only its waiting mark, which it can do without. */
export function recordRefusal(operations: OperationStore, { id }: Step, change: Change | null, message: string): void {
  const step = operations.current(id);
  if (change && isWaitingMark(change)) operations.update(id, { markTrouble: message, marked: false });
  else if (step && hasTask(step)) operations.update(id, endOfTask(step, { state: "failed", message }));
}

/** `step` is from before the write. It throws where the engine should back off and try again. */
export function recordFailure(needs: StepRecordNeeds, step: Step, change: Change, error: unknown): void {
  const { memories, operations, clock, log } = needs;
  const memory = memories.of(step.rabbit);
  // An earlier attempt that is still unresolved may be the very cause of a conflict.
  if (wasTurnedDown(error) && !step.pending) recordOutcome(needs, step, "not-applied", null);
  if (failedWith(error, 404, 409) && ++memory.conflicts < CONFLICTS_BEFORE_BACKING_OFF) return;

  const causes = error instanceof ApiError ? error.status.details?.causes : undefined;
  const budget = causes?.find(({ reason }) => reason === "DisruptionBudget");
  if (budget) {
    memory.budgetRefusals.set(changeKey(change), { message: budget.message ?? messageOf(error), at: clock.elapsed() });
    return;
  }

  log.warn({ err: error, rabbit: step.rabbit }, "a write failed");
  const failure = `${describeChange(change)} failed: ${messageOf(error).replace(/\.$/, "")}.`;
  if (!mayPass(error) && !failedWith(error, 404, 409)) return recordRefusal(operations, step, change, failure);
  const since = memory.failingSince.get(step.id) ?? clock.elapsed();
  memory.failingSince.set(step.id, since);
  if (clock.elapsed() - since >= GIVE_UP_WRITING_AFTER) {
    return recordRefusal(operations, step, change, `${failure} Warren tried for ${duration(GIVE_UP_WRITING_AFTER)}.`);
  }
  if (change.kind === "unmark-waiting") operations.update(step.id, { markTrouble: `${failure} Warren keeps trying.` });
  throw new Error(failure, { cause: error });
}
