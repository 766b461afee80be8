// Adds up the fleet's time in a period: in service, out of service by cause, and unknown. A "step" here is one slice of
// the period, which is one bar of the report's chart.
import { isoTime } from "@/lib/common/clock";
import { groupBy } from "@/lib/common/collections";
import { compareNames } from "@/lib/model/hostlists/hostlist";
import { CAUSE_KINDS, CAUSE_LABELS, type CauseKind } from "@/lib/model/outages/outage";
import { overlap, type Period } from "@/lib/model/outages/outages";
import type { Stoppage } from "@/lib/store/problem-store";
import { availabilityOf, isMostlyUnknown } from "./figures";
import type { History, OutageSpan } from "./history";
import { stepLength, stepsOf } from "./steps";

/** The sums for one period, in milliseconds added up over all rabbits. */
class Totals {
  inFleet = 0;
  unknown = 0;
  faults = 0;
  readonly byKind = new Map<CauseKind, number>();

  constructor(readonly period: Period) {}

  addOut(kind: CauseKind, length: number, faults: number): void {
    this.byKind.set(kind, (this.byKind.get(kind) ?? 0) + length);
    this.faults += faults;
  }

  add(other: Totals): this {
    this.inFleet += other.inFleet;
    this.unknown += other.unknown;
    this.faults += other.faults;
    for (const [kind, length] of other.byKind) this.addOut(kind, length, 0);
    return this;
  }

  view() {
    const { period, inFleet, unknown, faults, byKind } = this;
    const out = [...byKind.values()].reduce((sum, length) => sum + length, 0);
    return {
      since: isoTime(period.since),
      until: isoTime(period.until),
      seconds: {
        inService: Math.max(0, inFleet - unknown - out) / 1000,
        out: out / 1000,
        unknown: unknown / 1000,
        planned: (out - faults) / 1000,
        faults: faults / 1000,
      },
      causes: CAUSE_KINDS.flatMap((cause) => {
        const length = byKind.get(cause);
        return length ? { cause, label: CAUSE_LABELS[cause], seconds: length / 1000 } : [];
      }),
    };
  }
}

const intersection = (a: Period, b: Period) => ({
  since: Math.max(a.since, b.since),
  until: Math.min(a.until, b.until),
});

/**
 * A stoppage is a time in which a rabbit had a problem that would stop jobs. This merges those that overlap, so that no
 * time counts twice, and gives them oldest first.
 */
function merged(stoppages: Stoppage[] = []): Period[] {
  const periods: Period[] = [];
  for (const { since, until } of stoppages.toSorted((a, b) => a.since - b.since)) {
    const last = periods.at(-1);
    if (last && since <= last.until) last.until = Math.max(last.until, until ?? Infinity);
    else periods.push({ since, until: until ?? Infinity });
  }
  return periods;
}

/**
 * Adds to each step the time that rabbits were in the fleet, and how much of that Warren did not watch. For speed,
 * rabbits that were in the fleet for the same period, as nearly all were, are counted together.
 */
function addTimeInFleet(history: History, steps: Totals[]): void {
  const alike = groupBy([...history.timesInFleet().values()].flat(), ({ since, until }) => `${since} ${until}`);
  for (const step of steps) {
    const gaps = history.gaps().filter((gap) => overlap(gap, step.period) > 0);
    for (const [inFleet, ...same] of alike.values()) {
      if (!inFleet) continue;
      const within = intersection(inFleet, step.period);
      const rabbits = same.length + 1;
      step.inFleet += rabbits * overlap(inFleet, step.period);
      for (const gap of gaps) step.unknown += rabbits * overlap(gap, within);
    }
  }
}

/**
 * Adds one rabbit's time out of service to the steps. Returns its line for the report, or [] if it was never out.
 * Planned time out counts as a fault's wherever it overlaps one of the `stoppages`.
 */
function addRabbit(name: string, spans: readonly OutageSpan[], stoppages: Period[], steps: Totals[], period: Period) {
  let out = 0;
  let toFaults = 0;
  let outages = 0;
  // Spans, steps and stoppages are all oldest first, so these two positions only move forward.
  let stepAt = 0;
  let firstStoppage = 0;
  let last: OutageSpan | undefined;
  for (const span of spans) {
    if (span.since >= period.until) break;
    if (span.until <= period.since || !span.watched) continue;
    if (span.outage !== last?.outage) outages++;
    last = span;
    while ((stoppages[firstStoppage]?.until ?? Infinity) <= span.since) firstStoppage++;
    // A span that is a fault's already counts in full, so it takes no stoppages.
    let end = firstStoppage;
    while (!span.isFault && (stoppages[end]?.since ?? Infinity) < span.until) end++;
    const during = stoppages.slice(firstStoppage, end);
    for (let step = steps[stepAt]; step; step = steps[++stepAt]) {
      const length = overlap(span, step.period);
      if (length > 0) {
        let faults = span.isFault ? length : 0;
        for (const stoppage of during) faults += overlap(stoppage, intersection(span, step.period));
        step.addOut(span.kind, length, faults);
        out += length;
        toFaults += faults;
      }
      if (span.until <= step.period.until) break;
    }
  }
  return last
    ? {
        name,
        outSeconds: out / 1000,
        faultSeconds: toFaults / 1000,
        outages,
        lastCause: CAUSE_LABELS[last.kind],
        lastReason: last.reason,
      }
    : [];
}

/** The period must not reach past the present. */
export function reportOn(history: History, period: Period, stoppages: Stoppage[], zone = "UTC") {
  const steps = stepsOf(period, zone).map((step) => new Totals(step));
  const stoppagesOf = groupBy(stoppages, ({ rabbit }) => rabbit);
  addTimeInFleet(history, steps);
  const rabbits = [...history.timesInFleet().keys()].flatMap((name) =>
    addRabbit(name, history.spansOf(name), merged(stoppagesOf.get(name)), steps, period),
  );
  const { seconds, causes, ...times } = steps.reduce((sum, step) => sum.add(step), new Totals(period)).view();
  return {
    ...times,
    historyBegins: history.begins === null ? null : isoTime(history.begins),
    mostlyUnknown: isMostlyUnknown(seconds),
    availability: availabilityOf(seconds),
    seconds,
    /** Scripts read `seconds.planned` under this name too. */
    planned: seconds.planned,
    causes: causes.sort((a, b) => b.seconds - a.seconds),
    rabbits: rabbits.sort(
      (a, b) => b.outages - a.outages || b.outSeconds - a.outSeconds || compareNames(a.name, b.name),
    ),
    stepSeconds: stepLength(period) / 1000,
    series: steps.map((step) => step.view()),
  };
}
