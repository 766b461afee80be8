// What is stored when a roll asks the engine for something, or its rabbit's work ends.
import type { Memories } from "@/lib/maintenance/engine/memory/memories";
import type { RollState, Step, StepBody, Task } from "@/lib/maintenance/operations/operation";
import type { OperationStore } from "@/lib/maintenance/operations/operation-store";

export type Changes = Partial<StepBody>;
export type Worked = Extract<RollState, { work: object }>;

export const taskFor = ({ made }: Step, action: Task["action"], reason?: string) =>
  ({ state: "running", task: { action, from: made.length, part: true, reason } }) satisfies Changes;

export const entering = (roll: RollState): Changes => ({ state: "running", task: null, roll });

/** The rabbit stays out, with the failure as its reason. */
export const failing = (step: Step, failure: string): Changes => ({
  ...taskFor(step, "set-reason", `${failure} (Roll: ${step.operation.reason})`),
  roll: { phase: "failed", failure },
});

/** `failure` is null for work that went well. */
export function endWork(
  operations: OperationStore,
  memories: Memories,
  step: Step,
  roll: Worked,
  failure: string | null,
): void {
  const awaitsPowerCycle = step.operation.request.expectReboot && !roll.work.staysDrained;
  const next = failure === null ? entering({ ...roll, phase: "checking", awaitsPowerCycle }) : failing(step, failure);
  operations.update(step.id, { ...next, report: failure === null ? "done" : "failed" });
  // What was confirmed before the work says nothing of the rabbit after it.
  memories.setConfirmedSafe(step.rabbit, false);
}
