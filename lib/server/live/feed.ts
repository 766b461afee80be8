// The source of the live pages. It keeps every rabbit's row as JSON, and emits the messages that the event streams send
// on. A change recomputes only the rows that it touches, once for all browsers.
import { EventEmitter } from "node:events";
import type { Chance, Clock } from "@/lib/common/clock";
import { type Json, jsonList, jsonObject, toJson } from "@/lib/common/json";
import type { Log } from "@/lib/common/log";
import { WorkQueue } from "@/lib/common/work-queue";
import type { Memories } from "@/lib/maintenance/engine/memory/memories";
import type { Workers } from "@/lib/maintenance/operations/workers";
import { compareNames } from "@/lib/model/hostlists/hostlist";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import type { AuditRecord } from "@/lib/record/audit/record";
import type { History } from "@/lib/record/history/history";
import type { ProblemWatch } from "@/lib/record/problems/problem-watch";
import type { ComputeDrainStore } from "@/lib/store/compute-drain-store";
import type { ProblemStore } from "@/lib/store/problem-store";
import { toFleetRow } from "./fleet-row";
import type { FleetRow, Message, Overview } from "./messages";
import { type OverviewNeeds, overviewOf } from "./overview";

type Needs = OverviewNeeds & {
  record: AuditRecord;
  history: History;
  problems: ProblemStore;
  problemWatch: ProblemWatch;
  computeDrains: ComputeDrainStore;
  workers: Workers;
  memories: Memories;
  clock: Clock;
  chance: Chance;
  log: Log;
};

/**
 * Changes are batched into deltas. A lone change goes out at once. After a delta, the next waits this many milliseconds
 * for each rabbit that was touched, up to the maximum, since a burst tends to touch the same rows again.
 */
const GATHER_FOR_EACH_ROW = 15;
const GATHER_AT_MOST = 150;
const OVERVIEW_AT_MOST_EVERY = 250;

/** Not `FleetRow`: this type comes from the code, so the endpoint's check notices a field that the schema lacks. */
type BuiltRow = ReturnType<typeof toFleetRow>;
type MessageOf<Type extends Message["type"]> = Extract<Message, { type: Type }>;

/**
 * A cached row. It is `partial` if it was built before the first full read of the cluster. Pages show such a row, but
 * no `row` event is emitted for it.
 */
type Kept = { row: FleetRow; json: Json<BuiltRow>; bytes?: Buffer; partial: boolean };

