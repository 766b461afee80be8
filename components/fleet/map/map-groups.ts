import { replaceEqualDeep } from "@tanstack/react-query";
import { groupBy } from "@/lib/common/collections";
import type { FleetRow } from "@/lib/server/live/messages";
import { compareNames, compressHostlist } from "@/lib/model/hostlists/hostlist";

/** In the address, for a map with no groups. No label has this key. */
export const UNGROUPED = "-";
/** For a site with no label of place. Rabbits are named in the order in which they stand, eight to a cabinet. */
export const BY_NAME = "-name";
export const RABBITS_A_CABINET = 8;

/** All that a rabbit's position on the map depends on. */
export type RabbitOnMap = Pick<FleetRow, "name" | "labels">;
/** `members` are positions in the fleet's rows. */
export type Group = { label: string; members: number[] };

export const placesIn = (rows: FleetRow[], before?: RabbitOnMap[]) =>
  replaceEqualDeep(
    before,
    rows.map(({ name, labels }) => ({ name, labels })),
  );

/** Whether a label's key is likely to mean a place in the machine room. */
export const isPlace = (key: string) => /cabinet|rack|chassis|zone/i.test(key);

/** The labels that split the fleet, and the likeliest one to mean a place in the machine room. */
export function groupingLabels(places: RabbitOnMap[]): { keys: string[]; usual: string } {
  const values = new Map<string, Set<string>>();
  const carriers = new Map<string, number>();
  for (const { labels } of places) {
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
    usual: keys.find((key) => isPlace(key) && count(key) <= places.length / 2) ?? BY_NAME,
  };
}

export function groupsBy(key: string, places: RabbitOnMap[]): Group[] {
  if (key === BY_NAME) {
    return [...groupBy(places.entries(), ([at]) => Math.floor(at / RABBITS_A_CABINET)).values()].map((members) => ({
      label: compressHostlist(members.map(([, { name }]) => name)),
      members: members.map(([at]) => at),
    }));
  }
  function labelOf({ labels }: RabbitOnMap) {
    if (key === UNGROUPED) return "";
    return Object.hasOwn(labels, key) ? labels[key] || "(empty)" : "(no label)";
  }
  return [...groupBy(places.entries(), ([, place]) => labelOf(place))]
    .map(([label, members]) => ({ label, members: members.map(([at]) => at) }))
    .sort((a, b) => compareNames(a.label, b.label));
}
