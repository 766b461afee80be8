// From one rabbit's causes, and the gaps in which Warren was not watching, to its outages.
import { type Cause, CAUSE_KINDS, type CauseKind, isHold, reasonOf } from "./outage";

/** In milliseconds. `until` is not part of it. */
export type Period = { since: number; until: number };

/** A part of an outage in which nothing changed. */
export type Span = Period & {
  /** The first in precedence of the causes that held. */
  kind: CauseKind;
  reason: string | null;
  /** Flux, a rule or a fault was among them. */
  isFault: boolean;
  /** False in a gap, which counts neither as in service nor as out. */
  watched: boolean;
};

/** Its own times and its causes are whole, and its spans are cut to the period. An open one lasts until Infinity. */
export type Outage = Period & { causes: OutageCause[]; spans: Span[] };
export type OutageCause = Cause & { kind: CauseKind };

export const overlap = (a: Period, b: Period) => Math.max(0, Math.min(a.until, b.until) - Math.max(a.since, b.since));

const endOf = ({ endedAt }: Cause) => endedAt ?? Infinity;
const byPrecedence = (a: OutageCause, b: OutageCause) => CAUSE_KINDS.indexOf(a.kind) - CAUSE_KINDS.indexOf(b.kind);

function spansOf(causes: OutageCause[], gaps: Period[], { since, until }: Period): Span[] {
  const cuts = [
    ...causes.flatMap((cause) => [cause.seenAt, endOf(cause), ...cause.reasons.map(({ at }) => at)]),
    ...gaps.flatMap((gap) => [gap.since, gap.until]),
  ].filter((time) => time > since && time < until);
  const times = [since, ...new Set(cuts.sort((a, b) => a - b)), until];
  const spans: Span[] = [];
  for (const [at, time] of times.slice(0, -1).entries()) {
    const held = causes.filter((cause) => cause.seenAt <= time && time < endOf(cause));
    const [first] = held.toSorted(byPrecedence);
    if (!first) continue;
    // The drain's reason goes first. A disable's later reasons are on the oldest of its causes.
    const holds = held.filter(isHold).sort((a, b) => Number(b.kind === "drained") - Number(a.kind === "drained"));
    const span = {
      since: time,
      until: times[at + 1] ?? until,
      kind: first.kind,
      reason: holds.map((cause) => reasonOf(cause, time)).find(Boolean)?.text ?? null,
      isFault: held.some(({ origin }) => origin !== "person"),
      watched: !gaps.some((gap) => gap.since <= time && time < gap.until),
    };
    const last = spans.at(-1);
    if (last && (["kind", "reason", "isFault", "watched"] as const).every((key) => last[key] === span[key]))
      last.until = span.until;
    else spans.push(span);
  }
  return spans;
}

/** Every outage that reaches into the period, oldest first. One lasts through changes of cause, and through gaps. */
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
  return outages.flatMap((outage) => {
    const within = { since: Math.max(outage.since, period.since), until: Math.min(outage.until, period.until) };
    if (within.since >= within.until) return [];
    const gapsWithin = gaps.filter((gap) => overlap(gap, within) > 0);
    return { ...outage, spans: spansOf(outage.causes, gapsWithin, within) };
  });
}
