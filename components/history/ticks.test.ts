import { expect, test } from "vitest";
import { amountTicks, timeTicks } from "./ticks";

test.each([
  ["2026-03-04T10:07", "2026-03-04T11:07", "10:15 10:30 10:45 11:00"],
  ["2026-03-04T10:07", "2026-03-05T10:07", "12:00 18:00 Mar 5 06:00"],
  ["2026-03-04T10:07", "2026-03-11T10:07", "Mar 6 Mar 8 Mar 10"],
  ["2026-03-04T10:07", "2026-04-03T10:07", "Mar 9 Mar 16 Mar 23 Mar 30"],
  ["2026-03-04T10:07", "2027-03-04T10:07", "Apr Jul Oct 2027"],
])("ticks from %s to %s fall on round local times", (since, until, labels) => {
  const ticks = timeTicks(Date.parse(since), Date.parse(until), 5);
  expect(ticks.map(({ label }) => label).join(" ")).toBe(labels);
});

test.each([
  [0.07, [0, 0.02, 0.04, 0.06, 0.08]],
  [335, [0, 100, 200, 300, 400]],
  [0, [0, 0.5, 1]],
])("amounts up to %d get round ticks", (highest, ticks) => {
  expect(amountTicks(highest)).toEqual(ticks);
});
