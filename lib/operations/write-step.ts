// One write: record the intent, send it with a precondition, record the outcome.
import { ApiError, failedWith } from "@/lib/cluster/api";
import { messageOf } from "@/lib/common/words";
import { type Change, changeKey, describeChange, writeFor } from "@/lib/maintenance/changes";
import { isUnfinished } from "@/lib/maintenance/progress";
import type { ObjectIndex } from "@/lib/rabbits/object-index";
import { joinRabbit, type Rabbit } from "@/lib/rabbits/rabbit";
import { authorOf } from "./next-move";
import { postNodeEvent } from "./node-events";
import type { Step } from "./operation";
import { sendWrite, versionFor } from "./send-write";
import type { Services } from "./services";
import type { StepMemory } from "./step-memory";

const MOST_FAILED_WRITES = 3;

/** "unknown" means that the write may still be applied. */
export type WriteResult = "made" | "conflict" | "budget" | "not-made" | "unknown";

type Attempt = { rabbit: Rabbit; index: ObjectIndex; memory: StepMemory; mayWrite: () => boolean };

export function recordMade(services: Services, id: number, change: Change, rabbit: Rabbit): void {
  const step = services.operations.current(id);
  if (!step) return;
  const made = [...step.made, { ...change, time: new Date().toISOString() }];
  services.operations.update(id, { made, pending: null }, rabbit);
  services.database.afterCommit(() => postNodeEvent(services, step, change, rabbit));
}

export function recordLost({ database, operations, observer }: Services, { id, rabbit }: Step): void {
  database.transaction(() => {
    operations.update(id, { pending: null });
    observer.expect(rabbit, undefined);
  });
}

export function failStep({ operations }: Services, id: number, message: string): void {
  const step = operations.current(id);
  if (step && isUnfinished(step)) operations.update(id, { state: "failed", message });
}

function afterFailure(services: Services, step: Step, change: Change, memory: StepMemory, error: unknown): WriteResult {
  const refused = error instanceof ApiError && error.code < 500 && error.code !== 408;
  const failure = `${describeChange(change)} failed: ${messageOf(error).replace(/\.$/, "")}.`;
  // `step` is from before this attempt. An earlier one that is still in doubt may be the very cause of a conflict.
  if (refused && !step.pending) recordLost(services, step);
  if (failedWith(error, 404, 409)) return "conflict";

  const budget =
    error instanceof ApiError && error.status.details?.causes?.find(({ reason }) => reason === "DisruptionBudget");
  if (budget) {
    memory.budgetRefused(changeKey(change), budget.message ?? error.message);
    return "budget";
  }
  services.log.warn({ err: error, rabbit: step.rabbit }, "a write failed");
  memory.backOff(error instanceof ApiError ? Math.min(error.retryAfter, 60_000) : 0);
  const mayPass = !refused || failedWith(error, 401);
  if (!failedWith(error, 429) && (!mayPass || ++memory.failedWrites >= MOST_FAILED_WRITES)) {
    failStep(services, step.id, failure);
  }
  return refused && !step.pending ? "not-made" : "unknown";
}

export async function writeStep(
  services: Services,
  step: Step,
  change: Change,
  { rabbit, index, memory, mayWrite }: Attempt,
): Promise<WriteResult> {
  const { database, operations, observer, resources, lastStart, settings } = services;
  const now = new Date();
  const write = writeFor(change, rabbit, { ...authorOf(step), now });
  const version = versionFor(rabbit, write.on);
  // Asking a disruption budget again is part of waiting for it.
  const resumes = isUnfinished(step) && step.waiting?.on !== "budget";
  database.transaction(() => {
    operations.update(step.id, {
      pending: { change, at: now.getTime(), version },
      ...(resumes && { state: "running" }),
    });
    if (write.on !== "pods") observer.expect(rabbit.name, { write, version });
    const startsDrain = !rabbit.drained && (change.kind === "stop-jobs" || change.kind === "drain");
    if (startsDrain && settings.drainBuffer > 0) lastStart.set("drain", now.getTime());
  }, "lazy");
  await database.flush();
  // A slow disk can outlast the read or the Lease, and give someone time to cancel.
  const current = operations.current(step.id);
  if (!mayWrite() || (isUnfinished(step) && current && !isUnfinished(current))) {
    if (!step.pending) recordLost(services, step);
    return "not-made";
  }

  try {
    await sendWrite(resources, write, rabbit, index);
  } catch (error) {
    return afterFailure(services, step, change, memory, error);
  }
  memory.wroteThrough();
  database.transaction(() => {
    observer.observe(index, rabbit.name, "read");
    recordMade(services, step.id, change, joinRabbit(index, rabbit.name) ?? rabbit);
  }, "lazy");
  return "made";
}
