import { afterEach, expect, test, vi } from "vitest";
import type { OperationView } from "@/lib/operations/views";
import { endOf, laneOf, ticksOf } from "./time-axis";

const at = (time: string) => Date.parse(`2027-03-${time}:00Z`);
const iso = (time: string) => new Date(at(time)).toISOString();
const NOW = at("12T12:00");
const lane = (fields: object) => laneOf({ state: "waiting", openings: [], ...fields } as unknown as OperationView, NOW);

afterEach(() => vi.unstubAllEnvs());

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
  expect(endOf(found ? [found] : [], NOW)).toBeGreaterThan(at("14T06:00"));
});

test("ticks stay at midnight over a clock change", () => {
  vi.stubEnv("TZ", "America/Los_Angeles");
  expect(ticksOf(NOW, at("16T00:00")).map((tick) => tick.toISOString())).toEqual(
    ["13T08:00", "14T08:00", "15T07:00"].map(iso),
  );
});
