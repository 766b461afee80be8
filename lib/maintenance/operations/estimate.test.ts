import { expect, test } from "vitest";
import { estimatedEndOf } from "./estimate";
import { NEW_STEP } from "./read-steps";

const at = (time: string) => `2026-03-02T${time}:00.000Z`;

/** One rabbit has taken half an hour, and `left` have not begun. */
function estimate(left: number, request: object, operation = {}, freeAt: string | null = null) {
  const base = { ...NEW_STEP, operation: { ...operation, request: { action: "roll", ...request } } };
  const done = { ...base, state: "done", begunAt: at("10:00"), report: "done", endedAt: at("10:30") };
  const end = estimatedEndOf([done, ...Array(left).fill(base)], Date.parse(at("10:30")), () => freeAt);
  return end && new Date(end).toISOString();
}

test("a roll keeps its pace, goes on only inside its window, and has no end while it is paused", () => {
  expect(estimate(6, { atOnce: 2 })).toBe(at("12:00"));
  expect(estimate(6, { atOnce: 2, window: "10:00-11:00 UTC" })).toBe("2026-03-03T11:00:00.000Z");
  expect(estimate(6, { atOnce: 2 }, { paused: { by: null } })).toBeNull();
});

test("it ends no sooner than a rabbit's time after its last job's limit", () => {
  expect(estimate(1, {}, {}, at("15:00"))).toBe(at("15:30"));
});
