// Operations as pages and scripts see them.
import { createHash } from "node:crypto";
import type * as z from "zod";
import type { ClusterCache } from "@/lib/cluster/cache";
import { type Clock, isoTime } from "@/lib/common/clock";
import { badField } from "@/lib/common/field-faults";
import { Refusal } from "@/lib/common/refusal";
import { isUnfinished, OPERATION_STATES } from "@/lib/maintenance/actions/progress";
import type { Request } from "@/lib/maintenance/actions/situation";
import { isRoll } from "@/lib/model/actions/traits";
import { type EndSources, freeAtOf } from "@/lib/model/flux/job-ends";
import { openingsFrom, parseWindow } from "@/lib/maintenance/scheduling/window";
import { dueStateOf, lateAmong } from "./due";
import { estimatedEndOf } from "./estimate";
import type { Step } from "./operation";
import { rabbitsHoldingUp } from "./places";
import type { Workers } from "./workers";
import type { OperationStore, OperationCursor } from "./operation-store";
import { phaseOf } from "./step-progress";
import { describeStep, changesInForce } from "./step-words";
import type { operationViewSchema, questionSchema, stepViewSchema } from "./view-schemas";

const ENDED_A_PAGE = 20;
const OPENINGS_SHOWN = 5;

export type ViewNeeds = {
  operations: OperationStore;
  cache: Pick<ClusterCache, "rabbit">;
  clock: Clock;
  jobs: { siteInsight: EndSources };
  workers: Workers;
  settings: { dueWarning: number };
};

export type Question = z.infer<typeof questionSchema>;

export type StepView = z.infer<typeof stepViewSchema>;

export type OperationView = z.infer<typeof operationViewSchema>;

/**
 * A question's id is a hash of what it is about. An answer names the ids that the person saw, so it cannot accept a
 * question that has changed since, such as one that now names a second job.
 */
export const questionsOf = ({ id, questions }: Step): Question[] =>
  questions.map((question) => {
    const about = createHash("sha256").update(JSON.stringify([question.code, question.subjects]));
    return { ...question, id: `${id}-${about.digest("hex").slice(0, 12)}` };
  });

/** Leaves out `claim`, the id by which a worker knows the start as its own. Nobody else is shown that. */
const startOf = ({ workStarted }: Step) =>
  workStarted ? { by: workStarted.by, at: workStarted.at, run: workStarted.run } : null;

const toStepView = ({ cache, workers }: ViewNeeds, step: Step): StepView => ({
  name: step.rabbit,
  state: step.state,
  message: describeStep(step),
  waitingOn: step.waiting?.on ?? null,
  expectedAt: step.waiting?.expectedAt ? new Date(step.waiting.expectedAt).toISOString() : null,
  questions: questionsOf(step),
  changed: changesInForce(step),
  phase: phaseOf(step),
  startedAt: step.begunAt,
  workStarted: startOf(step),
  runState: workers.runStateOf(step),
  report: step.report ?? null,
  endedAt: step.endedAt ?? null,
  jobs: (step.waiting?.on === "jobs" && cache.rabbit(step.rabbit)?.jobs?.map(({ jobId }) => jobId)) || [],
});

export function requireSteps(operations: OperationStore, id: string): [Step, ...Step[]] {
  const [first, ...rest] = operations.stepsOf(id);
  if (!first) throw new Refusal(404, "unknown-operation", "No operation has that id.");
  return [first, ...rest];
}

export function dueOf({ cache, clock, settings }: ViewNeeds, steps: Step[]): OperationView["due"] {
  const state = steps[0] && dueStateOf(steps[0].operation, settings.dueWarning, clock.now());
  const late = state === "near" || state === "passed" ? lateAmong(steps, cache) : [];
  return state ? { state, late: late.map(({ step, jobs }) => ({ name: step.rabbit, jobs })) } : null;
}

function openingsOf({ window, notBefore }: Request, now: number): OperationView["openings"] {
  if (!window) return [];
  const openings = openingsFrom(parseWindow(window), Math.max(now, notBefore ? Date.parse(notBefore) : 0));
  const next = () => openings.next().value ?? [];
  return Array.from({ length: OPENINGS_SHOWN })
    .flatMap(next)
    .map(({ from, until }) => ({ from: isoTime(from), until: isoTime(until) }));
}

export function viewOperation(needs: ViewNeeds, id: string): OperationView {
  const steps = requireSteps(needs.operations, id);
  const { time, request, reason, paused, approval, client } = steps[0].operation;
  const unfinished = steps.some(isUnfinished);
  const now = needs.clock.now();
  const estimatedEnd = isRoll(request.action)
    ? estimatedEndOf(steps, now, (name) => freeAtOf(needs.jobs.siteInsight, needs.cache.rabbit(name)?.jobs ?? null))
    : null;
  return {
    id,
    state: OPERATION_STATES.find((candidate) => steps.some((step) => step.state === candidate)) ?? "done",
    time,
    ...request,
    reason,
    endedAt: unfinished ? null : needs.operations.endOf(id),
    paused: (unfinished && paused) || null,
    approval: approval ?? null,
    due: dueOf(needs, steps),
    openings: unfinished ? openingsOf(request, now) : [],
    client: (unfinished && client) || null,
    heldUpBy: rabbitsHoldingUp(steps),
    estimatedEnd: estimatedEnd ? isoTime(estimatedEnd) : null,
    rabbits: steps.map((step) => toStepView(needs, step)),
  };
}

function parseCursor(cursor: string): OperationCursor {
  const [, ended, row] = /^(\d{4}-[\d:.TZ-]+)_(\d{1,15})$/.exec(cursor) ?? [];
  if (!ended) throw badField("cursor", "is not the next of an earlier page");
  return { ended, row: Number(row) };
}

/** The first page has every unfinished operation, oldest first. The ended ones follow, from the last to end. */
export function listOperations(needs: ViewNeeds, cursor?: string) {
  const { operations } = needs;
  const ended = operations.ended(ENDED_A_PAGE + 1, cursor === undefined ? undefined : parseCursor(cursor));
  const last = ended.length > ENDED_A_PAGE ? ended[ENDED_A_PAGE - 1] : undefined;
  const ids = [
    ...(cursor === undefined ? operations.underWayIds() : []),
    ...ended.slice(0, ENDED_A_PAGE).map(({ id }) => id),
  ];
  return { operations: ids.map((id) => viewOperation(needs, id)), next: last ? `${last.ended}_${last.row}` : null };
}
