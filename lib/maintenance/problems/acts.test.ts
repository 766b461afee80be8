import { expect, test } from "vitest";
import { singleIds } from "./acts";

const NONE_OPEN = { get: () => undefined };

test("an id's hostlist stands for one id for each name", () => {
  expect(singleIds(NONE_OPEN, ["r[1-2]:offline", "r2:offline"])).toEqual(["r1:offline", "r2:offline"]);
});

test("ids that spell out too many are refused before the rest are read", () => {
  expect(() => singleIds(NONE_OPEN, ["a[1-15000]:x", "b[1-15000]:x", "c[:x"])).toThrow("at most 20000 at once");
});
