// Gathers the facts that the problem checks need about one rabbit. They serve both the list of problems, and the guard
// that warns before a rabbit with a fault is put back in service.
import type { ClusterCache } from "@/lib/cluster/cache";
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import type { OperationStore } from "@/lib/maintenance/operations/operation-store";
import type { Workers } from "@/lib/maintenance/operations/workers";
import { endsInService, returnsToFlux } from "@/lib/model/actions/traits";
import { guardsRestore } from "@/lib/model/problems/checks";
import type { RabbitFacts } from "@/lib/model/problems/facts";
import { lookAtRabbit } from "@/lib/model/problems/look";
import { SWITCHED_OFF } from "@/lib/model/problems/checks/node-checks";
import { idOf, type Problem } from "@/lib/model/problems/problem";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import { hasOpenWork, type Step } from "@/lib/maintenance/operations/operation";
import { awaitsWorkStart } from "@/lib/maintenance/operations/step-progress";
import { describeStep } from "@/lib/maintenance/operations/step-words";
import { requestName, type Action } from "@/lib/model/actions/names";
import type { AuditRecord } from "@/lib/record/audit/record";
import type { ProblemStore } from "@/lib/store/problem-store";
import type { Memories } from "./memory/memories";

type Needs = {
  cache: ClusterCache;
  record: AuditRecord;
  problems: ProblemStore;
  operations: OperationStore;
  workers: Workers;
  memories: Memories;
  settings: { wornAt: number; comeUpWithin: number };
};

/**
 * The facts about a step that has stopped for an answer. `notBy` is who may not give it: the requester, where a second
 * person had to approve.
 */
const askingIn = (step: Step) => ({
  request: `The ${requestName(step.operation.request)}`,
  notBy: step.operation.approval ? step.operation.request.actor : null,
  words: describeStep(step),
  questions: step.questions.map(({ code }) => `${step.id} ${code}`),
});

const awaitsComingUp = ({ operation, waiting }: Step) =>
  returnsToFlux(operation.request.action) && waiting?.on === "software";

/**
 * When the step began, or else when it was first free to: the latest of its request, its start time and its approval.
 */
const startOf = ({ begunAt, operation: { time, request, approval } }: Step) =>
  begunAt ?? [time, request.notBefore ?? time, approval?.approvedAt ?? time].sort().at(-1) ?? time;

/** The command that a worker has begun on this rabbit, until its end is reported. */
function runOn(operations: OperationStore, workers: Workers, rabbit: string): RabbitFacts["run"] {
  const step = operations.activeOn(rabbit).find(hasOpenWork);
  const state = step && workers.runStateOf(step);
  const { claim, run, at } = step?.workStarted ?? {};
  if (!step || !state || !claim || !run || !at) return null;
  const overdueAt = Date.parse(at) + run.longest;
  const group = workers.groupOf(claim);
  return { ...run, claim, state, group, overdueAt, operation: step.operation.id, isCancelled: !isUnfinished(step) };
}

/** The command that a roll is ready to have run on the rabbit, if a worker offers it and has yet to begin. */
function awaitedCommandIn(workers: Workers, steps: Step[]): string | undefined {
  const command = steps.find(awaitsWorkStart)?.operation.request.run;
  return command && workers.offers(command) ? command : undefined;
}

export class FactFinder {
  constructor(private readonly needs: Needs) {}

  factsOf(rabbit: Rabbit, isAfterGap = false): RabbitFacts {
    const { memories, operations, problems, record, workers, settings } = this.needs;
    const steps = operations.unfinishedOn(rabbit.name);
    const asking = steps.find(({ state }) => state === "needs-answer");
    const restoring = steps.find(awaitsComingUp);
    const unreported = operations.activeOn(rabbit.name).find((step) => hasOpenWork(step) && !isUnfinished(step));
    const offline = idOf(rabbit.name, "offline");
    const timesOffline = [problems.get(offline) ?? [], problems.closedAs(offline)].flat();
    return {
      rabbit,
      wornAt: settings.wornAt,
      comeUpWithin: settings.comeUpWithin,
      isAfterGap,
      asking: asking ? askingIn(asking) : null,
      unreportedWork: unreported?.workStarted
        ? { operation: unreported.operation.id, by: unreported.workStarted.by }
        : null,
      run: runOn(operations, workers, rabbit.name),
      awaitedCommand: awaitedCommandIn(workers, steps),
      awaitedSince: restoring ? startOf(restoring) : null,
      askedAt(id) {
        const entry = id === null ? undefined : record.get(id);
        return entry?.operation ? entry.time : null;
      },
      downs: timesOffline.filter(({ parts }) => !parts.includes(SWITCHED_OFF)).map(({ since }) => Date.parse(since)),
      // Keep the spread last: V8 builds an object that begins with one some thirty times more slowly, and this runs at
      // every change.
      ...memories.contextOf(rabbit.name),
    };
  }

  /**
   * The problems that a person must accept before this action gives the rabbit back to Flux. The checks are run again
   * here, as a fresh read can show a fault that is not on the list of problems yet. Pods and jobs that the read did not
   * cover are taken from the cache.
   */
  faultsFor(action: Action, read: Rabbit): Problem[] {
    if (!endsInService(action)) return [];
    const cached = this.needs.cache.rabbit(read.name) ?? read;
    const { pods, daemons } = read.pods ? read : cached;
    const facts = this.factsOf({ ...read, pods, daemons, jobs: read.jobs ?? cached.jobs });
    const found = lookAtRabbit(facts, {
      now: facts.now,
      view: "live",
      // A fault that must last a while before it counts, or that rests on an old report, counts only if it is on the
      // list already.
      mayOpen: (_id, { patience, isOld }) => !patience && !isOld,
    });
    return found.filter((problem) => !problem.closed && guardsRestore(problem));
  }
}
