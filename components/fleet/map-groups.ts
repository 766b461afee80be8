import { groupBy } from "@/lib/common/collections";
import type { FleetRow } from "@/lib/live/messages";
import { compareNames } from "@/lib/rabbits/hostlist";

/** In the address, for a map with no groups. No label has this key. */
export const UNGROUPED = "-";

/** The labels that split the fleet, and the likeliest one to mean a place in the machine room. */
export function groupingLabels(rows: FleetRow[]): { keys: string[]; usual: string } {
  const values = new Map<string, Set<string>>();
  const carriers = new Map<string, number>();
  for (const { labels } of rows) {
    for (const [key, value] of Object.entries(labels)) {
      values.set(key, (values.get(key) ?? new Set<string>()).add(value));
      carriers.set(key, (carriers.get(key) ?? 0) + 1);
    }
  }
  const labelled = Math.max(0, ...carriers.values());
  const count = (key: string) => values.get(key)?.size ?? 0;
  const keys = [...values.keys()].filter((key) => count(key) > 1 || carriers.get(key) !== labelled).sort();
  return {
    keys,
    usual: keys.find((key) => /cabinet|rack|chassis|zone/i.test(key) && count(key) <= rows.length / 2) ?? UNGROUPED,
  };
}

export function groupRows(rows: FleetRow[], key: string): [label: string, rows: FleetRow[]][] {
  if (key === UNGROUPED) return [["", rows]];
  const labelOf = ({ labels }: FleetRow) => (Object.hasOwn(labels, key) ? labels[key] || "(empty)" : "(no label)");
  return [...groupBy(rows, labelOf)].sort(([a], [b]) => compareNames(a, b));
}
