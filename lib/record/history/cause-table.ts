// Reads and writes the tables `causes` and `reasons`: why each rabbit was out of service, and the words given for it.
import { dequal } from "dequal";
import type { Cause } from "@/lib/model/outages/outage";
import type { Database, Value } from "@/lib/store/database";

/** Who did something, with which tool, and the id of its audit entry. */
type ActColumns = [by: string | null, via: string | null, entry: number | null];
type CauseRow = [
  id: number,
  rabbit: string,
  kind: Cause["kind"],
  origin: Cause["origin"],
  ...ActColumns,
  beganAt: number | null,
  seenAt: number,
  endedAt: number | null,
  undone: number,
  ...ActColumns,
];
type ReasonRow = [
  cause: number,
  position: number,
  at: number,
  text: string | null,
  ...ActColumns,
  later: number,
  maybeOlder: number,
];

const CAUSE_COLUMNS = `id, rabbit, kind, origin, "by", via, entry_id, began_at, seen_at, ended_at,
  undone, undone_by, undone_via, undone_entry_id`;
const REASON_COLUMNS = `cause_id, position, at, text, "by", via, entry_id, later, maybe_older`;

/** Fetches the rows as one JSON text, which is several times as fast as a result row for each. */
function select<Row>(database: Database, columns: string, source: string, values: Value[]): Row[] {
  const [all] = database.all<{ rows: string }>(
    `SELECT json_group_array(json_array(${columns})) AS rows FROM ${source}`,
    values,
  );
  return JSON.parse(all?.rows ?? "[]") as Row[];
}

/** Oldest first, each with its rabbit's name. */
export function readCauses(database: Database, condition: string, values: Value[] = []): [string, Cause][] {
  const causes = new Map<number, [string, Cause]>();
  const rows = select<CauseRow>(database, CAUSE_COLUMNS, `causes WHERE ${condition}`, values);
  for (const [id, rabbit, kind, origin, by, via, entry, beganAt, seenAt, endedAt, isUndone, ...undoer] of rows) {
    const undone = isUndone ? { by: undoer[0], via: undoer[1], entry: undoer[2] } : null;
    causes.set(id, [rabbit, { id, kind, origin, by, via, entry, beganAt, seenAt, endedAt, undone, reasons: [] }]);
  }
  const theirs = `reasons WHERE cause_id IN (SELECT id FROM causes WHERE ${condition})`;
  for (const row of select<ReasonRow>(database, REASON_COLUMNS, theirs, values)) {
    const [id, position, at, text, by, via, entry, later, maybeOlder] = row;
    const reasons = causes.get(id)?.[1].reasons ?? [];
    reasons[position] = { at, text, by, via, entry, later: later === 1, maybeOlder: maybeOlder === 1 };
  }
  return [...causes.values()].sort(([, a], [, b]) => a.seenAt - b.seenAt || (a.id ?? 0) - (b.id ?? 0));
}

/** Inserts or updates a cause, and returns it with its id. `before` is its stored version, if it has one. */
export function writeCause(database: Database, rabbit: string, cause: Cause, before?: Cause): Cause {
  const { kind, origin, by, via, entry, beganAt, seenAt, endedAt, undone, reasons } = cause;
  const undoing = [Number(undone !== null), undone?.by ?? null, undone?.via ?? null, undone?.entry ?? null];
  const values = [cause.id, rabbit, kind, origin, by, via, entry, beganAt, seenAt, endedAt, ...undoing];
  const id = database.run(
    `INSERT OR REPLACE INTO causes (${CAUSE_COLUMNS}) VALUES (${values.map(() => "?").join(", ")})`,
    values,
  );
  if (reasons.length < (before?.reasons.length ?? 0))
    database.run("DELETE FROM reasons WHERE cause_id = ? AND position >= ?", [id, reasons.length]);
  for (const [position, reason] of reasons.entries()) {
    if (dequal(reason, before?.reasons[position])) continue;
    const row = [id, position, reason.at, reason.text, reason.by, reason.via, reason.entry];
    const sql = `INSERT OR REPLACE INTO reasons (${REASON_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`;
    database.run(sql, [...row, Number(reason.later), Number(reason.maybeOlder)]);
  }
  return { ...cause, id };
}
