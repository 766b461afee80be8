// The hours of a period, added up from its outages.
import { isoTime } from "@/lib/common/clock";
import { groupBy } from "@/lib/common/collections";
import { compareNames } from "@/lib/model/hostlists/hostlist";
import { CAUSE_KINDS, CAUSE_LABELS, type CauseKind } from "@/lib/model/outages/outage";
import { overlap, type Period } from "@/lib/model/outages/outages";
import type { Stoppage } from "@/lib/store/problem-store";
import { availabilityOf, isMostlyUnknown } from "./figures";
import type { History, OutageSpan } from "./history";
import { stepLength, stepsOf } from "./steps";

/** Rabbit-milliseconds. */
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

const common = (a: Period, b: Period) => ({ since: Math.max(a.since, b.since), until: Math.min(a.until, b.until) });

/** Oldest first and apart, as two problems at once are one stoppage. */
function merged(stoppages: Stoppage[] = []): Period[] {
  const periods: Period[] = [];
  for (const { since, until } of stoppages.toSorted((a, b) => a.since - b.since)) {
    const last = periods.at(-1);
    if (last && since <= last.until) last.until = Math.max(last.until, until ?? Infinity);
    else periods.push({ since, until: until ?? Infinity });
  }
  return periods;
}

/** Nearly all rabbits have been in the fleet for the same time, and those are counted together. */
function addStays(history: History, steps: Totals[]): void {
  const stays = groupBy([...history.stays().values()].flat(), ({ since, until }) => `${since} ${until}`);
  for (const step of steps) {
    const gaps = history.gaps().filter((gap) => overlap(gap, step.period) > 0);
    for (const [stay, ...same] of stays.values()) {
      if (!stay) continue;
      const [within, rabbits] = [common(stay, step.period), same.length + 1];
      step.inFleet += rabbits * overlap(stay, step.period);
      for (const gap of gaps) step.unknown += rabbits * overlap(gap, within);
    }
  }
}

/** Adds one rabbit's time out of service to the steps, and returns its own line, if it has one. */
function addRabbit(name: string, spans: readonly OutageSpan[], stoppages: Period[], steps: Totals[], period: Period) {
  let [out, toFaults, outages, at, firstLeft] = [0, 0, 0, 0, 0];
  let last: OutageSpan | undefined;
  for (const span of spans) {
    if (span.since >= period.until) break;
    if (span.until <= period.since || !span.watched) continue;
    if (span.outage !== last?.outage) outages++;
    last = span;
    while ((stoppages[firstLeft]?.until ?? Infinity) <= span.since) firstLeft++;
    let end = firstLeft;
    while (!span.isFault && (stoppages[end]?.since ?? Infinity) < span.until) end++;
    const during = stoppages.slice(firstLeft, end);
    for (let step = steps[at]; step; step = steps[++at]) {
      const length = overlap(span, step.period);
      if (length > 0) {
        let faults = span.isFault ? length : 0;
        for (const stoppage of during) faults += overlap(stoppage, common(span, step.period));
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
  addStays(history, steps);
  const rabbits = [...history.stays().keys()].flatMap((name) =>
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
