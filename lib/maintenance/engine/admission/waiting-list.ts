// The steps that stand in line to take a rabbit out, and what the scheduler makes of them by the cache. That tells
// which ones to wake. It can hold a step back, but under a limit only a fresh count lets one go: see admission.ts.
import type { ClusterCache } from "@/lib/cluster/cache";
import type { Chance, Clock } from "@/lib/common/clock";
import type { Log } from "@/lib/common/log";
import { WorkQueue } from "@/lib/common/work-queue";
import { DESCRIPTORS, remainingStages, takesOut } from "@/lib/maintenance/actions/actions";
import { isBookkeeping, isWaitingMark } from "@/lib/maintenance/actions/changes";
import type { Memories } from "@/lib/maintenance/engine/memory/memories";
import type { Situations } from "@/lib/maintenance/engine/situations";
import type { OperationStore } from "@/lib/maintenance/operations/operation-store";
import { placeWithoutNode } from "@/lib/model/rabbits/place";
import { type Limit, type Member, toMember } from "@/lib/maintenance/scheduling/limits";
import { isSameWait, type Waiting } from "@/lib/maintenance/actions/progress";
import { bufferWait, type Claim, type Constraints, atOnceWait, schedule } from "@/lib/maintenance/scheduling/schedule";
import type { Request, Situation } from "@/lib/maintenance/actions/situation";
import { startsDrain } from "@/lib/maintenance/actions/stages";
import { hasTask, requestOf, type Step } from "@/lib/maintenance/operations/operation";
import { hasBegun, mayHaveBegun } from "@/lib/maintenance/operations/step-progress";
import { isWithheld } from "@/lib/model/rabbits/condition";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import type { Observer } from "@/lib/record/audit/observer/observer";
import type { Database } from "@/lib/store/database";
import { StoredMap } from "@/lib/store/stored-map";
import { gateOf } from "./gates";
import { atOnceAmong } from "./at-once";

/** The site's settings that can make a step wait for its turn. `drainBuffer` is in milliseconds. */
export type LimitPolicy = {
  limits: Limit[];
  drainBuffer: number;
  labelsByRabbit: Map<string, Record<string, string>>;
};

type Needs = {
  cache: ClusterCache;
  database: Database;
  observer: Observer;
  operations: OperationStore;
  memories: Memories;
  situations: Situations;
  clock: Clock;
  chance: Chance;
  log: Log;
  settings: LimitPolicy;
};

const COUNT_AT_MOST_EVERY = 100;
const TAKING_OUT = ["disable", "stop-jobs", "drain"];

/** Whether the site's limits or drain buffer cover the action. */
export const isLimited = ({ limits, drainBuffer }: LimitPolicy, action: Request["action"]) =>
  takesOut(action) && (limits.length > 0 || (DESCRIPTORS[action].writes.includes("evictions") && drainBuffer > 0));

export const mayHaveToWait = (settings: LimitPolicy, { action, atOnce }: Request) =>
  atOnce !== undefined || isLimited(settings, action);

/** Null when who is out cannot be told. `fleet` is asked for only when there is something to count. */
export function membersOf(settings: LimitPolicy, observer: Observer, fleet: () => Rabbit[]): Member[] | null {
  const rabbits = settings.limits.length > 0 ? fleet() : [];
  if (rabbits.some(({ nodeKnown }) => !nodeKnown)) return null;
  return rabbits.map((rabbit) =>
    toMember(rabbit, placeWithoutNode(observer.lastNode(rabbit.name), settings.labelsByRabbit.get(rabbit.name))),
  );
}

type PlaceInLine = Pick<Claim, "step" | "arrival" | "knownOut" | "sent" | "placed">;

export const claimOf = (settings: LimitPolicy, situation: Situation, standing: PlaceInLine): Claim => ({
  ...standing,
  rabbit: situation.rabbit.name,
  source: situation.request.source,
  override: situation.request.override,
  idle: situation.rabbit.jobs?.length === 0,
  startsDrain: settings.drainBuffer > 0 && startsDrain(situation, remainingStages(situation)),
});

const hasSent = ({ pending }: Step) => pending !== null && !isWaitingMark(pending.change);

export class WaitingList {
  readonly #queue: WorkQueue;
  readonly #stored: StoredMap<"last start">;
  #lastDrainStart: number;
  #counted = new Map<number, { rabbit: string; waiting: Waiting | undefined }>();

