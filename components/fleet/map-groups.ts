import { replaceEqualDeep } from "@tanstack/react-query";
import { groupBy } from "@/lib/common/collections";
import type { FleetRow } from "@/lib/live/messages";
import { compareNames, compressHostlist } from "@/lib/model/hostlists/hostlist";

/** In the address, for a map with no groups. No label has this key. */
export const UNGROUPED = "-";
/** For a site with no label of place. Rabbits are named in the order in which they stand, eight to a cabinet. */
export const BY_NAME = "-name";
const RABBITS_A_CABINET = 8;

/** So that a large site's 704 rabbits are one sheet. */
const CELLS_A_SHEET = 768;

/** All that a rabbit's position on the map depends on. */
type Place = Pick<FleetRow, "name" | "labels">;
/** `members` are positions in the fleet's rows. */
export type Group = { label: string; members: number[] };

export const placesIn = (rows: FleetRow[], before?: Place[]) =>
  replaceEqualDeep(
    before,
    rows.map(({ name, labels }) => ({ name, labels })),
  );

/** The labels that split the fleet, and the likeliest one to mean a place in the machine room. */
export function groupingLabels(places: Place[]): { keys: string[]; usual: string } {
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
    usual: keys.find((key) => /cabinet|rack|chassis|zone/i.test(key) && count(key) <= places.length / 2) ?? BY_NAME,
  };
}

export function groupsBy(key: string, places: Place[]): Group[] {
  if (key === BY_NAME) {
    return [...groupBy(places.entries(), ([at]) => Math.floor(at / RABBITS_A_CABINET)).values()].map((members) => ({
      label: compressHostlist(members.map(([, { name }]) => name)),
      members: members.map(([at]) => at),
    }));
  }
  function labelOf({ labels }: Place) {
    if (key === UNGROUPED) return "";
    return Object.hasOwn(labels, key) ? labels[key] || "(empty)" : "(no label)";
  }
  return [...groupBy(places.entries(), ([, place]) => labelOf(place))]
    .map(([label, members]) => ({ label, members: members.map(([at]) => at) }))
    .sort((a, b) => compareNames(a.label, b.label));
}

/** React and the browser pass over a sheet whole, so a change costs the same in any fleet. Only a larger group is cut. */
export function toSheets(groups: Group[]): Group[][] {
  const sheets: Group[][] = [];
  let room = 0;
  for (const { label, members: all } of groups) {
    for (let start = 0; start < all.length; start += CELLS_A_SHEET) {
      const members = all.slice(start, start + CELLS_A_SHEET);
      if (members.length > room) {
        sheets.push([]);
        room = CELLS_A_SHEET;
      }
      sheets.at(-1)?.push({ label, members });
      room -= members.length;
    }
  }
  return sheets;
}
