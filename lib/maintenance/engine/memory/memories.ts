// What the engine knows of each rabbit only while this process runs, kept up to date from the watches. After a restart
// every wait starts again, which is the safe side.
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

/** A fresh read of one rabbit. `quietSince` is what the settle clock could vouch for when it came in. */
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
  /** What the very next version showed of the write that was conditional on `version`. */
  watched: { version: string; outcome: WriteOutcome } | undefined;
  /** The last write to each kind, as each has a watch of its own. Until the cache has all, it is known to be out of date. */
  readonly wrote = new Map<Patchable | "pods", { at: number; version: string }>();
  conflicts = 0;
  /** By step: when it last could not get on, which puts it behind the rabbit's other steps. */
  readonly stuckAt = new Map<number, number>();
  /** By step: since when its writes have failed. */
  readonly failingSince = new Map<number, number>();
  /** By change key: evictions that a disruption budget has refused. */
  readonly budgetRefusals = new Map<string, { message: string; at: number }>();

  /** `sentAt` is for the unresolved write. One from before a restart may have been sent just before it. */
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
  /** The cache has news of a rabbit that the engine has an interest in. */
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

  /** For a change in Flux that Kubernetes does not show. */
  settleAgain(name: string): void {
    this.of(name).settle.reset();
    this.setConfirmedSafe(name, false);
    this.#see(name);
  }

  /**
   * For how long the rabbit is known to have been out of service with no job. A read shows no job that landed after it
   * began, so with one the quiet counts only until then.
   */
  quietFor(name: string, read?: Read): number | null {
    const { since } = this.of(name).settle;
    if (since === null || (read && read.quietSince !== since)) return null;
    return (read?.startedAt ?? this.needs.clock.elapsed()) - since;
  }

  /** When the latest of our writes that the cache does not show yet was applied. */
  unwatchedWriteAt(name: string): number | null {
    const times = [...(this.#byName.get(name)?.wrote ?? [])].flatMap(([on, { at, version }]) => {
      const cached = on !== "pods" && this.needs.cache.index.tables[on].get(name);
      return cached && isNewer(version, cached.resourceVersion) ? at : [];
    });
    return times.length > 0 ? Math.max(...times) : null;
  }

  /** What a page needs, beside the rabbit itself, to say how it stands. */
  contextOf(name: string): Context {
    const { operations, observer, clock, settings: policy, computeDrains } = this.needs;
    const [active, drain] = [operations.activeOn(name), computeDrains.get(name)];
    const { awaitsWorker, draining, ...otherDoings } = doingsOf(active);
    const behind = this.unwatchedWriteAt(name) !== null;
    const causes = this.needs.history.openCauses(name);
    const known = {
      awaitsWorker: awaitsWorker || active.some((step) => beginsUnasked(step, causes, policy)),
      draining: behind || draining,
      lagsOwnWrite: behind,
      inHand: behind || active.length > 0,
      confirmedSafe: this.#byName.get(name)?.confirmedSafe ?? false,
      rebooted: observer.hasRebootedWhileOut(name),
      computes: this.#whoUndrains(name),
      holdsComputes: drain?.returnsWhen === "in service" && drain.returnedBy === null && !active.some(needsComputesOut),
      // Last, as V8 builds an object some thirty times more slowly if it begins with a spread, and this runs at every change.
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

  #whoUndrains(name: string): Context["known"]["computes"] {
    const { computeDrains, computeManagement, jobs } = this.needs;
    if (!["working", "expected"].includes(computeManagement.now.state)) return undefined;
    return computeDrains.get(name) || jobs.flux.lagsOn(name) ? "in hand" : "on request";
  }

  /** Cheap, as it is asked of every rabbit that any change touches. */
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
    const [rabbit, { settle, landings, confirmedSafe }] = [cache.rabbit(name), this.of(name)];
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
    if (via === "list" && kind === "storages" && this.#byName.has(name)) {
      this.of(name).settle.reset();
      this.setConfirmedSafe(name, false);
    }
    const step = via === "watch" && operations.activeOn(name).find(({ pending }) => pending?.version === from);
    const rabbit = step && cache.rabbit(name);
    if (!step || !step.pending || !rabbit) return;
    const outcome = outcomeShownBy(rabbit, step.pending.change, authorOf(step), "the next version");
    this.of(name).watched = { version: step.pending.version, outcome };
  }
}
