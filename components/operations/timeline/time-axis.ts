// Where the coming operations stand on one axis of time. Times are milliseconds.
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import type { OperationView } from "@/lib/maintenance/operations/views";

const HOUR = 3_600_000;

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

export const timesIn = (lanes: Lane[]) =>
  lanes
    .flatMap(({ open, due }) => [due ?? Infinity, ...open.flatMap(({ from, until }) => [from, until])])
    .filter(Number.isFinite);

/** A little past the last of them. */
export const endAfter = (times: number[], now: number) =>
  now + 1.1 * (times.reduce((last, time) => Math.max(last, time), now + HOUR) - now);
