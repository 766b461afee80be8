// The order of the fleet's table. A sort is a column's key, such as "jobs", or "-jobs" for the reverse.
import { groupBy } from "@/lib/common/collections";
import type { FleetRow } from "@/lib/server/live/messages";
import { STATES } from "@/lib/model/rabbits/states";
import { needsAttention, notableTaints } from "@/components/fleet/search/filtering";
import { shareUsed } from "@/components/fleet/storage-use";

export const DEFAULT_SORT = "state";

/** The newest outage first, then the rows with a reason but no time, then the rest. */
function rankByReason({ since, reason }: FleetRow): number {
  if (since) return -Date.parse(since);
  return reason ? 0 : 1;
}

/**
 * A row's rank in each column, lowest first. What an operator would look for comes first, and unknown values before
 * that.
 */
const RANKS = new Map<string, (row: FleetRow) => number>([
  ["state", (row) => 2 * STATES.indexOf(row.states[0]) - Number(needsAttention(row))],
  ["reason", rankByReason],
  ["jobs", ({ jobCount }) => -(jobCount ?? Number.MAX_SAFE_INTEGER)],
  ["drives", ({ readyDrives }) => readyDrives ?? -1],
  ["computes", ({ readyLinks, computeCount }) => (readyLinks ?? -1) - computeCount],
  ["use", (row) => -(shareUsed(row) ?? 2)],
  ["taints", (row) => -notableTaints(row).length],
  ["terminating", ({ terminatingCount }) => -(terminatingCount ?? Number.MAX_SAFE_INTEGER)],
]);

/** The rows that share a rank. */
type Tier = [rank: number, rows: FleetRow[]];

export const tiersOf = (rows: FleetRow[], sort: string): Tier[] => [
  ...groupBy(rows, RANKS.get(sort.replace(/^-/, "")) ?? (() => 0)),
];

/** Rows of equal rank stay in name order, provided that `tiers` were made from rows in that order. */
export function inOrder(tiers: Tier[], sort: string): FleetRow[] {
  // `concat` is many times faster here than `flatMap`, which copies row by row.
  const rows = Array<FleetRow>().concat(...tiers.toSorted(([a], [b]) => a - b).map(([, tied]) => tied));
  return sort.startsWith("-") ? rows.reverse() : rows;
}
