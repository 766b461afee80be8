import { expect, test } from "vitest";
import { pageOf } from "./paging";

// A capital is pressing, an A is urgent, and a w is twice as high as the others.
const mayStay = [(item: string) => item < "a", (item: string) => item === "A"];
const heightOf = (item: string) => (item === "w" ? 2 : 1);

test.each([
  ["a list that fits stands still", "ABc", 3, ["ABc", "ABc", "ABc"]],
  ["what is pressing stays, in its place", "AbcDefg", 4, ["AbcD", "ADef", "ADg"]],
  ["a high line takes the room of two", "Abwc", 3, ["Ab", "Aw", "Ac"]],
  ["with too much that is pressing, only what is urgent stays", "ABCDEf", 4, ["ABCD", "AEf", "ABCD"]],
  ["so it does where the rest would need many turns", "ABCdefgh", 4, ["ABCd", "Aefg", "Ah"]],
  ["a screen with no room still shows something", "Ab", 0, ["A", "b", "A"]],
  ["an empty list", "", 3, ["", "", ""]],
])("%s", (_, items, room, shown) =>
  expect([0, 1, 2].map((turn) => pageOf(items.split(""), mayStay, { heightOf, room }, turn).shown.join(""))).toEqual(
    shown,
  ),
);
