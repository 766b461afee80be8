// From one rabbit's causes, and the gaps in which Warren was not watching, to its outages.
import { type Cause, CAUSE_KINDS, type CauseKind, reasonOf } from "./outage";

/** In milliseconds. `until` is not part of it. */
export type Period = { since: number; until: number };

/** A part of an outage in which nothing changed. */
export type Span = Period & {
  /** Of the causes that were open, the first in order of precedence. */
  kind: CauseKind;
  reason: string | null;
  /** One of the causes was begun by Flux, a rule or a fault, so the time does not count as planned. */
  isFault: boolean;
  /** False in a gap, which counts neither as in service nor as out. */
  watched: boolean;
};

/**
 * Only `spans` are cut to the period asked for: `since`, `until` and `causes` are not. `until` is Infinity while it is
 * open.
 */
export type Outage = Period & { causes: OutageCause[]; spans: Span[] };
export type OutageCause = Cause & { kind: CauseKind };

export const overlap = (a: Period, b: Period) => Math.max(0, Math.min(a.until, b.until) - Math.max(a.since, b.since));

const endOf = ({ endedAt }: Cause) => endedAt ?? Infinity;
const rankOf = ({ kind }: OutageCause) => CAUSE_KINDS.indexOf(kind);

/** The span from `time` to the next change of a cause, reason or gap, or to `limit`. Null where no cause is open. */
function spanAt(time: number, causes: OutageCause[], gaps: Period[], limit: number): Span | null {
  let until = limit;
  let isFault = false;
  let watched = true;
  let first: OutageCause | undefined;
  let reason: string | null = null;
  for (const cause of causes) {
    if (endOf(cause) <= time) continue;
    until = Math.min(until, cause.seenAt > time ? cause.seenAt : endOf(cause));
    if (cause.seenAt > time) continue;
    for (const { at } of cause.reasons) if (at > time) until = Math.min(until, at);
    if (!first || rankOf(cause) < rankOf(first)) first = cause;
    isFault ||= cause.origin !== "person";
    // Prefer a drain's reason, and otherwise the oldest cause's: if a disable has two causes, new reasons go on the
    // older.
    if (reason === null || cause.kind === "drained") reason = reasonOf(cause, time)?.text ?? reason;
  }
  for (const gap of gaps) {
    if (gap.until <= time) continue;
    until = Math.min(until, gap.since > time ? gap.since : gap.until);
    watched &&= gap.since > time;
  }
  return first ? { since: time, until, kind: first.kind, reason, isFault, watched } : null;
}

const isAlike = (a: Span, b: Span) =>
  a.kind === b.kind && a.reason === b.reason && a.isFault === b.isFault && a.watched === b.watched;

function spansOf(causes: OutageCause[], gaps: Period[], { since, until }: Period): Span[] {
  const spans: Span[] = [];
  for (let span = spanAt(since, causes, gaps, until); span;) {
    const last = spans.at(-1);
    if (last && isAlike(last, span)) last.until = span.until;
    else spans.push(span);
    span = span.until < until ? spanAt(span.until, causes, gaps, until) : null;
  }
  return spans;
}

/**
 * Every outage that overlaps the period, oldest first. An outage goes on through changes of cause, and through gaps.
 */
export function outagesOf(causes: readonly Cause[], gaps: readonly Period[], period: Period): Outage[] {
  const outages: Outage[] = [];
  const inOrder = causes.filter((cause): cause is OutageCause => cause.kind !== "cordoned");
  for (const cause of inOrder.sort((a, b) => a.seenAt - b.seenAt)) {
    const last = outages.at(-1);
    if (last && cause.seenAt <= last.until) {
      last.causes.push(cause);
      last.until = Math.max(last.until, endOf(cause));
    } else outages.push({ since: cause.seenAt, until: endOf(cause), causes: [cause], spans: [] });
  }
  return outages.filter((outage) => {
    const within = { since: Math.max(outage.since, period.since), until: Math.min(outage.until, period.until) };
    if (within.since >= within.until) return false;
    const gapsWithin = gaps.filter((gap) => overlap(gap, within) > 0);
    outage.spans = spansOf(outage.causes, gapsWithin, within);
    return true;
  });
}
