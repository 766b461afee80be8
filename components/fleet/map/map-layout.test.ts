import { expect, test } from "vitest";
import { groupingLabels, groupsBy, UNGROUPED } from "./map-groups";
import { layOut, sharedPrefix } from "./map-layout";

const fleet = (length: number, perCabinet: number) =>
  Array.from({ length }, (_, at) => ({ name: `rabbit${at}`, labels: { cabinet: `x${Math.floor(at / perCabinet)}` } }));

test.each([
  { rabbits: 8, perCabinet: 8, key: "cabinet", lines: [1], across: 8, columns: 1 },
  { rabbits: 72, perCabinet: 8, key: "cabinet", lines: [9], across: 8, columns: 1 },
  { rabbits: 72, perCabinet: 12, key: "cabinet", lines: [6], across: 12, columns: 1 },
  { rabbits: 704, perCabinet: 8, key: "cabinet", lines: [88], across: 8, columns: 3 },
  { rabbits: 1000, perCabinet: 100, key: "cabinet", lines: [96, 34], across: 8, columns: 3 },
  { rabbits: 1600, perCabinet: 8, key: UNGROUPED, lines: [96, 96, 8], across: 8, columns: 3 },
])(
  "$rabbits rabbits by $key, $perCabinet a cabinet, each have one cell",
  ({ rabbits, perCabinet, key, lines, ...shape }) => {
    const places = fleet(rabbits, perCabinet);
    const layout = layOut(groupsBy(key, places), places);
    expect(layout).toMatchObject(shape);
    expect(layout.sheets.map((sheet) => sheet.length)).toEqual(lines);
    expect(layout.sheets.flat().flatMap(({ members }) => members)).toEqual([...places.keys()]);
  },
);

test("a fleet with no label of place is grouped by name, and each group says whom it holds", () => {
  const places = Array.from({ length: 10 }, (_, at) => ({ name: `tuolumne${201 + at}`, labels: {} }));
  expect(layOut(groupsBy(groupingLabels(places).usual, places), places).sheets.flat()).toMatchObject([
    { group: "tuolumne[201-208]", caption: "201-208" },
    { group: "tuolumne[209-210]", caption: "209-210" },
  ]);
});

test.each([
  [["rabbit201", "rabbit208"], "rabbit"],
  [["rabbit1", "rabbit10"], "rabbit"],
  [["x1000c0j7b0", "x1000c1j7b0"], "x1000c"],
  [["rabbit-a", "rabbit-ab"], "rabbit-"],
  [["east1", "west1"], ""],
  [["rabbit7"], "rabbit"],
])("the cells of %j leave out %j", (names, prefix) => expect(sharedPrefix(names)).toBe(prefix));
