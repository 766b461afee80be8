// The steps that stand in line to take a rabbit out, and what the scheduler makes of them by the cache. That tells
// which ones to wake. It can hold a step back, but under a limit only a fresh count lets one go: see admission.ts.
import { WorkQueue } from "@/lib/common/work-queue";
import { remainingStages, takesOut } from "@/lib/maintenance/actions";
import { isWaitingMark } from "@/lib/maintenance/changes";
import { type Member, toMember } from "@/lib/maintenance/limits";
import { isSameWait, type Waiting } from "@/lib/maintenance/progress";
import { bufferWait, type Claim, schedule } from "@/lib/maintenance/schedule";
import type { Request, Situation } from "@/lib/maintenance/situation";
import { startsDrain } from "@/lib/maintenance/stages";
import type { Step } from "@/lib/operations/operation";
import { isHeldOut } from "@/lib/rabbits/condition";
import type { Rabbit } from "@/lib/rabbits/rabbit";
import { StoredMap } from "@/lib/store/stored-map";
import type { Services } from "./services";
import { situationOf } from "./situation-of";

const COUNT_AT_MOST_EVERY = 100;
const TAKING_OUT = ["disable", "stop-jobs", "drain", "cordon"];

export const takesTurns = ({ settings: { limits, drainBuffer } }: Services, { action }: Pick<Request, "action">) =>
  takesOut(action) && (limits.length > 0 || (action === "drain" && drainBuffer > 0));

/** Null when who is out cannot be told. `fleet` is asked for only when there is something to count. */
export function membersOf({ settings, observer }: Services, fleet: () => Rabbit[]): Member[] | null {
  const rabbits = settings.limits.length > 0 ? fleet() : [];
  if (rabbits.some(({ nodeKnown }) => !nodeKnown)) return null;
  return rabbits.map((rabbit) => toMember(rabbit, observer.lastNode(rabbit.name)));
}

export const claimOf = (situation: Situation, place: Pick<Claim, "step" | "arrival" | "knownOut" | "sent">): Claim => ({
  ...place,
  rabbit: situation.rabbit.name,
  source: situation.request.source,
  override: situation.request.override,
  idle: situation.rabbit.jobs?.length === 0,
  startsDrain: startsDrain(situation.rabbit, remainingStages(situation)),
});

const hasSent = ({ pending }: Step) => pending !== null && !isWaitingMark(pending.change);

export class Line {
  readonly #queue: WorkQueue;
  readonly #stored: StoredMap<number>;
  #lastDrainStart: number;
  #counted = new Map<number, { rabbit: string; waiting: Waiting | undefined }>();

  constructor(
    private readonly services: Services,
    private readonly wake: (rabbit: string) => void,
  ) {
    const { clock, chance, database, settings, cache, operations, log } = services;
    this.#stored = new StoredMap(database, "last start");
    // Only the time of day outlives a restart.
    this.#lastDrainStart = clock.elapsed() - Math.max(0, clock.now() - (this.#stored.get("drain") ?? 0));
    const onError = (error: unknown) => log.error({ err: error }, "turns cannot be given out");
    this.#queue = new WorkQueue(() => this.#count(), { clock, chance, onError, restFor: COUNT_AT_MOST_EVERY });
    if (settings.limits.length === 0 && settings.drainBuffer === 0) return;
    cache.on("touched", () => this.#counted.size > 0 && this.#queue.wake("line"));
    operations.on("step", () => this.#queue.wake("line"));
  }

  stop(): Promise<void> {
    return this.#queue.stop();
  }

  /** Its rabbit is woken when this changes. */
  waitOf(step: Step): Waiting | undefined {
    if (!this.#counted.has(step.id) && this.#isInLine(step)) this.#queue.wake("line", this.#count());
    return this.#counted.get(step.id)?.waiting;
  }

  /** For a step that is about to start a drain: turns are given out ahead of time, and another may have started since. */
  bufferWaitOf({ id }: Step): Waiting | undefined {
    const { operations, settings, clock } = this.services;
    const starting = operations.active().some((other) => other.id !== id && other.pending?.startsDrain);
    const left = starting ? settings.drainBuffer : this.#nextDrainIn();
    return left > 0 ? bufferWait(clock.now() + left) : undefined;
  }

  /** A drain counts as started once its first taint is on, and not when that is tried. */
  noteDrainStart(): void {
    const { clock, settings, database } = this.services;
    if (settings.drainBuffer === 0) return;
    this.#stored.set("drain", clock.now());
    database.afterCommit(() => (this.#lastDrainStart = clock.elapsed()));
  }

  /** `also` are counted even if they keep no place in line. */
  claims(also: ReadonlySet<number> = new Set()): Claim[] {
    const { services } = this;
    return services.operations.active().flatMap((step) => {
      const rabbit = (also.has(step.id) || this.#isInLine(step)) && services.cache.rabbit(step.rabbit);
      if (!rabbit) return [];
      const { id, arrival, sawOut, made, pending } = step;
      const knownOut = (sawOut ?? isHeldOut(rabbit)) || made.some(({ kind }) => TAKING_OUT.includes(kind));
      const claim = claimOf(situationOf(services, step, rabbit), { step: id, arrival, knownOut, sent: hasSent(step) });
      return pending?.startsDrain ? { ...claim, startsDrain: true } : claim;
    });
  }

  schedule(fleet: () => Rabbit[], claims: Claim[]): Map<number, Waiting> {
    const { services } = this;
    const { limits, drainBuffer } = services.settings;
    if (claims.length === 0) return new Map();
    const pace = { limits, drainBuffer, nextDrainIn: this.#nextDrainIn() };
    return schedule(membersOf(services, fleet), claims, pace, services.clock.now());
  }

  #nextDrainIn(): number {
    const { clock, settings } = this.services;
    return Math.max(0, this.#lastDrainStart + settings.drainBuffer - clock.elapsed());
  }

  /** A step that cannot go on anyway keeps no place, unless a write of its own may yet take its rabbit out. */
  #isInLine(step: Step): boolean {
    const { state, waiting, operation } = step;
    if (!takesTurns(this.services, operation.request)) return false;
    const stopped = waiting?.on === "cluster" || waiting?.on === "paused";
    return hasSent(step) || ((state === "running" || state === "waiting") && !stopped);
  }

  /** Returns when the passing of time alone may next change a turn. */
  #count(): number {
    const [before, claims] = [this.#counted, this.claims()];
    const waits = this.schedule(() => this.services.cache.rabbits(), claims);
    this.#counted = new Map(claims.map(({ step, rabbit }) => [step, { rabbit, waiting: waits.get(step) }]));
    for (const [step, { rabbit, waiting }] of this.#counted) {
      if (!isSameWait(waiting, before.get(step)?.waiting)) this.wake(rabbit);
    }
    for (const [step, { rabbit, waiting }] of before) if (waiting && !this.#counted.has(step)) this.wake(rabbit);
    return (claims.length > 0 && this.#nextDrainIn()) || Infinity;
  }
}
