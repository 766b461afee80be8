// Splits the fleet into the map's groups: by a label's value, by name, or not at all.
import { replaceEqualDeep } from "@tanstack/react-query";
import { groupBy } from "@/lib/common/collections";
import type { FleetRow } from "@/lib/server/live/messages";
import { compareNames, compressHostlist } from "@/lib/model/hostlists/hostlist";

/** The URL's `group` for a map with no groups. No label's key can begin with a hyphen, so it clashes with none. */
export const UNGROUPED = "-";
/**
 * The URL's `group` for groups of eight in name order, which is the default where no label gives a location. Sites name
 * their rabbits in the order of their positions, so each group is a cabinet.
 */
export const BY_NAME = "-name";
export const RABBITS_A_CABINET = 8;

/** All that a rabbit's position on the map depends on. */
export type RabbitOnMap = Pick<FleetRow, "name" | "labels">;
/** `members` are positions in the fleet's rows. */
export type Group = { label: string; members: number[] };

/** Returns `before` itself if no name or label has changed, so that the map is not laid out again. */
export const placesIn = (rows: FleetRow[], before?: RabbitOnMap[]) =>
  replaceEqualDeep(
    before,
    rows.map(({ name, labels }) => ({ name, labels })),
  );

/** Whether a label's key is likely to mean a place in the machine room. */
export const isPlace = (key: string) => /cabinet|rack|chassis|zone/i.test(key);

/**
 * `keys` are the label keys worth grouping by: those with several values, and those that only some of the labelled
 * rabbits have. `usual` is the default: the first that names a location and averages at least two rabbits to a value.
 */
export function groupingLabels(places: RabbitOnMap[]): { keys: string[]; usual: string } {
  const values = new Map<string, Set<string>>();
  const rabbitsWith = new Map<string, number>();
  for (const { labels } of places) {
    for (const [key, value] of Object.entries(labels)) {
      values.set(key, (values.get(key) ?? new Set<string>()).add(value));
      rabbitsWith.set(key, (rabbitsWith.get(key) ?? 0) + 1);
    }
  }
  const labelled = Math.max(0, ...rabbitsWith.values());
  const valueCount = (key: string) => values.get(key)?.size ?? 0;
  const keys = [...values.keys()].filter((key) => valueCount(key) > 1 || rabbitsWith.get(key) !== labelled).sort();
  return {
    keys,
    usual: keys.find((key) => isPlace(key) && valueCount(key) <= places.length / 2) ?? BY_NAME,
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
