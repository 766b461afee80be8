import { expect, test } from "vitest";
import { dealtWithSince, retryOf } from "./retrying";

const NOW = Date.parse("2026-03-02T12:00:00Z");
const failed = { action: "restore", time: "2026-03-02T10:00:00Z" };
const later = (action: string) => ({
  action,
  time: "2026-03-02T11:00:00Z",
  rabbits: [{ name: "rabbit1", state: "done", changed: ["a write"] }],
});

test.each([
  ["set-reason", []],
  ["cordon", []],
  ["clear-pods", []],
  ["restore", ["rabbit1"]],
  ["enable", ["rabbit1"]],
  ["drain", ["rabbit1"]],
])("after a failed restore, a %s has dealt with %j", (action, names) => {
  expect([...dealtWithSince(failed, [later(action)])]).toEqual(names);
});

test("a retry keeps every term, and a start time that is still ahead", () => {
  const terms = {
    action: "roll",
    dueBy: "2026-03-03T08:00:00Z",
    notBefore: "2026-03-02T22:00:00Z",
    run: "firmware",
    drainComputes: false,
    atOnce: 2,
  };
  expect(retryOf(terms, "rabbit1", NOW)).toMatchObject(terms);
  expect(retryOf(terms, "rabbit1", NOW + 86_400_000)).toMatchObject({ ...terms, notBefore: undefined });
});
