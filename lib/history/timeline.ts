import { isoTime } from "@/lib/common/clock";
import type { Database } from "@/lib/store/database";
import { CAUSE_LABELS, type HistoryState, type Standing } from "./causes";
import type { Period } from "./report";

const MOST_SPANS = 1000;

/** Oldest first, with no holes. Of very many spans it gives the latest, and `since` says where those begin. */
export function timelineOf(database: Database, rabbit: string, period: Period) {
  const sql = `
    SELECT at, state, reason FROM history WHERE rabbit = ?1 AND at < ?3
    AND at >= coalesce((SELECT max(at) FROM history WHERE rabbit = ?1 AND at <= ?2), ?2) ORDER BY at DESC LIMIT ${MOST_SPANS}`;
  const rows = database.all<Standing & { at: number }>(sql, [rabbit, period.since, period.until]).reverse();
  const firstAt = rows[0]?.at ?? period.until;
  if (rows.length < MOST_SPANS && firstAt > period.since)
    rows.unshift({ at: period.since, state: "unknown", reason: null });
  const labels: Record<HistoryState, string> = {
    ...CAUSE_LABELS,
    "in-service": "In service",
    unknown: "Unknown",
    absent: "Not in the fleet",
  };
  const spans = rows.map(({ at, state, reason }, index) => ({
    since: isoTime(Math.max(at, period.since)),
    until: isoTime(rows[index + 1]?.at ?? period.until),
    state,
    label: labels[state],
    reason,
  }));
  return { since: spans[0]?.since ?? isoTime(period.since), until: isoTime(period.until), spans };
}
