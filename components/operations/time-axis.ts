// Where the coming operations stand on one axis of time. Times are milliseconds.
import { isUnfinished } from "@/lib/actions/progress";
import type { OperationView } from "@/lib/operations/views";

const HOUR = 3_600_000;
const MOST_TICKS = 5;

/** `open` is when it may take rabbits out. The last span of an operation with no window has no end. */
export type Lane = { operation: OperationView; open: { from: number; until: number }[]; due: number | null };

export function laneOf(operation: OperationView, now: number): Lane | null {
  const { notBefore, window, dueBy, openings } = operation;
  const start = Math.max(now, notBefore ? Date.parse(notBefore) : now);
  const due = dueBy ? Date.parse(dueBy) : null;
  if (!isUnfinished(operation) || (start === now && !window && (due ?? now) <= now)) return null;
  const spans = window
    ? openings.map(({ from, until }) => ({ from: Math.max(start, Date.parse(from)), until: Date.parse(until) }))
    : [{ from: start, until: Infinity }];
  return { operation, open: spans.filter(({ from, until }) => from < until), due };
}

/** A little past the last time that any lane names. */
export function endOf(lanes: Lane[], now: number): number {
  const times = lanes.flatMap(({ open, due }) => [due ?? now, ...open.flatMap(({ from, until }) => [from, until])]);
  return now + 1.1 * (Math.max(now + 4 * HOUR, ...times.filter(Number.isFinite)) - now);
}

/** Round hours or midnights in the viewer's zone, which a clock change makes uneven. */
export function ticksOf(now: number, end: number): Date[] {
  const least = (end - now) / HOUR / MOST_TICKS;
  const step = [1, 2, 3, 6, 12].find((hours) => hours >= least) ?? 24 * Math.ceil(least / 24);
  const ticks: Date[] = [];
  for (let hours = 0; ; hours += step) {
    const tick = new Date(new Date(now).setHours(hours, 0, 0, 0));
    if (tick.getTime() >= end) return ticks;
    if (tick.getTime() > now) ticks.push(tick);
  }
}
