// Drives every step. The cache tells which ones may have something to do; those then run on a fresh read.
import pLimit from "p-limit";
import { REQUESTS_AT_ONCE } from "@/lib/cluster/fresh-read";
import { Lease, LEASE_NAME } from "@/lib/cluster/lease";
import { groupBy } from "@/lib/common/collections";
import { messageOf } from "@/lib/common/words";
import { takesOut } from "@/lib/maintenance/actions";
import { freshNeeds } from "@/lib/maintenance/fresh-needs";
import { isUnfinished } from "@/lib/maintenance/progress";
import type { Claim } from "@/lib/maintenance/turns";
import type { ObjectIndex } from "@/lib/rabbits/object-index";
import { joinRabbit } from "@/lib/rabbits/rabbit";
import { claimOf, hasLimits, holdsFor, isInLine } from "./admission";
import { nextMove } from "./next-move";
import type { Step } from "./operation";
import { readFor } from "./read-for";
import { type Pass, runStep, showStandstill } from "./run-step";
import type { Services } from "./services";
import { StepMemory } from "./step-memory";

const LOOK_EVERY = 100;
/** After a run, the time that the cache gets to catch up before it is believed again. */
const REST_AFTER_RUN = 250;
const READ_STAYS_FRESH_FOR = 5000;
const MOST_STEPS_A_PASS = 400;
const MOST_PASSES = 4;

export class Queue {
  readonly #memories = new Map<number, StepMemory>();
  readonly #busy = new Set<string>();
  readonly #passes = new Set<Promise<void>>();
  readonly #writers = pLimit(REQUESTS_AT_ONCE);
  readonly #lease: Lease;
  #admitting = false;
  #timer: NodeJS.Timeout | undefined;
  #running = false;

  constructor(private readonly services: Services) {
    this.#lease = new Lease(services.resources.api, services.settings.leaseNamespace);
  }

  start(): void {
    this.#running = !this.services.settings.readOnly;
    this.#lookIn(0);
  }

