// The steps that are in line to take a rabbit out. Whenever something changes, this runs the scheduler on the cache,
// remembers what each step must wait for, and wakes the rabbits whose wait has changed. That can hold a step back, but
// under a limit it never lets one write: only a permit, from a fresh count, does that (admission.ts).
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

/**
 * The fleet as the limits count it. Null if a Node cannot be read, so that nobody can tell who is out. `fleet` is
 * costly, and is called only if there are limits.
 */
export function membersOf(settings: LimitPolicy, observer: Observer, fleet: () => Rabbit[]): Member[] | null {
  const rabbits = settings.limits.length > 0 ? fleet() : [];
  if (rabbits.some(({ nodeKnown }) => !nodeKnown)) return null;
  return rabbits.map((rabbit) =>
    toMember(rabbit, placeWithoutNode(observer.lastNode(rabbit.name), settings.labelsByRabbit.get(rabbit.name))),
  );
}

type PlaceInLine = Pick<Claim, "step" | "arrival" | "knownOut" | "sent" | "placed">;

/** A claim is what the scheduler is told of a step that wants to take its rabbit out. */
export const claimOf = (settings: LimitPolicy, situation: Situation, place: PlaceInLine): Claim => ({
  ...place,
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
  /** On the monotonic clock. */
  #lastDrainStart: number;
  /** By step id: the result of the last count. `waiting` is undefined for a step that may go. */
  #counted = new Map<number, { rabbit: string; waiting: Waiting | undefined }>();

  constructor(
    private readonly needs: Needs,
    private readonly wake: (rabbit: string) => void,
  ) {
    const { clock, chance, database, cache, operations, settings, log } = needs;
    this.#stored = new StoredMap(database, "last start");
    // The monotonic clock starts anew with the process, so the last start is stored as a time of day, and converted
    // here.
    this.#lastDrainStart = clock.elapsed() - Math.max(0, clock.now() - (this.#stored.get("drain") ?? 0));
    const onError = (error: unknown) => log.error({ err: error }, "turns cannot be given out");
    this.#queue = new WorkQueue(() => this.#count(), { clock, chance, onError, restFor: COUNT_AT_MOST_EVERY });
    cache.on("touched", () => {
      if (this.#counted.size > 0) this.#queue.wake("count");
    });
    operations.on("step", (step) => {
      if (this.#counted.size > 0 || mayHaveToWait(settings, requestOf(step))) this.#queue.wake("count");
    });
  }

  stop(): Promise<void> {
    return this.#queue.stop();
  }

  /**
   * What the step must wait for, by the last count. A step that is new to the line is counted now. Its rabbit is woken
   * when the answer changes.
   */
  waitOf(step: Step): Waiting | undefined {
    const counted = this.#counted.get(step.id);
    if (!counted && this.#isListed(step)) this.countAgain();
    return this.#counted.get(step.id)?.waiting;
  }

  /**
   * Counts now, and not after the usual short rest. For when the line has changed at a stroke, as when a window opens.
   */
  countAgain(): void {
    const nextCountIn = this.#count();
    this.#queue.wake("count", nextCountIn);
  }

  /** Checks `atOnce` again for a step that is about to begin, as other steps may have begun since the last count. */
  atOnceWaitOf(step: Step): Waiting | undefined {
    const { id } = step.operation;
    const request = requestOf(step);
    if (request.atOnce === undefined || hasBegun(step)) return undefined;
    const others = this.needs.operations.stepsOf(id).filter((other) => other.id !== step.id);
    const places = atOnceAmong(this.needs, request, others);
    return places.taken >= places.most ? atOnceWait(places) : undefined;
  }

  /**
   * Checks the drain buffer again for a step that is about to drain, as another drain may have started since the last
   * count.
   */
  bufferWaitOf({ id }: Step): Waiting | undefined {
    const { operations, settings, clock } = this.needs;
    const starting = operations.active().some((other) => other.id !== id && other.pending?.startsDrain);
    const left = starting ? settings.drainBuffer : this.#nextDrainIn();
    return left > 0 ? bufferWait(clock.now() + left) : undefined;
  }

  /**
   * Starts the drain buffer. Call it once a drain's first taint is on: an attempt that failed must not delay other
   * drains.
   */
  recordDrainStart(): void {
    const { clock, settings, database } = this.needs;
    if (settings.drainBuffer === 0) return;
    this.#stored.set("drain", clock.now());
    database.afterCommit(() => (this.#lastDrainStart = clock.elapsed()));
  }

  claimFor(step: Step, rabbit: Rabbit): Claim {
    const { id, arrival, sawOut, made, operation } = step;
    // Taking out a rabbit that the requester saw out already needs no new slot. For a planned step that may be long
    // ago, and a fault today may be a new one. So it counts only while the rabbit is disabled or drained.
    const wasOut = sawOut && (!operation.request.planned || isWithheld(rabbit));
    return claimOf(this.needs.settings, this.needs.situations.ofStep(step, rabbit), {
      step: id,
      arrival,
      knownOut: wasOut || (hasBegun(step) && made.some(({ kind }) => TAKING_OUT.includes(kind))),
      sent: hasSent(step),
      placed: mayHaveBegun(step),
    });
  }

  /** The claims of all steps in line. The steps whose ids are in `also` are included even if they are not in line. */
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

  /**
   * What each claim must wait for, by step id. A step that may go has no entry. `planned` has the `atOnce` of a request
   * that is only being previewed, and so has no stored steps to count.
   */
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

  /**
   * Whether the step is in line. A step that something else stops, such as a question or a gate, is not, so that it
   * keeps no slot from others. But a step whose unresolved write may yet take its rabbit out always is.
   */
  #isListed(step: Step): boolean {
    const { state, waiting, pending } = step;
    const request = requestOf(step);
    if (!step.task || !mayHaveToWait(this.needs.settings, request)) return false;
    if (pending && !isBookkeeping(pending.change)) return true;
    const stopped = waiting?.on === "cluster" || (waiting?.on === "paused" && request.source === "rule");
    return hasTask(step) && state !== "needs-answer" && !stopped && !gateOf(this.needs.clock, step);
  }

  /**
   * Runs the scheduler, and wakes the rabbits whose wait has changed. Returns the milliseconds until the drain buffer
   * ends, which is the only change that no event announces.
   */
  #count(): number {
    const before = this.#counted;
    const claims = this.claims();
    // Read this before scheduling. The buffer can run out while the scheduler runs. Read afterwards, it would be 0 and
    // set no timer, and a step that has just been told to wait for the buffer would never be woken.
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
