// Where each rabbit stands on the map: in lines of equal length, as many side by side as keeps the fleet on one screen.
import { type Group, type RabbitOnMap, RABBITS_A_CABINET } from "./map-groups";

/** `members` are positions in the fleet's rows. Only the first line of a group has a `caption`. */
export type MapLine = { group: string; caption: string; members: number[] };

export type MapLayout = {
  /** React and the browser pass over a sheet whole, so a change costs the same in any fleet. */
  sheets: MapLine[][];

  across: number;
  columns: number;
  /** In characters, as is `nameLength`. */
  captionLength: number;
  /** What all the names begin with, which a cell leaves out. */
  prefix: string;
  nameLength: number;
};

const MOST_ACROSS = 16;
/** So that a large site's 704 rabbits are one sheet. Every number of columns up to four divides it. */
const LINES_A_SHEET = 96;
const MOST_IN_ONE_COLUMN = 12;

/** It ends before a number, so that rabbit201 to rabbit208 read 201 to 208, and not 1 to 8. */
export function sharedPrefix(names: string[]): string {
  let prefix = names[0]?.slice(0, -1) ?? "";
  for (const name of names) while (!name.startsWith(prefix) || name === prefix) prefix = prefix.slice(0, -1);
  return prefix.replace(/\d+$/, "");
}

/** A screen is wider than it is high, and a line much wider still. */
export const columnsFor = (lines: number) => (lines <= MOST_IN_ONE_COLUMN ? 1 : Math.ceil(Math.sqrt(lines / 11)));

export const inChunks = <Item>(items: Item[], size: number) =>
  Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));

const longest = (lengths: number[]) => lengths.reduce((most, length) => Math.max(most, length), 0);

export function layOut(groups: Group[], places: RabbitOnMap[]): MapLayout {
  const largest = longest(groups.map(({ members }) => members.length));
  const across =
    largest > MOST_ACROSS ? RABBITS_A_CABINET : Math.max(largest, Math.min(RABBITS_A_CABINET, places.length));
  const prefix = sharedPrefix(places.map(({ name }) => name));
  // A group by name is called by its hostlist, of which "201-208" says enough.
  const captionOf = (label: string) =>
    label.startsWith(`${prefix}[`) && label.endsWith("]") ? label.slice(prefix.length + 1, -1) : label;
  const lines = groups.flatMap(({ label, members }) =>
    inChunks(members, across).map((some, at) => ({
      group: label,
      caption: at === 0 ? captionOf(label) : "",
      members: some,
    })),
  );
  return {
    sheets: inChunks(lines, LINES_A_SHEET),

    across,
    columns: columnsFor(Math.min(lines.length, LINES_A_SHEET)),
    captionLength: longest(lines.map(({ caption }) => caption.length)),
    prefix,
    nameLength: longest(places.map(({ name }) => name.length)) - prefix.length,
  };
}
