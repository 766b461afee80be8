// Search, filters and sort order of the fleet's table.
import { isRefusal } from "@/lib/common/refusal";
import type { FleetRow } from "@/lib/live/messages";
import { expandHostlist } from "@/lib/rabbits/hostlist";
import { STATES } from "@/lib/rabbits/states";
import { RABBIT_KEY } from "@/lib/rabbits/taints";

/** Every rabbit has NNF's own taint, so showing it would only hide the ones that matter. */
export const notableTaints = ({ taints }: FleetRow) => taints.filter(({ key }) => key !== RABBIT_KEY);

/** Filters besides the states. */
const MARKS = {
  attention: (row: FleetRow) => row.attention.length > 0,
  "power-off": (row: FleetRow) => row.powerOff !== null,
};

export const hasState = (row: FleetRow, state: string) =>
  state === "attention" || state === "power-off" ? MARKS[state](row) : row.states.some((held) => held === state);

/** A hostlist's names, or why the text is not one. */
export function readHostlist(text: string): { names: string[]; fault?: string } {
  try {
    return { names: expandHostlist(text) };
  } catch (error) {
    if (isRefusal(error)) return { names: [], fault: error.message };
    throw error;
  }
}

/** Flux prints a job id with ƒ, and stores it with f. */
const folded = (text: string) => text.toLowerCase().replaceAll("ƒ", "f");
const searchables = new WeakMap<FleetRow, { hosts: string[]; text: string }>();

export function searchableOf(row: FleetRow) {
  const known = searchables.get(row);
  if (known) return known;
  const hosts = [row.name, ...readHostlist(row.computeHostlist).names];
  const text = folded(
    [...hosts, ...row.jobNames, row.reason, row.by, row.via, ...notableTaints(row).map(({ key }) => key)].join("\n"),
  );
  searchables.set(row, { hosts, text });
  return { hosts, text };
}

/** Several host names find those hosts. Anything else finds the rows that hold every word. */
function search(rows: FleetRow[], query: string): FleetRow[] {
  const names = new Set(readHostlist(query).names);
  const isList = names.size > 1 || query.includes("[");
  const named = isList ? rows.filter((row) => searchableOf(row).hosts.some((host) => names.has(host))) : [];
  if (named.length > 0) return named;
  const words = folded(query).split(/\s+/);
  return rows.filter((row) => words.every((word) => searchableOf(row).text.includes(word)));
}

/** Each column's first click puts first what an operator would look for. Unknown counts sort as the highest. */
const RANKS: Record<string, ((row: FleetRow) => number) | undefined> = {
  state: ({ states, attention }) => 2 * STATES.indexOf(states[0]) - Number(attention.length > 0),
  reason: ({ since, reason }) => (since ? -Date.parse(since) : reason ? 0 : 1),
  jobs: ({ jobCount }) => -(jobCount ?? Number.MAX_SAFE_INTEGER),
  taints: (row) => -notableTaints(row).length,
  terminating: ({ terminatingCount }) => -(terminatingCount ?? Number.MAX_SAFE_INTEGER),
};

export const DEFAULT_SORT = "state";

/** `rows` are in name order, which breaks ties. `sort` is a column, with a minus before it for the reverse. */
export function arrange(
  rows: FleetRow[],
  { q, state, sort = DEFAULT_SORT }: Record<string, string | undefined>,
): FleetRow[] {
  const found = q?.trim() ? search(rows, q.trim()) : rows;
  const kept = state ? found.filter((row) => hasState(row, state)) : found;
  const column = sort.replace(/^-/, "");
  const rank = Object.hasOwn(RANKS, column) ? RANKS[column] : undefined;
  const ranked = rank && kept.map((row) => ({ row, rank: rank(row) })).sort((a, b) => a.rank - b.rank);
  const sorted = ranked?.map(({ row }) => row) ?? kept;
  return sort.startsWith("-") ? sorted.toReversed() : sorted;
}
