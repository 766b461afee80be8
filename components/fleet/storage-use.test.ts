import { expect, test } from "vitest";
import { sumStorage } from "@/lib/model/rabbits/space";
import { percent, shareUsed } from "./storage-use";

test("sums only the rabbits in service, and never counts an unknown figure as zero", () => {
  expect(
    sumStorage([
      { inService: true, capacity: 27, allocated: 17 },
      { inService: true, capacity: 27, allocated: 0 },
      { inService: false, capacity: 27, allocated: 5 },
      { inService: true, capacity: 27, allocated: null },
      { inService: true, capacity: null, allocated: 3 },
    ]),
  ).toEqual({ total: 54, used: 17, known: 2, unknown: 2 });
  expect(shareUsed({ inService: true, capacity: 27, allocated: null })).toBeNull();
  expect(shareUsed({ inService: true, capacity: 0, allocated: 0 })).toBeNull();
});

test("a rabbit is called empty or full only when it is", () => {
  expect([0, 0.001, 0.5, 0.999, 1].map(percent)).toEqual(["0%", "1%", "50%", "99%", "100%"]);
});
