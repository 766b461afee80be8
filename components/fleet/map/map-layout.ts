// Works out where each rabbit goes on the map. Each group fills one or more lines of cells. The lines are set in as
// many columns as keep the fleet on one screen, and a very large fleet's lines are split into several sheets.
import { type Group, type RabbitOnMap, RABBITS_A_CABINET } from "./map-groups";

/** `members` are positions in the fleet's rows. Only the first line of a group has a `caption`. */
export type MapLine = { group: string; caption: string; members: number[] };

export type MapLayout = {
  /**
   * React and the browser skip a whole sheet that has not changed, so a change costs the same in a fleet of any size.
   */
  sheets: MapLine[][];

  /** Cells in a line. */
  across: number;
  /** Lines side by side. */
  columns: number;
  /** The length of the longest caption, in characters. */
  captionLength: number;
  /** What all the names begin with, which a cell leaves out. */
  prefix: string;
  /** The length of the longest name without `prefix`. */
  nameLength: number;
};

const MOST_ACROSS = 16;
/** Enough for a large site's 704 rabbits to fit on one sheet, and divisible by every number of columns up to four. */
const LINES_A_SHEET = 96;
const MOST_IN_ONE_COLUMN = 12;

/**
 * The prefix that all names share, less any digits at its end: rabbit201 to rabbit208 then read 201 to 208, not 1 to 8.
 */
export function sharedPrefix(names: string[]): string {
  let prefix = names[0]?.slice(0, -1) ?? "";
  for (const name of names) while (!name.startsWith(prefix) || name === prefix) prefix = prefix.slice(0, -1);
  return prefix.replace(/\d+$/, "");
}

/** How many columns to set the lines in. A line is far wider than it is high, so this aims at 11 times as many rows. */
export const columnsFor = (lines: number) => (lines <= MOST_IN_ONE_COLUMN ? 1 : Math.ceil(Math.sqrt(lines / 11)));

export const inChunks = <Item>(items: Item[], size: number) =>
  Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));

const longest = (lengths: number[]) => lengths.reduce((most, length) => Math.max(most, length), 0);

export function layOut(groups: Group[], places: RabbitOnMap[]): MapLayout {
  const largest = longest(groups.map(({ members }) => members.length));
  const across =
    largest > MOST_ACROSS ? RABBITS_A_CABINET : Math.max(largest, Math.min(RABBITS_A_CABINET, places.length));
  const prefix = sharedPrefix(places.map(({ name }) => name));
  // When grouped by name, a group's label is a hostlist such as "rabbit[201-208]". Its caption is just "201-208".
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
