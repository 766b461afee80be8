import type { ClusterCache } from "@/lib/cluster/cache";
import { isoTime } from "@/lib/common/clock";
import type { OperationStore } from "@/lib/maintenance/operations/operation-store";
import { sayingStuck } from "@/lib/maintenance/operations/waits-for-stuck";
import type { Step } from "@/lib/maintenance/operations/operation";
import { isOnlyPlanned } from "@/lib/maintenance/operations/step-progress";
import { describeStep } from "@/lib/maintenance/operations/step-words";
import type { JobBoard } from "@/lib/record/jobs/job-board";
import type { RowStep } from "./messages";

export type RowStepNeeds = { cache: ClusterCache; jobs: JobBoard; operations: OperationStore };

const toRowStep = (needs: RowStepNeeds, step: Step): RowStep => ({
  operation: step.operation.id,
  action: step.operation.request.action,
  actor: step.operation.request.actor,
  state: step.state,
  message: sayingStuck(needs, { name: step.rabbit, waitingOn: step.waiting?.on, message: describeStep(step) }),
  planned: isOnlyPlanned(step),
  waitingOn: step.waiting?.on ?? null,
  expectedAt: step.waiting?.expectedAt ? isoTime(step.waiting.expectedAt) : null,
});

function urgencyOf(step: Step): number {
  if (step.state === "needs-answer") return 2;
  return isOnlyPlanned(step) ? 0 : 1;
}

/** The unfinished steps on a rabbit: first those that need a person, and last those that are only planned. */
export const stepsOn = (needs: RowStepNeeds, rabbit: string): RowStep[] =>
  needs.operations
    .unfinishedOn(rabbit)
    .sort((a, b) => urgencyOf(b) - urgencyOf(a))
    .map((step) => toRowStep(needs, step));
