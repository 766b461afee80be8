// Counts a roll's failed rabbits, and pauses the roll when they reach its `stopAfter`.
import { type Clock, isoTime } from "@/lib/common/clock";
import { plural } from "@/lib/common/words";
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import type { Step } from "@/lib/maintenance/operations/operation";
import type { OperationStore } from "@/lib/maintenance/operations/operation-store";
import { isRoll } from "@/lib/model/actions/traits";
import type { AuditRecord } from "@/lib/record/audit/record";
import type { Database } from "@/lib/store/database";

type Needs = { database: Database; record: AuditRecord; operations: OperationStore; clock: Clock };

const hasFailed = ({ state, roll }: Step) => state === "failed" || roll?.phase === "failed";

const failureOf = ({ roll, message }: Step) => (roll?.phase === "failed" ? roll.failure : message);

function countFailure({ operations, record, clock }: Needs, step: Step, failure = failureOf(step)): void {
  const steps = operations.stepsOf(step.operation.id);
  const { id, request, paused, failures: earlier = 0 } = steps[0]?.operation ?? step.operation;
  if (!isRoll(request.action)) return;
  const failures = earlier + 1;
  const goesOn = steps.some((other) => other.id !== step.id && isUnfinished(other));
  if (paused || !goesOn || failures < (request.stopAfter ?? 1)) return operations.amend(id, { failures });

  const why = `It stopped after ${plural(failures, "failure")}, at ${step.rabbit}: ${failure}`;
  operations.amend(id, { failures, paused: { by: null, since: isoTime(clock.now()), why } });
  const message = `The roll by ${request.actor} is paused. ${why} Resume it to go on with the others.`;
  record.add({ source: "warren", action: "pause", rabbit: step.rabbit, outcome: "done", operation: id, message });
}

/**
 * Counts work that is reported as failed after its step has moved on, since the next rabbit would get the same command.
 */
export function countLateFailure(needs: Needs, step: Step, failure: string): void {
  if (!hasFailed(step)) countFailure(needs, step, failure);
}

/**
 * The pause is stored in the same transaction as the failure, so that no other rabbit can start in between, even across
 * a crash.
 */
export function pauseRollsThatFail(needs: Needs): void {
  const { operations, database } = needs;
  operations.on("changing", (step, before) => {
    if (hasFailed(step) && !hasFailed(before)) countFailure(needs, step);
  });
  // Steps whose stored data was found damaged at this start count as failures too.
  database.transaction(() => operations.givenUp.forEach((step) => countFailure(needs, step)));
}
