// When each rabbit was in service, out or unknown. Every row carries the running totals up to its time, so a period's
// totals are the difference of two rows, however many changes lie between. Rows must therefore be added in order of time.
import { ONE_ACT } from "@/lib/model/outages/notes";
import type { Database } from "@/lib/store/database";
import { CAUSES, type HistoryState, isCause, type Standing, UNKNOWN } from "./causes";

/** `wasOut` is how it last stood when that was known, so that a gap does not make two outages of one. */
export type RabbitRow = Standing & { rabbit: string; at: number; wasOut: number; outMs: number; outages: number };
/** How many rabbits were in a state from this time on, and the rabbit-milliseconds spent in it before. */
export type FleetRow = { state: HistoryState; at: number; rabbits: number; totalMs: number };

const RABBIT_COLUMNS = "rabbit, at, state, reason, was_out AS wasOut, out_ms AS outMs, outages";

/** Each rabbit's last row at or before `?1`, found by stepping from name to name. */
const ROWS_AT = `
  WITH RECURSIVE names (name) AS (
    SELECT min(rabbit) FROM history
    UNION ALL SELECT (SELECT min(rabbit) FROM history WHERE rabbit > name) FROM names WHERE name NOT NULL
  )
  SELECT ${RABBIT_COLUMNS} FROM names CROSS JOIN history
  ON rabbit = name AND at = (SELECT max(at) FROM history WHERE rabbit = name AND at <= ?1)`;

export const rabbitRowsAt = (database: Database, time: number) =>
  new Map(database.all<RabbitRow>(ROWS_AT, [time]).map((row) => [row.rabbit, row]));

export function fleetRowsAt(database: Database, time: number): Map<HistoryState, FleetRow> {
  const sql = `
    SELECT state, at, rabbits, total_ms AS totalMs FROM json_each(?2) CROSS JOIN fleet_history
    ON state = value AND at = (SELECT max(at) FROM fleet_history WHERE state = value AND at <= ?1)`;
  const states = JSON.stringify([...CAUSES, "in-service", "unknown", "absent"] satisfies HistoryState[]);
  return new Map(database.all<FleetRow>(sql, [time, states]).map((row) => [row.state, row]));
}

export const outMsAt = (row: RabbitRow | undefined, time: number) =>
  row ? row.outMs + (isCause(row.state) ? time - row.at : 0) : 0;

export const totalMsAt = (row: FleetRow | undefined, time: number) =>
  row ? row.totalMs + row.rabbits * (time - row.at) : 0;

export class History {
  #rabbits: Map<string, RabbitRow>;
  #fleet: Map<HistoryState, FleetRow>;

  constructor(private readonly database: Database) {
    this.#rabbits = rabbitRowsAt(database, Number.MAX_SAFE_INTEGER);
    this.#fleet = fleetRowsAt(database, Number.MAX_SAFE_INTEGER);
  }

  get isEmpty(): boolean {
    return this.#rabbits.size === 0;
  }

  current(rabbit: string): Standing | undefined {
    return this.#rabbits.get(rabbit);
  }

  /** The rabbits that are in the fleet. */
  names(): string[] {
    return [...this.#rabbits.values()].filter(({ state }) => state !== "absent").map(({ rabbit }) => rabbit);
  }

  differs(rabbit: string, { state, reason }: Standing): boolean {
    const current = this.current(rabbit);
    return current?.state !== state || current.reason !== reason;
  }

  /** A time before the latest change, as after the clock was set back, counts as the time of that change. */
  record(time: number, standings: Iterable<readonly [rabbit: string, standing: Standing]>): void {
    const changed = [...standings].filter(([rabbit, standing]) => this.differs(rabbit, standing));
    if (changed.length === 0) return;
    this.database.transaction(() => {
      const at = Math.max(Math.round(time), ...[...this.#fleet.values()].map((row) => row.at));
      const moves = new Map<HistoryState, number>();
      for (const [rabbit, standing] of changed) {
        const before = this.#rabbits.get(rabbit);
        if (before) moves.set(before.state, (moves.get(before.state) ?? 0) - 1);
        moves.set(standing.state, (moves.get(standing.state) ?? 0) + 1);
        this.#addRabbitRow(rabbit, at, standing, before);
      }
      for (const [state, more] of moves) this.#addFleetRow(state, at, more);
    }, "lazy");
  }

  /** For rows that were written by a clock that was ahead. */
  forgetFrom(time: number): void {
    for (const table of ["history", "fleet_history"]) this.database.run(`DELETE FROM ${table} WHERE at >= ?`, [time]);
    this.#rabbits = rabbitRowsAt(this.database, time);
    this.#fleet = fleetRowsAt(this.database, time);
  }

  loseSight(time: number): void {
    this.record(
      time,
      this.names().map((name) => [name, UNKNOWN]),
    );
  }

  #addRabbitRow(rabbit: string, time: number, { state, reason }: Standing, before: RabbitRow | undefined): void {
    // A reason that follows its change closely belongs to it.
    const at = before?.state === state && before.reason === null && time - before.at < ONE_ACT ? before.at : time;
    const wasOut = state === "unknown" ? (before?.wasOut ?? 0) : Number(isCause(state));
    const outages = (before?.outages ?? 0) + Number(wasOut > (before?.wasOut ?? 0));
    const row = { rabbit, at, state, reason, wasOut, outMs: outMsAt(before, at), outages };
    this.database.run("INSERT OR REPLACE INTO history VALUES (?, ?, ?, ?, ?, ?, ?)", Object.values(row));
    this.database.mirror(this.#rabbits, rabbit, row);
  }

  #addFleetRow(state: HistoryState, at: number, more: number): void {
    const before = this.#fleet.get(state);
    const row = { state, at, rabbits: (before?.rabbits ?? 0) + more, totalMs: totalMsAt(before, at) };
    this.database.run("INSERT OR REPLACE INTO fleet_history VALUES (?, ?, ?, ?)", Object.values(row));
    this.database.mirror(this.#fleet, state, row);
  }
}
