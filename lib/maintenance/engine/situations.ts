// Builds a `Situation`, which is everything that an action's stages and guards decide on. Previews and confirmed steps
// both get theirs here, so that a step does what its preview showed.
import type { ClusterCache } from "@/lib/cluster/cache";
import type { Clock } from "@/lib/common/clock";
import { present } from "@/lib/common/collections";
import type { Finding } from "@/lib/maintenance/actions/guards/findings";
import type { Request, Situation } from "@/lib/maintenance/actions/situation";
import { authorOf, requestOf, type Step } from "@/lib/maintenance/operations/operation";
import type { OperationStore } from "@/lib/maintenance/operations/operation-store";
import type { DrainPolicy, Rabbit } from "@/lib/model/rabbits/rabbit";
import type { History } from "@/lib/record/history/history";
import type { JobBoard } from "@/lib/record/jobs/job-board";
import type { ComputeDrainStore } from "@/lib/store/compute-drain-store";
import type { ProblemStore } from "@/lib/store/problem-store";
import { missedStart } from "./admission/gates";
import { renewsReason, workUnderWay } from "./cancelling/replacing";
import type { FactFinder } from "./fact-finder";
import type { Memories, Read } from "./memory/memories";
import { takenMeanwhile } from "./memory/taken-meanwhile";
import type { StepComputes } from "./step-computes";

type Needs = {
  cache: ClusterCache;
  history: History;
  problems: ProblemStore;
  jobs: JobBoard;
  operations: OperationStore;
  computeDrains: ComputeDrainStore;
  memories: Memories;
  factFinder: FactFinder;
  stepComputes: StepComputes;
  clock: Clock;
  settings: DrainPolicy;
};

export class Situations {
  constructor(private readonly needs: Needs) {}

  /** `replaced` are the unfinished steps on the rabbit that the request would cancel. */
  ofPreview(request: Request, rabbit: Rabbit, replaced: Step[], now: number): Situation {
    const { cache, history, problems, jobs, computeDrains, factFinder, stepComputes, settings } = this.needs;
    return {
      rabbit,
      request,
      policy: settings,
      now,
      made: [],
      quietFor: null,
      computes: stepComputes.stateOf(request, rabbit.name),
      hasDrainedComputes: computeDrains.get(rabbit.name) !== undefined,
      siteInsight: jobs.siteInsight,
      lacksController: cache.index.downController !== null,
      faults: factFinder.faultsFor(request.action, rabbit),
      problems: problems.ofRabbit(rabbit.name),
      causes: history.openCauses(rabbit.name),
      renewsReason: renewsReason(replaced),
    };
  }

  /** `read` is the fresh read that `rabbit` comes from. Without one, `rabbit` is the cache's. */
  ofStep(step: Step, rabbit: Rabbit, read?: Read): Situation {
    const { cache, history, problems, memories, factFinder, stepComputes, clock, settings } = this.needs;
    const request = requestOf(step);
    return {
      rabbit,
      request,
      policy: settings,
      now: clock.now(),
      made: step.made.slice(step.task?.from).filter(({ unsure }) => !unsure),
      quietFor: memories.quietFor(step.rabbit, read),
      computes: stepComputes.stateOf(request, step.rabbit, step),
      faults: factFinder.faultsFor(request.action, rabbit),
      problems: problems.ofRabbit(step.rabbit),
      causes: history.openCauses(step.rabbit),
      lacksController: cache.index.downController !== null,
      renewsReason: step.renewsReason,
      shownPods: step.pods,
      operation: { id: step.operation.id, reason: authorOf(step).reason },
    };
  }

  /** The warnings that a person must accept before the step writes, and that its action's guards cannot see. */
  findingsBeside(step: Step): Finding[] {
    const { history, operations, clock, settings } = this.needs;
    return present([
      missedStart(step, clock.now()),
      takenMeanwhile(step, history.openCauses(step.rabbit), settings),
      ...workUnderWay(operations, requestOf(step), step.rabbit),
    ]);
  }
}
