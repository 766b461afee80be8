import { isoTime } from "@/lib/common/clock";
import { present, unique } from "@/lib/common/collections";
import type { Database } from "@/lib/store/database";
import { CAUSE_LABELS, type HistoryState, isCause, type Standing } from "./causes";
import type { Period } from "./report";

const MOST_SPANS = 1000;

type Span = Standing & { since: string; until: string; label: string };

/** An outage lasts from when the rabbit leaves service until it is seen back, through changes of cause and Warren's restarts. */
function outagesIn(spans: Span[]) {
  const outages: { since: string; until: string; labels: string[]; reasons: string[] }[] = [];
  let open: (typeof outages)[number] | undefined;
  for (const { state, since, until, label, reason } of spans) {
    if (state === "unknown") continue;
    if (!isCause(state)) open = undefined;
    else {
      if (!open) outages.push((open = { since, until, labels: [], reasons: [] }));
      Object.assign(open, {
        until,
        labels: unique([...open.labels, label]),
        reasons: unique(present([...open.reasons, reason])),
      });
    }
  }
  return outages;
}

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
  return {
    since: spans[0]?.since ?? isoTime(period.since),
    until: isoTime(period.until),
    spans,
    outages: outagesIn(spans),
  };
}
