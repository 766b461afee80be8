// What Warren remembers of outages: each rabbit's causes, when it was in the fleet, and when Warren was not watching.
import { EventEmitter } from "node:events";
import { setImmediate } from "node:timers/promises";
import { dequal } from "dequal";
import type { Clock } from "@/lib/common/clock";
import { groupBy } from "@/lib/common/collections";
import type { Cause } from "@/lib/model/outages/outage";
import { type Outage, outagesOf, type Period, type Span } from "@/lib/model/outages/outages";
import type { Database } from "@/lib/store/database";
import { readCauses, writeCause } from "./cause-table";
import { EVER, Gaps, SILENCE } from "./gaps";

/** Times from a clock that ran ahead are corrected only if Warren went on for at most this long after the jump. */
const LONGEST_FALSE_TIME = 3_600_000;

const ALL_TIME: Period = { since: EVER, until: Infinity };

/**
 * A span is a part of an outage in which nothing changed. `outage` is the start of that outage, and serves as its id.
 */
export type OutageSpan = Span & { outage: number };

export class History extends EventEmitter<{
  /** A rabbit's causes have changed. */
  causes: [rabbit: string];
  /** Warren has a live view for the first time ever. */
  begun: [];
}> {
  readonly #gaps: Gaps;
  #open = new Map<string, Cause[]>();
  /** By rabbit. They are stored in the table `stays`. */
  #timesInFleet = new Map<string, Period[]>();
  /**
   * A compact cache of each rabbit's outages, for reports. Reading a year of them takes far longer than adding them up.
   */
  readonly #spans = new Map<string, OutageSpan[]>();
  #latestChange = EVER;

  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
  ) {
    super();
    this.#gaps = new Gaps(database, (since) => {
      for (const [rabbit, spans] of this.#spans) if ((spans.at(-1)?.until ?? EVER) > since) this.#spans.delete(rabbit);
    });
    this.load();
  }

  /** Reads the tables anew. Call this after writing to them directly. */
  load(): void {
    const open = groupBy(readCauses(this.database, "ended_at IS NULL"), ([rabbit]) => rabbit);
    this.#open = new Map([...open].map(([rabbit, rows]) => [rabbit, rows.map(([, cause]) => cause)]));
    const sql = "SELECT rabbit, joined_at AS since, left_at AS until FROM stays ORDER BY rabbit, joined_at";
    const rowsOf = groupBy(
      this.database.all<{ rabbit: string; since: number; until: number | null }>(sql),
      ({ rabbit }) => rabbit,
    );
    this.#timesInFleet = new Map(
      [...rowsOf].map(([rabbit, rows]) => [
        rabbit,
        rows.map(({ since, until }) => ({ since, until: until ?? Infinity })),
      ]),
    );
    this.#gaps.load();
    this.#spans.clear();
    this.#latestChange = EVER;
  }

  /**
   * The time to store with a change. If the clock was set back, this is just after the latest stored time instead, so
   * that changes keep their order.
   */
  now(): number {
    const now = Math.round(this.clock.now());
    const { lastSeen } = this.#gaps.state;
    const isFarBehindHeartbeat = now < lastSeen - SILENCE;
    const earliest = Math.max(this.#latestChange, isFarBehindHeartbeat ? lastSeen : EVER);
    return now < earliest ? earliest + 1 : now;
  }

  get watching(): boolean {
    return this.#gaps.state.watching;
  }

  /** Until when reports count the time as watched: now, or the start of the current gap. */
  countedUntil(): number {
    return this.watching ? this.now() : this.#gaps.state.lastSeen;
  }

  /** When Warren first had a live view. Before that, everything is unknown. */
  get begins(): number | null {
    return this.#gaps.state.closed[0]?.until ?? null;
  }

  gaps(): Period[] {
    return this.#gaps.all();
  }

  /** Every rabbit that has ever been in the fleet, with the times in which it was. */
  timesInFleet(): ReadonlyMap<string, Period[]> {
    return this.#timesInFleet;
  }

  /** Oldest first. */
  openCauses(rabbit: string): readonly Cause[] {
    return this.#open.get(rabbit) ?? [];
  }

  /** The rabbit's open causes, and those that this audit entry began, ended or gave a reason to. */
  causesWith(rabbit: string, entry: number): Cause[] {
    const condition = `rabbit = ?1 AND (ended_at IS NULL OR ?2 IN (entry_id, undone_entry_id)
      OR ?2 IN (SELECT reasons.entry_id FROM reasons WHERE cause_id = id))`;
    return readCauses(this.database, condition, [rabbit, entry]).map(([, cause]) => cause);
  }

  /** The spans of all the rabbit's outages, oldest first. */
  spansOf(rabbit: string): readonly OutageSpan[] {
    const spans =
      this.#spans.get(rabbit) ??
      outagesOf(this.#causesSeen(rabbit, ALL_TIME), this.gaps(), ALL_TIME).flatMap((outage) =>
        outage.spans.map(({ since, until, kind, reason, isFault, watched }) => ({
          since,
          until,
          kind,
          reason,
          isFault,
          watched,
          outage: outage.since,
        })),
      );
    this.#spans.set(rabbit, spans);
    return spans;
  }

  /**
   * Fills the cache of spans, and lets other work run between rabbits. Await this before anything that goes through
   * every rabbit's outages: just after a start, reading them in one go would block the process for seconds.
   */
  async readAll(signal?: AbortSignal): Promise<this> {
    for (const rabbit of this.#timesInFleet.keys()) {
      if (signal?.aborted) break;
      if (this.#spans.has(rabbit)) continue;
      this.spansOf(rabbit);
      await setImmediate();
    }
    return this;
  }

  /** The rabbit's outages that overlap the period, oldest first. */
  outages(rabbit: string, period: Period): Outage[] {
    const spans = this.spansOf(rabbit);
    const first = spans.find(({ until }) => until > period.since);
    const last = spans.findLast(({ since }) => since < period.until);
    if (!first || !last || first.since > last.since) return [];
    const until = spans.findLast(({ outage }) => outage === last.outage)?.until ?? Infinity;
    return outagesOf(this.#causesSeen(rabbit, { since: first.outage, until }), this.gaps(), period);
  }

  /** Call inside a transaction. `before` are the causes that `after` was made from. */
  save(rabbit: string, before: readonly Cause[], after: readonly Cause[], now: number): void {
    if (dequal(before, after)) return;
    const stored = after.map((cause) => {
      const was = before.find(({ id }) => id === cause.id);
      return dequal(was, cause) ? cause : writeCause(this.database, rabbit, cause, was);
    });
    const open = stored.filter(({ endedAt }) => endedAt === null);
    this.database.mirror(this.#open, rabbit, open.length > 0 ? open : undefined);
    this.#changed(now);
    this.#spans.delete(rabbit);
    this.database.afterCommit(() => this.emit("causes", rabbit));
  }

  /** Records that a rabbit has joined or left the fleet. Call inside a transaction. */
  setInFleet(rabbit: string, isInFleet: boolean): void {
    const periods = this.#timesInFleet.get(rabbit) ?? [];
    const last = periods.at(-1);
    if (isInFleet === (last?.until === Infinity)) return;
    const now = this.now();
    // A rabbit that is there at Warren's first start did not join then, so reports count its earlier time as unknown.
    const joinedAt = this.begins === null ? EVER : now;
    const since = last && !isInFleet ? last.since : joinedAt;
    this.database.run("INSERT OR REPLACE INTO stays VALUES (?, ?, ?)", [rabbit, since, isInFleet ? null : now]);
    const latest = { since, until: isInFleet ? Infinity : now };
    this.database.mirror(this.#timesInFleet, rabbit, [...periods.filter((other) => other.since !== since), latest]);
    this.#changed(now);
  }

  /** The heartbeat: records that Warren has a live view of the cluster now. */
  watch(): void {
    this.database.transaction(() => {
      if (this.begins === null) this.database.afterCommit(() => this.emit("begun"));
      this.#takeBackFalseTime();
      this.#gaps.watch(this.now());
    }, "lazy");
  }

  /** Begins a gap: the view has not been live since that time. */
  loseSight(since: number): void {
    const from = Math.max(Math.min(since, this.now()), this.#latestChange);
    this.database.transaction(() => this.#gaps.loseSight(from), "lazy");
  }

  #changed(now: number): void {
    this.#latestChange = now;
    if (this.watching) this.#gaps.watch(now);
  }

  #causesSeen(rabbit: string, { since, until }: Period): Cause[] {
    const bounds = [since, Math.min(until, -EVER)];
    return readCauses(this.database, "rabbit = ? AND seen_at BETWEEN ? AND ?", [rabbit, ...bounds]).map(
      ([, cause]) => cause,
    );
  }

  /**
   * Repairs the history after the system clock jumped ahead and was then corrected. The jump was stored as a gap, and
   * the present now lies inside that gap. Unless the times stored since are moved back, every later change would be
   * dated in the future too, to keep the order.
   */
  #takeBackFalseTime(): void {
    const { closed, lastSeen } = this.#gaps.state;
    const now = Math.round(this.clock.now());
    const jump = closed.findLast(({ since }) => since <= now);
    if (!jump || jump.since === EVER) return;
    const isBackInsideGap = now < jump.until - SILENCE;
    const timeSinceJump = lastSeen - jump.until;
    if (!isBackInsideGap || timeSinceJump > LONGEST_FALSE_TIME) return;
    const ahead = Math.min(Math.max(lastSeen, this.#latestChange) - now, jump.until - jump.since);
    const times = {
      causes: ["began_at", "seen_at", "ended_at"],
      reasons: ["at"],
      stays: ["joined_at", "left_at"],
      gaps: ["from_at", "to_at"],
    };
    for (const [table, columns] of Object.entries(times))
      for (const column of columns)
        this.database.run(
          `UPDATE OR REPLACE ${table} SET ${column} = min(?1, max(?2, ${column} - ?3)) WHERE ${column} > ?1`,
          [now, jump.since, ahead],
        );
    this.load();
    for (const rabbit of this.#open.keys()) this.database.afterCommit(() => this.emit("causes", rabbit));
  }
}
