// The order of the fleet's table. A sort is a column, with a minus before it for the reverse.
import { groupBy } from "@/lib/common/collections";
import type { FleetRow } from "@/lib/server/live/messages";
import { STATES } from "@/lib/model/rabbits/states";
import { needsAttention, notableTaints } from "@/components/fleet/search/filtering";
import { shareUsed } from "@/components/fleet/storage-use";

export const DEFAULT_SORT = "state";

/** Each column's first click puts first what an operator would look for. What is unknown comes first. */
const RANKS = new Map<string, (row: FleetRow) => number>([
  ["state", (row) => 2 * STATES.indexOf(row.states[0]) - Number(needsAttention(row))],
  ["reason", ({ since, reason }) => (since ? -Date.parse(since) : reason ? 0 : 1)],
  ["jobs", ({ jobCount }) => -(jobCount ?? Number.MAX_SAFE_INTEGER)],
  ["drives", ({ readyDrives }) => readyDrives ?? -1],
  ["computes", ({ readyLinks, computeCount }) => (readyLinks ?? -1) - computeCount],
  ["use", (row) => -(shareUsed(row) ?? 2)],
  ["taints", (row) => -notableTaints(row).length],
  ["terminating", ({ terminatingCount }) => -(terminatingCount ?? Number.MAX_SAFE_INTEGER)],
]);

type Tier = [rank: number, rows: FleetRow[]];

export const tiersOf = (rows: FleetRow[], sort: string): Tier[] => [
  ...groupBy(rows, RANKS.get(sort.replace(/^-/, "")) ?? (() => 0)),
];

/** `tiers` come from rows in name order, which breaks ties. */
export function inOrder(tiers: Tier[], sort: string): FleetRow[] {
  // `flatMap` copies row by row, many times as slowly.
  const rows = Array<FleetRow>().concat(...tiers.toSorted(([a], [b]) => a - b).map(([, tied]) => tied));
  return sort.startsWith("-") ? rows.reverse() : rows;
}
