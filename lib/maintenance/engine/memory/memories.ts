// What the engine remembers of each rabbit in memory only, kept up to date from the watches. A restart loses it, so
// every wait, such as the settle time, starts again. That errs on the safe side.
import { EventEmitter } from "node:events";
import type { Permit } from "@/lib/maintenance/engine/admission/permit";
import type { Observer } from "@/lib/record/audit/observer/observer";
import type { ClusterCache, ObjectChange } from "@/lib/cluster/cache";
import type { Patchable } from "@/lib/cluster/cluster";
import type { Clock } from "@/lib/common/clock";
import type { ComputeManagement } from "@/lib/record/jobs/flux/compute-management";
import type { ComputeDrainStore } from "@/lib/store/compute-drain-store";
import type { History } from "@/lib/record/history/history";
import type { JobBoard } from "@/lib/record/jobs/job-board";
import { Landings } from "./landings";
import { SettleClock } from "./settle-clock";
import { beginsUnasked } from "./taken-meanwhile";
import { outcomeShownBy, type WriteOutcome } from "./write-outcome";
import { authorOf, type Step } from "@/lib/maintenance/operations/operation";
import type { OperationStore } from "@/lib/maintenance/operations/operation-store";
import { needsComputesOut, doingsOf } from "@/lib/maintenance/operations/step-progress";
import type { Context } from "@/lib/model/rabbits/condition";
import type { ObjectIndex } from "@/lib/model/objects/object-index";
import { isNewer } from "@/lib/model/objects/objects";
import type { DrainPolicy } from "@/lib/model/rabbits/rabbit";
import { looksSafeToPowerOff } from "@/lib/model/rabbits/swap";
import { drainsRabbit } from "@/lib/model/pods/taints";
import { placeWithoutNode } from "@/lib/model/rabbits/place";
import type { ProblemStore } from "@/lib/store/problem-store";

/**
 * A fresh read of one rabbit. The times are on the monotonic clock. `quietSince` is since when the rabbit had been out
 * of service with no job, or null if it was not, or the watch could not confirm that for the version that was read.
 */
export type Read = { index: ObjectIndex; startedAt: number; endedAt: number; quietSince: number | null };

/** What one reconcile hands to the next, which follows at once, so that a step need not read again for each write. */
export type HandedOver = { step: number; task: Step["task"]; read?: Read; permit?: Permit };

/** Every time is on the monotonic clock. */
class Memory {
  readonly settle = new SettleClock();
  readonly landings = new Landings();
  /** A fresh read has found it safe to power off, and nothing has spoken against that since. */
  confirmedSafe = false;
  handedOver: HandedOver | undefined;
  /** The outcome of the write that was conditional on `version`, as the watch showed it in the version right after. */
  watched: { version: string; outcome: WriteOutcome } | undefined;
  /**
   * Warren's last write to each kind of object, and the version that it made. Each kind has a watch of its own, which
   * can lag by itself. Until the cache has all these versions, it is known to be out of date.
   */
  readonly wrote = new Map<Patchable | "pods", { at: number; version: string }>();
  /** How many writes have got a 404 or a 409 since the last one that succeeded. */
  conflicts = 0;
  /** By step id: when the step last failed to get on, which puts it behind the rabbit's other steps. */
  readonly stuckAt = new Map<number, number>();
  /** By step id: since when the step's writes have been failing. */
  readonly failingSince = new Map<number, number>();
  /** By change key: evictions that a disruption budget has refused. */
  readonly budgetRefusals = new Map<string, { message: string; at: number }>();

  /**
   * `sentAt` is when the last write was sent, from which an unresolved write's deadline counts. It starts as the time
   * at which Warren started, since a write from before a restart may have been sent at the last moment.
   */
  constructor(public sentAt: number) {}
}

type Needs = {
  cache: ClusterCache;
  operations: OperationStore;
  observer: Observer;
  history: History;
  jobs: JobBoard;
  problems: ProblemStore;
  computeDrains: ComputeDrainStore;
  computeManagement: ComputeManagement;
  clock: Clock;
  settings: DrainPolicy & { labelsByRabbit: Map<string, Record<string, string>> };
};

