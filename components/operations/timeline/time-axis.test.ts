import { expect, test } from "vitest";
import type { OperationView } from "@/lib/maintenance/operations/views";
import { endAfter, laneOf, timesIn } from "./time-axis";

const at = (time: string) => Date.parse(`2027-03-${time}:00Z`);
const iso = (time: string) => new Date(at(time)).toISOString();
const NOW = at("12T12:00");
const lane = (fields: object) => laneOf({ state: "waiting", openings: [], ...fields } as unknown as OperationView, NOW);

test("only what has a time ahead of it is on the timeline", () => {
  expect(lane({})).toBeNull();
  expect(lane({ notBefore: iso("11T12:00"), dueBy: iso("12T11:00") })).toBeNull();
  expect(lane({ notBefore: iso("13T12:00"), state: "cancelled" })).toBeNull();
  expect(lane({ dueBy: iso("13T08:00") })).toMatchObject({ open: [{ from: NOW }], due: at("13T08:00") });
});

test("a window is open only from the start time, and the axis reaches past it", () => {
  const openings = [
    { from: iso("12T22:00"), until: iso("13T06:00") },
    { from: iso("13T22:00"), until: iso("14T06:00") },
  ];
  const found = lane({ notBefore: iso("14T01:00"), window: "22:00-06:00 UTC", openings });
  expect(found?.open).toEqual([{ from: at("14T01:00"), until: at("14T06:00") }]);
  expect(endAfter(timesIn(found ? [found] : []), NOW)).toBeGreaterThan(at("14T06:00"));
});
