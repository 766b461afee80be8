// The times that the "Coming up" charts draw for each operation. Times are milliseconds since 1970.
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import type { OperationView } from "@/lib/maintenance/operations/views";

const HOUR = 3_600_000;

/**
 * `open` has the spans in which the operation may take rabbits out. With no window, there is one, which ends at
 * Infinity.
 */
export type Lane = { operation: OperationView; open: { from: number; until: number }[]; due: number | null };

/** Null for an operation that has ended, or that has no window and no start time or due time ahead of it. */
export function laneOf(operation: OperationView, now: number): Lane | null {
  const { notBefore, window, dueBy, openings } = operation;
  const start = Math.max(now, notBefore ? Date.parse(notBefore) : now);
  const due = dueBy ? Date.parse(dueBy) : null;
  const hasNothingAhead = start === now && !window && (due ?? now) <= now;
  if (!isUnfinished(operation) || hasNothingAhead) return null;
  const spans = window
    ? openings.map(({ from, until }) => ({ from: Math.max(start, Date.parse(from)), until: Date.parse(until) }))
    : [{ from: start, until: Infinity }];
  return { operation, open: spans.filter(({ from, until }) => from < until), due };
}

export const timesIn = (lanes: Lane[]) =>
  lanes
    .flatMap(({ open, due }) => [due ?? Infinity, ...open.flatMap(({ from, until }) => [from, until])])
    .filter(Number.isFinite);

/** Where the axis ends: 10% beyond the last of `times`, or beyond an hour from now if that is later. */
export const endAfter = (times: number[], now: number) =>
  now + 1.1 * (times.reduce((last, time) => Math.max(last, time), now + HOUR) - now);
