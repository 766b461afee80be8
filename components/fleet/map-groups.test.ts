import { expect, test } from "vitest";
import { groupingLabels, groupsBy, toSheets, UNGROUPED } from "./map-groups";

const fleet = (length: number, perCabinet: number) =>
  Array.from({ length }, (_, at) => ({ name: `rabbit${at}`, labels: { cabinet: `x${Math.floor(at / perCabinet)}` } }));

test.each([
  { rabbits: 704, perCabinet: 8, key: "cabinet", cells: [704], groups: 88 },
  { rabbits: 1000, perCabinet: 100, key: "cabinet", cells: [700, 300], groups: 10 },
  { rabbits: 1000, perCabinet: 900, key: "cabinet", cells: [768, 232], groups: 3 },
  { rabbits: 1600, perCabinet: 8, key: UNGROUPED, cells: [768, 768, 64], groups: 3 },
])(
  "$rabbits rabbits by $key, $perCabinet a cabinet, are each on one sheet",
  ({ rabbits, perCabinet, key, cells, groups }) => {
    const places = fleet(rabbits, perCabinet);
    const sheets = toSheets(groupsBy(key, places));
    expect(sheets.map((sheet) => sheet.flatMap(({ members }) => members).length)).toEqual(cells);
    expect(sheets.flat()).toHaveLength(groups);
    expect(sheets.flat().flatMap(({ members }) => members)).toEqual([...places.keys()]);
  },
);

test("a fleet with no label of place is grouped by name, and each group says whom it holds", () => {
  const places = Array.from({ length: 10 }, (_, at) => ({ name: `tuolumne${201 + at}`, labels: {} }));
  const labels = groupsBy(groupingLabels(places).usual, places).map(({ label }) => label);
  expect(labels).toEqual(["tuolumne[201-208]", "tuolumne[209-210]"]);
});
