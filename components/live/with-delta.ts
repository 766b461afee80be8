import type { FleetRow } from "@/lib/server/live/messages";
import { compareNames } from "@/lib/model/hostlists/hostlist";

/** Each rabbit's index in a list of rows. The next list reuses the same map, unless a rabbit has come or gone. */
const positionsIn = new WeakMap<FleetRow[], Map<string, number>>();

/** Applies a delta, and keeps the rows in name order. Rows that it does not touch stay the same objects. */
export function withDelta(rows: FleetRow[], delta: { rows: FleetRow[]; removed: string[] }): FleetRow[] {
  if (delta.rows.length + delta.removed.length === 0) return rows;
  const positions = positionsIn.get(rows) ?? new Map(rows.map(({ name }, at) => [name, at]));
  const next = rows.slice();
  for (const row of delta.rows) next[positions.get(row.name) ?? next.length] = row;
  if (next.length === rows.length && delta.removed.length === 0) {
    positionsIn.set(next, positions);
    return next;
  }
  const removed = new Set(delta.removed);
  return next.filter(({ name }) => !removed.has(name)).sort((a, b) => compareNames(a.name, b.name));
}
