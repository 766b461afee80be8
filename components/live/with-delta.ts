import type { FleetRow } from "@/lib/server/live/messages";
import { compareNames } from "@/lib/model/hostlists/hostlist";

/** Handed on from one list of rows to the next, until a rabbit comes or goes. */
const positionsIn = new WeakMap<FleetRow[], Map<string, number>>();

/** Keeps the rows in name order. Those that the delta leaves alone stay the same objects. */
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
