// Which rabbits a search and a filter leave.
import { isRefusal } from "@/lib/common/refusal";
import type { FleetRow } from "@/lib/live/messages";
import { expandHostlist } from "@/lib/rabbits/hostlist";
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

export type Matcher = (row: FleetRow) => boolean;

/** For a query that names several hosts, finds their rabbits. */
export function hostsMatcher(query: string): Matcher | null {
  const names = new Set(readHostlist(query).names);
  if (names.size <= 1 && !query.includes("[")) return null;
  return (row) => searchableOf(row).hosts.some((host) => names.has(host));
}

/** Finds the rows that hold every word. */
export function wordsMatcher(query: string): Matcher {
  const words = folded(query).match(/\S+/g) ?? [];
  return (row) => words.every((word) => searchableOf(row).text.includes(word));
}
