import { expect, test } from "vitest";
import { timeText, wholeTimeText } from "./time-text";

const time = Date.parse("2027-01-01T06:56:24.985Z");

test("a time is written in the reader's zone, with the year only where it is far off", () => {
  expect(timeText(time, time, "UTC")).toBe("Fri Jan 1, 06:56");
  expect(timeText(time, time, "America/Los_Angeles")).toBe("Thu Dec 31, 22:56");
  expect(timeText(time, Date.parse("2027-12-01"), "UTC")).toBe("Fri Jan 1 2027, 06:56");
  expect(wholeTimeText(time, "America/Los_Angeles")).toBe("Thu Dec 31 2026, 22:56:24 PST");
});
