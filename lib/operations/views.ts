// Operations as pages and scripts see them.
import { createHash } from "node:crypto";
import { unique } from "@/lib/common/collections";
import { Refusal } from "@/lib/common/refusal";
import type { Finding } from "@/lib/maintenance/findings";
import { isUnfinished, OPERATION_STATES, type OperationState, type Waiting } from "@/lib/maintenance/progress";
import type { Request } from "@/lib/maintenance/situation";
import type { Step } from "./operation";
import type { OperationStore } from "./operation-store";
import { describeStep, standingChanges } from "./step-words";

const RECENT_OPERATIONS = 20;

export type Question = Finding & { id: string };

export type StepView = {
  name: string;
  state: OperationState;
  message: string | null;
  waitingOn: Waiting["on"] | null;
  expectedAt: string | null;
  questions: Question[];
  /** What it has changed and not taken back. */
  changed: string[];
};

export type OperationView = Request & {
  id: string;
  state: OperationState;
  time: string;
  reason: string | null;
  rabbits: StepView[];
};

/** A question's id changes with what it is about, so that an answer can name what was seen. */
export const questionsOf = ({ id, questions }: Step): Question[] =>
  questions.map((question) => {
    const about = createHash("sha256").update(JSON.stringify([question.code, question.subjects]));
    return { ...question, id: `${id}-${about.digest("hex").slice(0, 12)}` };
  });

const toStepView = (step: Step): StepView => ({
  name: step.rabbit,
  state: step.state,
  message: describeStep(step),
  waitingOn: step.waiting?.on ?? null,
  expectedAt: step.waiting?.expectedAt ? new Date(step.waiting.expectedAt).toISOString() : null,
  questions: questionsOf(step),
  changed: standingChanges(step),
});

export function requireSteps(operations: OperationStore, id: string): [Step, ...Step[]] {
  const [first, ...rest] = operations.stepsOf(id);
  if (!first) throw new Refusal(404, "unknown-operation", "No operation has that id.");
  return [first, ...rest];
}

export function viewOperation(operations: OperationStore, id: string): OperationView {
  const steps = requireSteps(operations, id);
  const { time, request, reason } = steps[0].operation;
  const state = OPERATION_STATES.find((candidate) => steps.some((step) => step.state === candidate)) ?? "done";
  return { id, state, time, ...request, reason, rabbits: steps.map(toStepView) };
}

/** Every unfinished operation, oldest first, then the newest of the others. */
export function listOperations(operations: OperationStore): OperationView[] {
  const unfinished = unique(
    operations
      .active()
      .filter(isUnfinished)
      .map(({ operation }) => operation.id),
  );
  const others = operations.newestIds(unfinished.length + RECENT_OPERATIONS).filter((id) => !unfinished.includes(id));
  return [...unfinished, ...others.slice(0, RECENT_OPERATIONS)].map((id) => viewOperation(operations, id));
}
