// Causes and their reasons, to and from their tables.
import { dequal } from "dequal";
import type { Cause } from "@/lib/model/outages/outage";
import type { Database, Value } from "@/lib/store/database";

/** One JSON text for all, which is several times as fast as a row for each. */
const selectCauses = (condition: string) => `
  SELECT json_group_array(json_array(rabbit, json_object(
    'id', id, 'kind', kind, 'origin', origin, 'by', "by", 'via', via, 'entry', entry_id,
    'beganAt', began_at, 'seenAt', seen_at, 'endedAt', ended_at,
    'undone', json(iif(undone, json_object('by', undone_by, 'via', undone_via, 'entry', undone_entry_id), NULL)),
    'reasons', json((
      SELECT json_group_array(json_object(
        'at', at, 'text', text, 'by', "by", 'via', via, 'entry', entry_id,
        'later', json(iif(later, 'true', 'false')), 'maybeOlder', json(iif(maybe_older, 'true', 'false'))
      ) ORDER BY position) FROM reasons WHERE cause_id = id
    ))
  )) ORDER BY seen_at, id) AS found FROM causes WHERE ${condition}`;

/** Oldest first, each with its rabbit's name. */
export function readCauses(database: Database, condition: string, values: Value[] = []): [string, Cause][] {
  const [row] = database.all<{ found: string }>(selectCauses(condition), values);
  return JSON.parse(row?.found ?? "[]") as [string, Cause][];
}

/** `before` is the cause as it is stored, if it is. Returns it with its id. */
export function writeCause(database: Database, rabbit: string, cause: Cause, before?: Cause): Cause {
  const { kind, origin, by, via, entry, beganAt, seenAt, endedAt, undone, reasons } = cause;
  const undoing = [Number(undone !== null), undone?.by ?? null, undone?.via ?? null, undone?.entry ?? null];
  const values = [cause.id, rabbit, kind, origin, by, via, entry, beganAt, seenAt, endedAt, ...undoing];
  const id = database.run(`INSERT OR REPLACE INTO causes VALUES (${values.map(() => "?").join(", ")})`, values);
  if (reasons.length < (before?.reasons.length ?? 0))
    database.run("DELETE FROM reasons WHERE cause_id = ? AND position >= ?", [id, reasons.length]);
  for (const [position, reason] of reasons.entries()) {
    if (dequal(reason, before?.reasons[position])) continue;
    const row = [id, position, reason.at, reason.text, reason.by, reason.via, reason.entry];
    const sql = "INSERT OR REPLACE INTO reasons VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)";
    database.run(sql, [...row, Number(reason.later), Number(reason.maybeOlder)]);
  }
  return { ...cause, id };
}
