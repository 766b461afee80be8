import { expect, test } from "vitest";
import { openingsFrom, parseWindow } from "./window";

function next(count: number, window: string, from: string) {
  const openings = openingsFrom(parseWindow(window), Date.parse(from));
  const short = (time: number) => new Date(time).toISOString().slice(5, 16);
  return Array.from({ length: count }, () => openings.next().value).map(
    (one) => `${short(one.from)} ${short(one.until)}`,
  );
}

test.each([
  "mon-FRI 22:00-06:00 america/los_angeles",
  "  Monday – Friday  22:00 - 6:00,America/Los_Angeles\r\n",
  "Mon, Tues; Wed Thurs,fri 22:00-06:00 America/Los_Angeles",
])("reads %j as the clean form", (text) => {
  expect(parseWindow(text)).toEqual({ days: [1, 2, 3, 4, 5], opens: 1320, closes: 1800, zone: "America/Los_Angeles" });
});

test("a range of days may pass Sunday, and no days are all days", () => {
  expect(parseWindow("Fri-Mon 00:00-24:00 UTC").days).toEqual([5, 6, 7, 1]);
  expect(parseWindow("01:00-02:00 UTC").days).toHaveLength(7);
});

test.each([
  [" ", "The window is empty."],
  ["Mon 08:00-08:00 UTC", "opens and closes at 08:00"],
  ["Mon 22:00-06:00", "has no time zone"],
  ["Mon 22:00-06:00 Mars/Olympus", '"Mars/Olympus" is not a time zone'],
  ["Mox 22:00-06:00 UTC", '"Mox" is not a day'],
  ["Mon-Tue-Wed 22:00-06:00 UTC", "not a range of days"],
  ["Mon 25:00-06:00 UTC", '"25:00" is not a time of day'],
  ["Mon 10pm-6am UTC", "24-hour clock"],
])("refuses %j", (text, cause) => expect(() => parseWindow(text)).toThrow(cause));

test("a window over midnight belongs to the day on which it opens", () => {
  // Saturday, 03:00 in Los Angeles.
  expect(next(2, "Mon-Fri 22:00-06:00 America/Los_Angeles", "2026-01-10T11:00Z")).toEqual([
    "01-10T06:00 01-10T14:00",
    "01-13T06:00 01-13T14:00",
  ]);
});

test("follows the clock on the wall through both changes", () => {
  const night = "Sat 22:00-06:00 America/Los_Angeles";
  expect(next(1, night, "2026-03-07T00:00Z")).toEqual(["03-08T06:00 03-08T13:00"]);
  expect(next(1, night, "2026-10-31T00:00Z")).toEqual(["11-01T05:00 11-01T14:00"]);
  expect(next(1, "Sun 02:30-04:00 America/Los_Angeles", "2026-03-07T00:00Z")).toEqual(["03-08T10:00 03-08T11:00"]);
  expect(next(1, "Sun 02:00-02:30 America/Los_Angeles", "2026-03-07T00:00Z")).toEqual(["03-15T09:00 03-15T09:30"]);
});
