import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { table } from "./listing";
import { print, printJson, verbatim } from "./terminal";

const ALICE = "system:serviceaccount:warren:alice";
const TIME = "2027-01-01T06:56:24.985Z";

function printed(run: () => void): string {
  const write = vi.spyOn(process.stdout, "write").mockReturnValue(true);
  run();
  const text = write.mock.calls.join("");
  write.mockRestore();
  return text;
}

beforeEach(() => {
  vi.stubEnv("TZ", "America/Los_Angeles");
  vi.setSystemTime("2027-01-02T00:00Z");
});
afterEach(() => {
  vi.unstubAllEnvs();
  vi.useRealTimers();
});

test.each([
  [`Taken out by ${ALICE}.`, "Taken out by alice (warren)."],
  [`Since ${TIME}.`, "Since Thu Dec 31, 22:56."],
  ["It starts later (2027-01-05 22:00 UTC).", "It starts later (Tue Jan 5, 14:00)."],
  ["No such day: 2027-19-05 22:00 UTC", "No such day: 2027-19-05 22:00 UTC"],
  // What is to be typed or pasted.
  ["It needs a time such as 2026-03-01T08:00Z", "It needs a time such as 2026-03-01T08:00Z"],
  [`kubectl logs --since-time=${TIME} --as='${ALICE}'`, `kubectl logs --since-time=${TIME} --as='${ALICE}'`],
])("%s is printed as %s", (line, expected) => {
  expect(printed(() => print([line]))).toBe(`${expected}\n`);
});

test("a log, a command and JSON keep their values whole", () => {
  expect(printed(() => print([verbatim(`${TIME} ${ALICE}`)]))).toBe(`${TIME} ${ALICE}\n`);
  expect(JSON.parse(printed(() => printJson([TIME, ALICE])))).toEqual([TIME, ALICE]);
});

test("a table's columns are as wide as what is printed in them", () => {
  const lines = table([ALICE, "admin"], { BY: (by) => by, AT: () => TIME });
  expect(printed(() => print(lines)).split("\n")).toEqual([
    "BY              AT",
    "alice (warren)  Thu Dec 31, 22:56",
    "admin           Thu Dec 31, 22:56",
    "",
  ]);
});
