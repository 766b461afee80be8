// The changes to a roll's step that give it a task, move it to another phase, or end its work.
import type { Memories } from "@/lib/maintenance/engine/memory/memories";
import type { RollState, Step, StepBody, Task } from "@/lib/maintenance/operations/operation";
import type { OperationStore } from "@/lib/maintenance/operations/operation-store";

export type Changes = Partial<StepBody>;
/** The state of a roll's step from the start of its work on: the phases at-work, checking and coming-back. */
export type Worked = Extract<RollState, { work: object }>;

/** Asks the engine to carry out a plain action as part of the roll. */
export const taskFor = ({ made }: Step, action: Task["action"], reason?: string) =>
  ({ state: "running", task: { action, from: made.length, part: true, reason } }) satisfies Changes;

export const entering = (roll: RollState): Changes => ({ state: "running", task: null, roll });

/** Fails the step. The rabbit stays out, and the failure is written to its Storage as the reason. */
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
  // That the rabbit was safe to power off before the work says nothing of it now.
  memories.setConfirmedSafe(step.rabbit, false);
}