  /** Resolves when the writes that are on their way are in. */
  async stop(): Promise<void> {
    this.#running = false;
    clearTimeout(this.#timer);
    await Promise.all(this.#passes);
  }

  /** The steps that stand in line for a slot or the drain buffer, oldest first. */
  claims(): Claim[] {
    const { services } = this;
    return services.operations.active().flatMap((step) => {
      const rabbit = isInLine(services, step) && services.cache.rabbit(step.rabbit);
      return rabbit ? [claimOf(this.#memoryOf(step).situation(services, step, rabbit))] : [];
    });
  }

  /** Starts steps that have just been confirmed, on the fresh read that confirmed them. */
  begin(steps: Step[], index: ObjectIndex): void {
    const ids = new Set(steps.map(({ id }) => id));
    const free = this.#ready().filter((step) => ids.has(step.id) && !this.#needsLease(step));
    const first = free.slice(0, MOST_STEPS_A_PASS);
    if (first.length > 0) this.#launch(first, () => this.#runAll(first, this.#passOn(index, this.#cachedHolds())));
    this.#lookIn(0);
  }

  #lookIn(delay: number): void {
    clearTimeout(this.#timer);
    if (!this.#running) return;
    this.#timer = setTimeout(() => {
      const started = performance.now();
      let pause = LOOK_EVERY;
      try {
        this.#look();
      } catch (error) {
        this.services.log.error({ err: error }, "the queue cannot go on at the moment");
        pause = 2000;
      }
      // However long the queue, looking at it takes a tenth of the time at most.
      this.#lookIn(Math.max(pause, 9 * (performance.now() - started)));
    }, delay);
  }

  #look(): void {
    const { services } = this;
    const { cache, operations, database } = services;
    for (const id of this.#memories.keys()) if (!operations.current(id)) this.#memories.delete(id);
    if (!cache.live) {
      // A job may come and go unseen.
      for (const memory of this.#memories.values()) memory.settle.reset();
      return;
    }
    const ready = this.#ready();
    if (ready.length === 0) return;

    const holds = this.#cachedHolds();
    const due = database.transaction(() =>
      ready.filter((step) => {
        const rabbit = cache.rabbit(step.rabbit);
        if (!rabbit || step.pending) return true;
        const situation = this.#memoryOf(step).situation(services, step, rabbit, holds.get(step.rabbit));
        return !showStandstill(services, step, nextMove(step, situation));
      }),
    );
    for (const [limited, all] of groupBy(due, (step) => this.#needsLease(step))) {
      const steps = all.slice(0, MOST_STEPS_A_PASS);
      if (limited && !this.#admitting) this.#launch(steps, () => this.#admit(steps));
      if (limited || this.#passes.size >= MOST_PASSES || this.#writers.pendingCount > 0) continue;
      this.#launch(steps, async () => this.#runAll(steps, this.#passOn(await this.#read(steps), this.#cachedHolds())));
    }
  }

  /** Counts who is out and writes under the Lease, so that no other Warren does either in between. */
  async #admit(steps: Step[]): Promise<void> {
    this.#admitting = true;
    try {
      const held = await this.#lease.tryAcquire().catch((error: unknown) => {
        const name = `${this.services.settings.leaseNamespace}/${LEASE_NAME}`;
        throw new Error(`The Lease ${name} cannot be taken: ${messageOf(error)}`, { cause: error });
      });
      if (!held) return;
      let inDoubt = false;
      try {
        const index = await this.#read(steps, true);
        const fleet = () => index.names().flatMap((name) => joinRabbit(index, name) ?? []);
        const pass = this.#passOn(index, holdsFor(this.services, this.#claimsWith(steps), fleet));
        const mayWrite = () => pass.mayWrite() && held.coversWrite();
        await this.#runAll(steps, { ...pass, mayWrite, onDoubt: () => (inDoubt = true) });
      } finally {
        if (inDoubt) held.abandon();
        else await held.release();
      }
    } finally {
      this.#admitting = false;
    }
  }

  /** Whatever the cache makes of a step, one that is about to run must have been counted. */
  #claimsWith(steps: Step[]): Claim[] {
    const claims = this.claims();
    const inLine = new Set(claims.map(({ rabbit }) => rabbit));
    const others = steps.filter(({ rabbit }) => !inLine.has(rabbit));
    return [
      ...claims,
      ...others.map(({ rabbit, operation: { request } }) => ({ rabbit, request, startsDrain: false })),
    ];
  }

  #launch(steps: Step[], work: () => Promise<void>): void {
    for (const { rabbit } of steps) this.#busy.add(rabbit);
    const pass = work()
      .catch((error: unknown) => this.#stall(steps, error))
      .finally(() => {
        for (const step of steps) {
          const memory = this.#memoryOf(step);
          // The jitter keeps two Warrens from always reaching for the Lease in the same order.
          memory.notBefore = Math.max(memory.notBefore, Date.now() + REST_AFTER_RUN * (0.5 + Math.random() / 2));
          this.#busy.delete(step.rabbit);
        }
        this.#passes.delete(pass);
      });
    this.#passes.add(pass);
  }

  async #runAll(steps: Step[], pass: Pass): Promise<void> {
    const run = (step: Step) =>
      runStep(this.services, step.id, this.#memoryOf(step), pass).catch((error: unknown) => {
        pass.onDoubt?.();
        this.#stall([step], error);
      });
    await Promise.all(steps.map((step) => this.#writers(run, step)));
  }

  #stall(steps: Step[], error: unknown): void {
    const { operations, database, log } = this.services;
    log.warn({ err: error }, "steps must wait");
    for (const step of steps) this.#memoryOf(step).backOff();
    const waiting = { on: "cluster" as const, waitsFor: `a fault to clear. ${messageOf(error)}`, expectedAt: null };
    const unfinished = steps.flatMap(({ id }) => operations.current(id) ?? []).filter(isUnfinished);
    try {
      database.transaction(() => {
        for (const { id } of unfinished) operations.update(id, { state: "waiting", waiting });
      });
    } catch {
      // The record itself is at fault, and every page says so.
    }
  }

  /** Each rabbit's oldest active step, unless it is running or resting. */
  #ready(): Step[] {
    const now = Date.now();
    return [...groupBy(this.services.operations.active(), ({ rabbit }) => rabbit).values()].flatMap(([step]) =>
      step && this.#running && !this.#busy.has(step.rabbit) && this.#memoryOf(step).notBefore <= now ? [step] : [],
    );
  }

  /** Even for a rabbit that is out already: someone may put it back between our read and our write. */
  #needsLease(step: Step): boolean {
    const { action, override } = step.operation.request;
    return hasLimits(this.services) && takesOut(action) && !override && isUnfinished(step);
  }

  #read(steps: Step[], wholeFleet = false): Promise<ObjectIndex> {
    const actions = steps.map(({ operation }) => operation.request.action);
    return readFor(this.services, {
      names: steps.map(({ rabbit }) => rabbit),
      ...freshNeeds(actions, this.services.settings),
      wholeFleet,
    });
  }

  #passOn(index: ObjectIndex, holds: Pass["holds"]): Pass {
    const readAt = performance.now();
    return { index, holds, mayWrite: () => this.#running && performance.now() - readAt < READ_STAYS_FRESH_FOR };
  }

  #cachedHolds(): Pass["holds"] {
    return holdsFor(this.services, this.claims(), () => this.services.cache.rabbits());
  }

  #memoryOf({ id }: Step): StepMemory {
    const memory = this.#memories.get(id) ?? new StepMemory();
    this.#memories.set(id, memory);
    return memory;
  }
}