export class Memories extends EventEmitter<{
  /** The cache has changed for a rabbit that has an active step, or is out of service. */
  news: [name: string];
  confirmedSafe: [name: string];
}> {
  readonly #byName = new Map<string, Memory>();
  readonly #started: number;

  constructor(private readonly needs: Needs) {
    super();
    const { cache, clock, operations } = needs;
    this.#started = clock.elapsed();
    cache.on("object", (change) => this.#seeVersion(change));
    cache.on("touched", (names) => {
      for (const name of names) if (this.#isOfInterest(name)) this.#see(name);
    });
    cache.on("status", () => {
      if (!cache.live) for (const name of this.#byName.keys()) this.setConfirmedSafe(name, false);
    });
    operations.on("step", ({ id, rabbit }) => {
      if (operations.current(id)) return;
      this.#byName.get(rabbit)?.stuckAt.delete(id);
      this.#byName.get(rabbit)?.failingSince.delete(id);
    });
  }

  of(name: string): Memory {
    const memory = this.#byName.get(name) ?? new Memory(this.#started);
    this.#byName.set(name, memory);
    return memory;
  }

  names(): string[] {
    return [...this.#byName.keys()];
  }

  setConfirmedSafe(name: string, confirmedSafe: boolean): void {
    const memory = this.of(name);
    if (memory.confirmedSafe === confirmedSafe) return;
    memory.confirmedSafe = confirmedSafe;
    this.emit("confirmedSafe", name);
  }

  /**
   * Starts the settle time again. For a change in Flux that Kubernetes does not show, such as computes being drained.
   */
  settleAgain(name: string): void {
    this.of(name).settle.reset();
    this.setConfirmedSafe(name, false);
    this.#see(name);
  }

  /**
   * For how many milliseconds the rabbit is known to have been out of service with no job, or null if it is not. With a
   * `read`, the time counts only until that read began, as it may not show a job that landed later.
   */
  quietFor(name: string, read?: Read): number | null {
    const { since } = this.of(name).settle;
    if (since === null || (read && read.quietSince !== since)) return null;
    return (read?.startedAt ?? this.needs.clock.elapsed()) - since;
  }

  /** When Warren made its latest write that the cache does not show yet. Null if the cache has caught up. */
  unwatchedWriteAt(name: string): number | null {
    const times = [...(this.#byName.get(name)?.wrote ?? [])].flatMap(([on, { at, version }]) => {
      const cached = on !== "pods" && this.needs.cache.index.tables[on].get(name);
      return cached && isNewer(version, cached.resourceVersion) ? at : [];
    });
    return times.length > 0 ? Math.max(...times) : null;
  }

  /**
   * What Warren knows of a rabbit beyond its objects in the cluster. Rows, problem checks and "safe to power off" use
   * it.
   */
  contextOf(name: string): Context {
    const { operations, observer, clock, settings: policy, computeDrains } = this.needs;
    const active = operations.activeOn(name);
    const drain = computeDrains.get(name);
    const { awaitsWorker, draining, ...otherDoings } = doingsOf(active);
    const cacheLags = this.unwatchedWriteAt(name) !== null;
    const causes = this.needs.history.openCauses(name);
    const known = {
      awaitsWorker: awaitsWorker || active.some((step) => beginsUnasked(step, causes, policy)),
      draining: cacheLags || draining,
      lagsOwnWrite: cacheLags,
      inHand: cacheLags || active.length > 0,
      confirmedSafe: this.#byName.get(name)?.confirmedSafe ?? false,
      rebooted: observer.hasRebootedWhileOut(name),
      computes: this.#whoUndrains(name),
      holdsComputes: drain?.returnsWhen === "in service" && drain.returnedBy === null && !active.some(needsComputesOut),
      // Keep the spread last: V8 builds an object that begins with one some thirty times more slowly, and this runs at
      // every change.
      ...otherDoings,
    };
    return {
      policy,
      known,
      now: clock.now(),
      problems: this.needs.problems.ofRabbit(name),
      causes,
      jobInsight: this.needs.jobs.insightOn(name),
      labelsWithoutNode: placeWithoutNode(observer.lastNode(name), policy.labelsByRabbit.get(name)).labels,
      downController: this.needs.cache.index.downController,
    };
  }

  /**
   * "in hand": Warren will undrain the computes by itself. "on request": a person can ask it to. Undefined: no reporter
   * can.
   */
  #whoUndrains(name: string): Context["known"]["computes"] {
    const { computeDrains, computeManagement, jobs } = this.needs;
    if (!["working", "expected"].includes(computeManagement.now.state)) return undefined;
    return computeDrains.get(name) || jobs.flux.lagsOn(name) ? "in hand" : "on request";
  }

  /** Keep this cheap: it runs for every rabbit that any change in the cluster touches. */
  #isOfInterest(name: string): boolean {
    const { cache, operations } = this.needs;
    const { storages, nodes } = cache.index.tables;
    return (
      operations.activeOn(name).length > 0 ||
      (this.#byName.get(name)?.settle.since ?? null) !== null ||
      storages.get(name)?.disabled === true ||
      nodes.get(name)?.taints.some(drainsRabbit) === true
    );
  }

  #see(name: string): void {
    const { cache, clock, settings: policy } = this.needs;
    const rabbit = cache.rabbit(name);
    const { settle, landings, confirmedSafe } = this.of(name);
    landings.see(rabbit, clock.now());
    const before = settle.since;
    if (rabbit) settle.see(rabbit, clock.elapsed());
    else settle.reset();
    if (confirmedSafe && (!rabbit || settle.since !== before || !looksSafeToPowerOff(rabbit, policy)))
      this.setConfirmedSafe(name, false);
    this.emit("news", name);
  }

  #seeVersion({ kind, name, via, from }: ObjectChange): void {
    const { cache, operations } = this.needs;
    // A list may have skipped versions in which the Storage was Ready, so the settle time starts again.
    if (via === "list" && kind === "storages" && this.#byName.has(name)) {
      this.of(name).settle.reset();
      this.setConfirmedSafe(name, false);
    }
    if (via !== "watch") return;
    // A watch skips no version. So if an unresolved write was conditional on `from`, this version shows its outcome.
    const step = operations.activeOn(name).find(({ pending }) => pending?.version === from);
    const rabbit = step && cache.rabbit(name);
    if (!step?.pending || !rabbit) return;
    const outcome = outcomeShownBy(rabbit, step.pending.change, authorOf(step), "the next version");
    this.of(name).watched = { version: step.pending.version, outcome };
  }
}
