// Operations as pages and scripts see them.
import { unique } from "@/lib/common/collections";
import { Refusal } from "@/lib/common/refusal";
import type { Request } from "@/lib/maintenance/actions";
import type { Waiting } from "@/lib/maintenance/decide";
import type { Finding } from "@/lib/maintenance/findings";
import { isUnfinished, OPERATION_STATES, type OperationState } from "@/lib/maintenance/progress";
import { describeStep, standingChanges, type Step } from "./operation";
import type { Services } from "./services";

const RECENT_OPERATIONS = 20;

export type StepView = {
  name: string;
  state: OperationState;
  message: string | null;
  waitingOn: Waiting["on"] | null;
  expectedAt: string | null;
  questions: Finding[];
  /** What it has changed and not taken back. */
  changed: string[];
};

export type OperationView = Omit<Request, "pods"> & {
  id: string;
  state: OperationState;
  time: string;
  reason: string | null;
  rabbits: StepView[];
};

const toStepView = (step: Step): StepView => ({
  name: step.rabbit,
  state: step.state,
  message: describeStep(step),
  waitingOn: step.waiting?.on ?? null,
  expectedAt: step.waiting?.expectedAt ? new Date(step.waiting.expectedAt).toISOString() : null,
  questions: step.questions,
  changed: standingChanges(step),
});

export function requireSteps({ operations }: Services, id: string): [Step, ...Step[]] {
  const [first, ...rest] = operations.stepsOf(id);
  if (!first) throw new Refusal(404, "unknown-operation", "No operation has that id.");
  return [first, ...rest];
}

export function viewOperation(services: Services, id: string): OperationView {
  const steps = requireSteps(services, id);
  const { time, request, reason } = steps[0].operation;
  const state = OPERATION_STATES.find((candidate) => steps.some((step) => step.state === candidate)) ?? "done";
  return { id, state, time, ...request, reason, rabbits: steps.map(toStepView) };
}

/** Every unfinished operation, oldest first, then the newest of the others. */
export function listOperations(services: Services): OperationView[] {
  const { operations } = services;
  const unfinished = unique(
    operations
      .active()
      .filter(isUnfinished)
      .map(({ operation }) => operation.id),
  );
  const others = operations.newestIds(unfinished.length + RECENT_OPERATIONS).filter((id) => !unfinished.includes(id));
  return [...unfinished, ...others.slice(0, RECENT_OPERATIONS)].map((id) => viewOperation(services, id));
}
