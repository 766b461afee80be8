// A step's part in having its rabbit's computes drained. It only stores the wish, which the reporter fetches.
import type { ClusterCache } from "@/lib/cluster/cache";
import { COMPUTES_NOT_DRAINED } from "@/lib/maintenance/actions/guards/computes";
import type { ComputesState, Request } from "@/lib/maintenance/actions/situation";
import { type Clock, isoTime } from "@/lib/common/clock";
import type { OperationStore } from "@/lib/maintenance/operations/operation-store";
import { type ComputeManagement, troubleIn } from "@/lib/record/jobs/flux/compute-management";
import { warrensReason } from "@/lib/model/flux/drains";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import type { Step } from "@/lib/maintenance/operations/operation";
import type { JobBoard } from "@/lib/record/jobs/job-board";
import type { ComputeDrainStore } from "@/lib/store/compute-drain-store";
import type { Database } from "@/lib/store/database";
import type { Memories } from "./memory/memories";

type Needs = {
  cache: ClusterCache;
  database: Database;
  jobs: JobBoard;
  operations: OperationStore;
  computeDrains: ComputeDrainStore;
  computeManagement: ComputeManagement;
  memories: Memories;
  clock: Clock;
};

/** Long enough for the reporter, or Flux, to be restarted. */
const ASK_AFTER = 60_000;

export class StepComputes {
  constructor(private readonly needs: Needs) {}

  /** Undefined where it has no computes to drain, or a person has let it go on without. A preview has no step. */
  standing(request: Request, rabbit: string, step?: Step): ComputesState | undefined {
    const { cache, computeDrains, computeManagement, clock } = this.needs;
    if (!request.drainComputes || step?.accepted.some(({ code }) => code === COMPUTES_NOT_DRAINED)) return undefined;
    if (cache.index.computesOf(rabbit).length === 0) return undefined;
    if (!computeManagement.isOn) return step && this.#withReporterGivenUp(step);
    const [stored, trouble] = [computeDrains.get(rabbit), troubleIn(computeManagement.now)];
    // An earlier operation's drain will do while the reporter keeps it up. Someone may undo it while the reporter is away.
    const isKeptUp = stored?.state === "drained" && stored.returnsWhen === "in service" && trouble === null;
    const state =
      stored && stored.state !== "returning" && (step?.askedForComputes || isKeptUp) ? stored.state : "in use";
    const { jobs, drained } = cache.rabbit(rabbit) ?? {};
    const hasLateJob = step?.askedForComputes === "as it had no job" && Boolean(jobs?.length) && !drained;
    return {
      state,
      hasLateJob,
      dueAt: state === "in use" || hasLateJob ? this.#dueAt(request, rabbit, step) : -Infinity,
      asksIn: state === "asked" ? computeDrains.askedAt(rabbit) + ASK_AFTER - clock.elapsed() : ASK_AFTER,
      trouble,
    };
  }

  ask(step: Step, read: Rabbit | null): void {
    const { database, cache, operations, computeDrains, clock } = this.needs;
    const { rabbit, operation } = step;
    const earlier = computeDrains.get(rabbit);
    const { action, actor } = operation.request;
    // Computes that are out for an earlier operation stay out in its name.
    const { operation: id, ...author } =
      earlier && earlier.state !== "returning"
        ? { operation: earlier.operation, actor: earlier.actor, reason: earlier.reason }
        : { operation: operation.id, actor, reason: warrensReason({ ...operation, action, actor }) };
    const computes = compressHostlist(cache.index.computesOf(rabbit).map(({ name }) => name));
    // It is flushed before the reporter is told.
    database.transaction(() => {
      const ending = { returnsWhen: "in service", returnedBy: null } as const;
      computeDrains.put({
        rabbit,
        state: "asked",
        operation: id,
        ...author,
        computes,
        drained: earlier?.drained ?? "",
        ...ending,
      });
      operations.update(step.id, {
        state: "running",
        askedForComputes:
          (read?.jobs ?? cache.rabbit(rabbit)?.jobs)?.length === 0 ? "as it had no job" : "to keep jobs off",
        begunAt: step.begunAt ?? isoTime(clock.now()),
      });
    }, "lazy");
  }

  /** The settle time is there for a job that was on its way. That one may run for days, in which the other computes can work. */
  review(step: Step, stayOut: boolean): void {
    const { database, operations, computeDrains } = this.needs;
    const drain = computeDrains.get(step.rabbit);
    const goBack = !stayOut && drain?.operation === step.operation.id;
    database.transaction(() => {
      operations.update(step.id, { askedForComputes: goBack ? undefined : "to keep jobs off" });
      if (goBack) computeDrains.put({ ...drain, returnsWhen: "undrained" });
    }, "lazy");
  }

  /** The time of day from which the computes must take no new job. */
  #dueAt({ dueBy }: Request, rabbit: string, step?: Step): number {
    const { cache, jobs, memories } = this.needs;
    const keepComing =
      step && memories.of(rabbit).landings.keepComingSince(Date.parse(step.begunAt ?? step.operation.time));
    if (keepComing || cache.rabbit(rabbit)?.jobs?.length === 0) return -Infinity;
    if (!dueBy) return Infinity;
    // A job that lands later than this could outlast the due time. A restart loses the report, which must not bring it forward.
    const { view } = jobs.flux;
    return Date.parse(dueBy) - (view ? (view.longestRun ?? Infinity) : 0);
  }

  /** Nobody will drain them. The request was confirmed with them, so it asks at once, unless a roll's work has begun. */
  #withReporterGivenUp({ roll }: Step): ComputesState | undefined {
    const { computeManagement } = this.needs;
    if (roll && "work" in roll) return undefined;
    return {
      state: "asked",
      hasLateJob: false,
      dueAt: -Infinity,
      asksIn: 0,
      trouble: troubleIn(computeManagement.now),
    };
  }
}
