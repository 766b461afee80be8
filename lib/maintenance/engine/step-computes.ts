// A step's part in having its rabbit's computes drained in Flux. The server runs no Flux command: a step only stores
// that it wants them drained, and the reporter fetches that and does it.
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

/**
 * How long a step waits for the reporter before it asks a person whether to go on without. It is long enough for the
 * reporter, or Flux, to be restarted.
 */
const ASK_AFTER = 60_000;

export class StepComputes {
  constructor(private readonly needs: Needs) {}

  /**
   * How far the draining of the rabbit's computes has got. Undefined if the request does not drain computes, the rabbit
   * has none, or a person has let the step go on without. A preview passes no `step`.
   */
  stateOf(request: Request, rabbit: string, step?: Step): ComputesState | undefined {
    const { cache, computeDrains, computeManagement, clock } = this.needs;
    if (!request.drainComputes || step?.accepted.some(({ code }) => code === COMPUTES_NOT_DRAINED)) return undefined;
    if (cache.index.computesOf(rabbit).length === 0) return undefined;
    if (!computeManagement.isOn) return step && this.#withReporterGivenUp(step);
    const stored = computeDrains.get(rabbit);
    const trouble = troubleIn(computeManagement.now);
    // Computes that an earlier operation had drained count for this one too, but only while the reporter is working. It
    // drains them again if someone undrains them by hand, which would go unnoticed while it is away.
    const isKeptUp = stored?.state === "drained" && stored.returnsWhen === "in service" && trouble === null;
    const storedCounts = step?.askedForComputes || isKeptUp;
    const state = stored && stored.state !== "returning" && storedCounts ? stored.state : "in use";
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

  /** Stores that the rabbit's computes are to be drained. From here on the step counts as begun. */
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
    // "lazy" does not wait for the disk. That is safe, as the record is flushed before the reporter is given the order.
    database.transaction(() => {
      const jobs = read?.jobs ?? cache.rabbit(rabbit)?.jobs;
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
        askedForComputes: jobs?.length === 0 ? "as it had no job" : "to keep jobs off",
        begunAt: step.begunAt ?? isoTime(clock.now()),
      });
    }, "lazy");
  }

  /**
   * For when a job has landed after the step had the computes drained because the rabbit had none. That job may run for
   * days, in which the other computes could work. So they go back to Flux for now, unless `stayOut` is set or they are
   * drained in another operation's name.
   */
  review(step: Step, stayOut: boolean): void {
    const { database, operations, computeDrains } = this.needs;
    const drain = computeDrains.get(step.rabbit);
    const goBack = !stayOut && drain?.operation === step.operation.id;
    database.transaction(() => {
      operations.update(step.id, { askedForComputes: goBack ? undefined : "to keep jobs off" });
      if (goBack) computeDrains.put({ ...drain, returnsWhen: "undrained" });
    }, "lazy");
  }

  /**
   * The time of day from which the computes must take no new job. -Infinity is "now": the rabbit has no job left, or
   * new jobs keep landing although it is out. Infinity is "not while it has a job".
   */
  #dueAt({ dueBy }: Request, rabbit: string, step?: Step): number {
    const { cache, jobs, memories } = this.needs;
    const keepComing =
      step && memories.of(rabbit).landings.keepComingSince(Date.parse(step.begunAt ?? step.operation.time));
    if (keepComing || cache.rabbit(rabbit)?.jobs?.length === 0) return -Infinity;
    if (!dueBy) return Infinity;
    // A job that starts after the due time minus Flux's longest run time could outlast the due time. If Flux sets no
    // limit, that is any job. With no report from Flux, as just after a restart, use the due time itself, so that a
    // restart does not drain the computes early.
    const { view } = jobs.flux;
    return Date.parse(dueBy) - (view ? (view.longestRun ?? Infinity) : 0);
  }

  /**
   * For a step that was confirmed to drain computes, when no reporter manages them any more. Nobody will drain them, so
   * the step asks a person at once whether to go on without. A roll whose work has begun just goes on.
   */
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
