// What a reconcile stores about a step: why it stands still, the intent to write, and the write's outcome.
// A "lazy" transaction does not wait for the disk. Each one here is either flushed before anything relies on it, or
// holds only what a reconcile would work out again after a power cut.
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

/** Stores what the step waits for, or what it asks, so that pages show it. */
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
    // The record cannot be written. Every page says so already, and the caller is handling the original error.
  }
}

/** Carries out any move but a write. These change only the record. */
export function recordMove(
  needs: StepRecordNeeds,
  step: Step,
  move: Exclude<Move, { next: "write" }>,
  rabbit: Rabbit | null,
): void {
  const { operations, database, stepComputes } = needs;
  if (move.next === "resolve") recordOutcome(needs, step, move.outcome, rabbit);
  else if (move.next === "update-step") operations.update(step.id, move.changes);
  else if (move.next === "replace") replaceRivals(database, operations, step);
  else if (move.next === "ask-for-computes") stepComputes.ask(step, rabbit);
  else if (move.next === "review-computes") stepComputes.review(step, move.stayOut);
  else if (move.next === "end") {
    const end = () =>
      operations.update(step.id, endOfTask(step, { state: move.state, message: move.message }), rabbit ?? undefined);
    database.transaction(end, move.state === "done" ? "lazy" : "on disk");
  } else showStandstill(database, operations, step, move);
}

/**
 * Stores the write as the step's `pending`, and tells the observer to expect it, so that it is not taken for a change
 * from outside Warren.
 */
export function recordIntent(needs: StepRecordNeeds, step: Step, change: Change, write: Write, rabbit: Rabbit): void {
  const { database, operations, observer, memories, clock } = needs;
  const version = versionFor(rabbit, write.on);
  const startsDrain = !rabbit.drained && (change.kind === "stop-jobs" || change.kind === "drain");
  const { by, reason } = authorOf(step);
  const author = { by, reason: reason || null, byRule: step.operation.request.source === "rule", entry: step.id };
  // A step that retries while it waits for a disruption budget, or for a fault to clear, stays "waiting". It would
  // otherwise flicker to "running" at every try.
  const isRetry = step.waiting?.on === "budget" || step.waiting?.on === "cluster";
  const resumes = hasTask(step) && !isWaitingMark(change) && !isRetry;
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
 * With `--auth cluster`, Kubernetes sees only Warren's service account. So this posts an Event on the Node that names
 * the person. Warren's audit record is what counts, so an Event that cannot be posted is only logged.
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
    const afterWrite = changes.made && rabbit ? rabbit : undefined;
    operations.update(id, changes, afterWrite);
    if (outcome === "not-applied") observer.expect(step.rabbit, undefined);
    else if (startsDrain) waitingList.recordDrainStart();
  }, "lazy");
  if (outcome === "applied" && rabbit) postNodeEvent(needs, step, change, rabbit);
}

/**
 * For a write that is refused for good. It fails the step's task, unless the write only concerned the waiting mark,
 * which the step can do without.
 */
export function recordRefusal(operations: OperationStore, { id }: Step, change: Change | null, message: string): void {
  const step = operations.current(id);
  if (change && isWaitingMark(change)) operations.update(id, { markTrouble: message, marked: false });
  else if (step && hasTask(step)) operations.update(id, endOfTask(step, { state: "failed", message }));
}

/**
 * Deals with a write that threw. `step` is as it was before the intent was recorded, so its `pending` is an earlier
 * attempt. Returns if the rabbit should be reconciled again at once, and throws if the engine should back off first.
 */
export function recordFailure(needs: StepRecordNeeds, step: Step, change: Change, error: unknown): void {
  const { memories, operations, clock, log } = needs;
  const memory = memories.of(step.rabbit);
  // A 4xx means that this attempt was not applied. But if an earlier attempt is unresolved, the write stays pending:
  // that attempt may have been applied, and be the very cause of this conflict.
  if (wasTurnedDown(error) && !step.pending) recordOutcome(needs, step, "not-applied", null);
  // The object has changed or gone since the read, which is routine: read it again at once, up to a few times.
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