export class Feed extends EventEmitter<{
  /** A message for the event streams. */
  message: [json: string];
  /** A row is new or has changed. */
  row: [row: FleetRow, before: FleetRow | undefined];
}> {
  readonly #kept = new Map<string, Kept>();
  /** The rabbits whose rows must be recomputed. */
  readonly #touched = new Set<string>();
  /** The rabbits' names, sorted. Null when that must be done again. */
  #order: string[] | null = null;
  #cancelGathering: (() => void) | undefined;
  #gatherUntil = 0;
  readonly #queue: WorkQueue;
  /** The next tick must send an "activity" message. */
  #activity = false;
  #jobsChanged = false;
  #lastOverview = "";

  constructor(private readonly needs: Needs) {
    super();
    this.setMaxListeners(0);
    const { cache, operations, record, memories, database, clock, chance, log } = needs;
    const onError = (error: unknown) => log.error({ err: error }, "the pages cannot be told");
    this.#queue = new WorkQueue(() => this.#tick(), { clock, chance, onError, restFor: OVERVIEW_AT_MOST_EVERY });
    needs.problems.on("changed", ({ rabbit, closed }) => {
      if (rabbit) this.#touch([rabbit]);
      if (closed) this.#activity = true;
      this.#queue.wake("tick");
    });
    cache.on("touched", (names) => this.#touch(names));
    cache.on("status", () => {
      if (cache.ready) this.#flush();
      this.#sendOverview();
    });
    operations.on("step", ({ rabbit }) => this.#touch([rabbit]));
    memories.on("confirmedSafe", (name) => this.#touch([name]));
    needs.jobs.on("touched", (names) => this.#touch(names));
    needs.jobs.on("changed", () => {
      this.#jobsChanged = true;
      this.#queue.wake("tick", OVERVIEW_AT_MOST_EVERY);
    });
    needs.history.on("causes", (name) => this.#touch([name]));
    needs.computeDrains.on("changed", (name) => this.#touch([name]));
    needs.computeManagement.on("changed", () => this.#queue.wake("tick"));
    needs.workers.on("changed", () => {
      this.#activity = true;
      this.#queue.wake("tick");
    });
    database.on("fault", () => this.#queue.wake("tick"));
    record.on("entry", ({ rabbit, source }) => {
      this.#activity = true;
      this.#queue.wake("tick");
      if (source === "outside") this.#touch([rabbit]);
    });
  }

  stop(): void {
    void this.#queue.stop();
    this.#cancelGathering?.();
  }

  overview() {
    return { ...overviewOf(this.needs), problems: this.needs.problemWatch.current().lines() } satisfies Overview;
  }

  row(name: string): FleetRow | undefined {
    this.#flush();
    return this.#kept.get(name)?.row;
  }

  rows(): FleetRow[] {
    return this.#inOrder().map(({ row }) => row);
  }

  /** Every row, by name. Each row's bytes are kept, as encoding them anew would be most of the work of a request. */
  fleetJson() {
    const rows = this.#inOrder().map((kept) => (kept.bytes ??= Buffer.from(`,${kept.json}`)));
    const withCommasBetween = rows.map((bytes, at) => (at === 0 ? bytes.subarray(1) : bytes));
    const start = Buffer.from(`{"stale":${!this.needs.cache.live},"rabbits":[`);
    const whole = Buffer.concat([start, ...withCommasBetween, Buffer.from("]}")]);
    return whole as Json<{ stale: boolean; rabbits: BuiltRow[] }, typeof whole>;
  }

  snapshotJson(): string {
    return jsonObject<MessageOf<"snapshot">>({
      type: toJson("snapshot"),
      rows: jsonList(this.#inOrder().map(({ json }) => json)),
      overview: toJson(this.overview()),
    });
  }

  #inOrder(): Kept[] {
    this.#flush();
    this.#order ??= [...this.#kept.keys()].sort(compareNames);
    return this.#order.flatMap((name) => this.#kept.get(name) ?? []);
  }

  #touch(names: string[]): void {
    for (const name of names) this.#touched.add(name);
    const { cache, clock } = this.needs;
    // During start-up, each kind that is listed changes every row. With no stream open, do not recompute them each
    // time: whoever asks for rows flushes first.
    if (!cache.ready && this.listenerCount("message") === 0) return;
    this.#cancelGathering ??= clock.after(Math.max(0, this.#gatherUntil - clock.elapsed()), () => this.#flush());
  }

  /** Recomputes the touched rows, and emits one delta. */
  #flush(): void {
    const { cache, clock } = this.needs;
    this.needs.problemWatch.catchUp();
    this.#cancelGathering?.();
    this.#cancelGathering = undefined;
    if (this.#touched.size === 0 || !cache.showable) return;
    this.#gatherUntil = clock.elapsed() + Math.min(GATHER_AT_MOST, GATHER_FOR_EACH_ROW * this.#touched.size);

    const changed: Json<BuiltRow>[] = [];
    const removed: string[] = [];
    const touched: string[] = [];
    for (const name of this.#touched) {
      const rabbit = cache.rabbit(name);
      if (rabbit) touched.push(name);
      const isInFleet = rabbit && (!rabbit.retired || rabbit.missing);
      const json = isInFleet ? this.#recompute(rabbit) : null;
      if (json) changed.push(json);
      if (!isInFleet && this.#kept.delete(name)) removed.push(name);
    }
    this.#touched.clear();
    if (touched.length + removed.length === 0) return;
    if (removed.length > 0) this.#order = null;
    this.#queue.wake("tick", OVERVIEW_AT_MOST_EVERY);
    const delta = jsonObject<MessageOf<"delta">>({
      type: toJson("delta"),
      rows: jsonList(changed),
      removed: toJson(removed),
      touched: toJson(touched),
    });
    this.emit("message", delta);
  }

  /** Rebuilds a rabbit's row. Returns its JSON if that has changed, and otherwise null. */
  #recompute(rabbit: Rabbit): Json<BuiltRow> | null {
    const row = toFleetRow(this.needs, rabbit);
    const json = toJson(row);
    const before = this.#kept.get(rabbit.name);
    const partial = !this.needs.cache.ready;
    this.#kept.set(rabbit.name, { row, json, partial });
    if (!before) this.#order = null;
    const lastEmitted = before?.partial ? undefined : before;
    if (!partial && json !== lastEmitted?.json) this.emit("row", row, lastEmitted?.row);
    return json === before?.json ? null : json;
  }

  /**
   * Sends the overview and the other messages that are not rows. The overview takes time in proportion to the fleet, so
   * it is built here, at a limited rate, where it does not delay a delta.
   */
  #tick(): number {
    this.#sendOverview();
    if (this.#activity) this.#send({ type: "activity" });
    if (this.#jobsChanged) this.#send({ type: "jobs" });
    this.#activity = this.#jobsChanged = false;
    return Infinity;
  }

  #sendOverview(): void {
    if (this.listenerCount("message") === 0) {
      // No stream is open, and a new one gets the overview in its snapshot.
      this.#lastOverview = "";
      return;
    }
    const json = JSON.stringify({ type: "overview", overview: this.overview() } satisfies Message);
    if (json !== this.#lastOverview) this.emit("message", json);
    this.#lastOverview = json;
  }

  #send(message: Message): void {
    this.emit("message", JSON.stringify(message));
  }
}