  constructor(
    private readonly needs: Needs,
    private readonly wake: (rabbit: string) => void,
  ) {
    const { clock, chance, database, cache, operations, settings, log } = needs;
    this.#stored = new StoredMap(database, "last start");
    // Only the time of day outlives a restart.
    this.#lastDrainStart = clock.elapsed() - Math.max(0, clock.now() - (this.#stored.get("drain") ?? 0));
    const onError = (error: unknown) => log.error({ err: error }, "turns cannot be given out");
    this.#queue = new WorkQueue(() => this.#count(), { clock, chance, onError, restFor: COUNT_AT_MOST_EVERY });
    cache.on("touched", () => this.#counted.size > 0 && this.#queue.wake("count"));
    operations.on("step", (step) => {
      if (this.#counted.size > 0 || mayHaveToWait(settings, requestOf(step))) this.#queue.wake("count");
    });
  }

  stop(): Promise<void> {
    return this.#queue.stop();
  }

  /** Its rabbit is woken when this changes. */
  waitOf(step: Step): Waiting | undefined {
    const counted = this.#counted.get(step.id);
    if (!counted && this.#isListed(step)) this.#queue.wake("count", this.#count());
    return this.#counted.get(step.id)?.waiting;
  }

  /** Who stands in line has changed all at once, as when a window opens. */
  countAgain(): void {
    this.#queue.wake("count", this.#count());
  }

  /** For a step that is about to begin: turns are given out ahead of time, and others may have begun since. */
  atOnceWaitOf(step: Step): Waiting | undefined {
    const [{ id }, request] = [step.operation, requestOf(step)];
    if (request.atOnce === undefined || hasBegun(step)) return undefined;
    const others = this.needs.operations.stepsOf(id).filter((other) => other.id !== step.id);
    const places = atOnceAmong(this.needs, request, others);
    return places.taken >= places.most ? atOnceWait(places) : undefined;
  }

  /** For a step that is about to start a drain: turns are given out ahead of time, and another may have started since. */
  bufferWaitOf({ id }: Step): Waiting | undefined {
    const { operations, settings, clock } = this.needs;
    const starting = operations.active().some((other) => other.id !== id && other.pending?.startsDrain);
    const left = starting ? settings.drainBuffer : this.#nextDrainIn();
    return left > 0 ? bufferWait(clock.now() + left) : undefined;
  }

  /** A drain counts as started once its first taint is on, and not when that is tried. */
  recordDrainStart(): void {
    const { clock, settings, database } = this.needs;
    if (settings.drainBuffer === 0) return;
    this.#stored.set("drain", clock.now());
    database.afterCommit(() => (this.#lastDrainStart = clock.elapsed()));
  }

  claimFor(step: Step, rabbit: Rabbit): Claim {
    const { id, arrival, sawOut, made, operation } = step;
    // What a person saw when they planned it says nothing of a fault today.
    const wasOut = sawOut && (!operation.request.planned || isWithheld(rabbit));
    return claimOf(this.needs.settings, this.needs.situations.ofStep(step, rabbit), {
      step: id,
      arrival,
      knownOut: wasOut || (hasBegun(step) && made.some(({ kind }) => TAKING_OUT.includes(kind))),
      sent: hasSent(step),
      placed: mayHaveBegun(step),
    });
  }

  /** `also` are counted even if they keep no place in line. */
  claims(also: ReadonlySet<number> = new Set()): Claim[] {
    const { operations, cache } = this.needs;
    return operations.active().flatMap((step) => {
      const rabbit = (also.has(step.id) || this.#isListed(step)) && cache.rabbit(step.rabbit);
      if (!rabbit) return [];
      const claim = this.claimFor(step, rabbit);
      const { pending } = step;
      return pending?.startsDrain ? { ...claim, startsDrain: true } : claim;
    });
  }

  /** `planned` are the places of requests that the list does not count itself. */
  schedule(fleet: () => Rabbit[], claims: Claim[], planned: Constraints["places"] = new Map()): Map<number, Waiting> {
    if (claims.length === 0) return new Map();
    const { settings, observer, clock } = this.needs;
    return schedule(membersOf(settings, observer, fleet), claims, this.#constraints(claims, planned), clock.now());
  }

  #constraints(claims: Claim[], planned: Constraints["places"] = new Map()): Constraints {
    const { operations, settings } = this.needs;
    const places = new Map(planned);
    for (const { step, arrival } of claims) {
      const current = operations.current(step);
      if (!current || requestOf(current).atOnce === undefined || places.has(arrival)) continue;
      const { operation } = current;
      places.set(arrival, atOnceAmong(this.needs, operation.request, operations.stepsOf(operation.id)));
    }
    return { limits: settings.limits, drainBuffer: settings.drainBuffer, nextDrainIn: this.#nextDrainIn(), places };
  }

  #nextDrainIn(): number {
    const { clock, settings } = this.needs;
    return Math.max(0, this.#lastDrainStart + settings.drainBuffer - clock.elapsed());
  }

  /** A step that cannot go on anyway keeps no place, unless a write of its own may yet take its rabbit out. */
  #isListed(step: Step): boolean {
    const [{ state, waiting, pending }, request] = [step, requestOf(step)];
    if (!step.task || !mayHaveToWait(this.needs.settings, request)) return false;
    if (pending && !isBookkeeping(pending.change)) return true;
    const stopped = waiting?.on === "cluster" || (waiting?.on === "paused" && request.source === "rule");
    return hasTask(step) && state !== "needs-answer" && !stopped && !gateOf(this.needs.clock, step);
  }

  /** Returns when the passing of time alone may next change a turn. */
  #count(): number {
    const [before, claims] = [this.#counted, this.claims()];
    // Read before the turns are given out. The buffer can run out while they are, and a step that has just been told to
    // wait for it would then never be looked at again.
    const bufferLeft = this.#nextDrainIn();
    const waits = this.schedule(() => this.needs.cache.rabbits(), claims);
    this.#counted = new Map(claims.map(({ step, rabbit }) => [step, { rabbit, waiting: waits.get(step) }]));
    for (const [step, { rabbit, waiting }] of this.#counted) {
      if (!isSameWait(waiting, before.get(step)?.waiting)) this.wake(rabbit);
    }
    for (const [step, { rabbit, waiting }] of before) if (waiting && !this.#counted.has(step)) this.wake(rabbit);
    return claims.length > 0 && bufferLeft > 0 ? bufferLeft : Infinity;
  }
}
