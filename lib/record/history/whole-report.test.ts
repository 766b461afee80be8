import { afterEach, expect, test, vi } from "vitest";
import { isoTime, systemClock } from "@/lib/common/clock";
import type { Drive } from "@/lib/model/objects/objects";
import { closedBy, raised } from "@/lib/model/problems/advance";
import type { Code } from "@/lib/model/problems/problem";
import { indexOf } from "@/lib/model/rabbits/builders.test-support";
import { Database } from "@/lib/store/database";
import { ProblemStore } from "@/lib/store/problem-store";
import { failuresIn, saveFailures } from "./drive-failures";
import { availabilityText, rabbitHours } from "./figures";
import { History } from "./history";
import { keepForReports } from "./keep-for-reports";
import { reportCsv } from "./report-csv";
import { saveSpace, spaceIn } from "./space";
import { stepsOf } from "./steps";
import { wholeReport } from "./whole-report";

afterEach(() => void vi.useRealTimers());

const [MINUTE, HOUR] = [60_000, 3_600_000];
const DAY = { since: 0, until: 24 * HOUR };

function site() {
  const database = new Database(null);
  const problems = new ProblemStore(database, systemClock);
  /** `closer` has closed it while it was out of sight. */
  function had(rabbit: string, code: Code, from: number, to?: number, closer: string | null = null) {
    const problem = { ...raised(undefined, rabbit, code, { text: "" }, from * HOUR), needsClosing: false };
    problems.put(to === undefined ? problem : closedBy(problem, closer, to * HOUR));
  }
  return { database, problems, history: new History(database, systemClock), cache: { index: indexOf() }, had };
}

test("a time to mend is only of what was seen mended", () => {
  const parts = site();
  parts.had("a", "offline", 1, 2);
  parts.had("a", "offline", 3, 5);
  parts.had("b", "offline", 3, 12);
  parts.had("b", "offline", 13, 23, "operator");
  parts.had("c", "offline", 6);
  parts.had("c", "failed-link", 6);
  parts.had("d", "failed-link", 30, 31);
  const report = wholeReport(parts, DAY);
  expect(report.problems).toMatchObject([
    { code: "offline", count: 5, open: 1, mended: 3, medianSecondsToMend: 7200, longestSecondsToMend: 9 * 3600 },
    { code: "failed-link", count: 1, open: 1, mended: 0, medianSecondsToMend: null, rabbits: ["c"] },
  ]);
  expect(reportCsv(report)).toContain(',5,"a,b,c",,,1,3,7200,32400,');
});

const dead = (slot: string, serialNumber?: string): Drive => ({
  slot,
  status: "Offline",
  ...(serialNumber && { serialNumber, model: "CM6", firmware: "104" }),
});

test.each<[string, Drive[][], string[]]>([
  ["is seen twice", [[dead("3", "A")], [dead("3", "A")]], ["104 3 A"]],
  ["is forgotten by NNF", [[dead("3", "A")], [dead("1, 3 or 13")]], ["104 3 A"]],
  ["is named later", [[dead("1, 3 or 13")], [dead("3", "A")]], ["104 3 A"]],
  ["is joined by another", [[dead("3", "A")], [dead("1 or 3"), dead("5", "B")]], ["104 3 A", "104 5 B"]],
  ["has a replacement that dies too", [[dead("3", "A")], [dead("3", "B")]], ["104 3 A", "104 3 B"]],
  ["was never named", [[dead("1, 3 or 13")], [dead("1, 3 or 13")]], ["null 1, 3 or 13 null"]],
])("a dead drive that %s counts once", (_, sightings, told) => {
  const database = new Database(null);
  const problem = { ...raised(undefined, "a", "failed-drive", { text: "" }, HOUR), number: 1 };
  for (const drives of sightings) saveFailures(database, problem, drives, 2 * HOUR);
  const lines = failuresIn(database, DAY, []).flatMap(({ firmware, failures }) =>
    failures.map(({ slot, serialNumber }) => `${firmware} ${slot} ${serialNumber}`),
  );
  expect(lines.sort((a, b) => a.localeCompare(b))).toEqual(told);
});

test("space has a hole, and no zero, wherever it could not be read", async () => {
  vi.useFakeTimers({ now: 0 });
  const { database, problems } = site();
  const cache = { live: true, rabbit: () => null };
  const row = { inService: true, capacity: 100, allocated: 40 as number | null };
  const rows = () => [row, { inService: false, capacity: 100, allocated: 5 }];
  const stop = keepForReports({ cache, problems, database, clock: systemClock, log: console }, rows);
  await vi.advanceTimersByTimeAsync(5 * MINUTE - 1);
  for (const [live, allocated] of [
    [false, 50],
    [true, null],
    [true, 70],
  ] as const) {
    [cache.live, row.allocated] = [live, allocated];
    await vi.advanceTimersByTimeAsync(5 * MINUTE);
  }
  stop();
  expect(spaceIn(database, { since: 0, until: HOUR })).toMatchObject({
    meanUsed: 55,
    series: [
      { since: isoTime(0), until: isoTime(5 * MINUTE), used: 40, capacity: 100 },
      { since: isoTime(15 * MINUTE), used: 70 },
    ],
  });
});

test("a long period keeps its peak", () => {
  const database = new Database(null);
  for (let at = 0; at < 600; at++)
    saveSpace(database, at * 5 * MINUTE, { used: at === 301 ? 90 : 10, capacity: 100 + at });
  const space = spaceIn(database, { since: 0, until: 50 * HOUR });
  expect(space?.peak).toEqual({ time: isoTime(301 * 5 * MINUTE), used: 90, capacity: 401 });
  expect(space?.series).toHaveLength(200);
  expect(spaceIn(database, { since: 50 * HOUR, until: 60 * HOUR })).toBeNull();
});

test.each([
  ["2026-03-02T10:07Z", "2026-03-03T10:07Z", "Asia/Kolkata", ["2026-03-02T10:30", "2026-03-02T11:30"]],
  ["2026-03-07T12:07Z", "2026-04-06T12:07Z", "America/Los_Angeles", ["2026-03-08T08:00", "2026-03-09T07:00"]],
  ["2026-03-04T12:07Z", "2027-03-04T12:07Z", "UTC", ["2026-03-09T00:00", "2026-03-16T00:00"]],
  ["2026-03-04T13:07Z", "2026-03-11T13:07Z", "UTC", ["2026-03-04T15:00", "2026-03-04T18:00"]],
])("steps from %s to %s end on round times in %s", (since, until, zone, ends) => {
  const steps = stepsOf({ since: Date.parse(since), until: Date.parse(until) }, zone);
  expect(steps.slice(0, 2).map((step) => isoTime(step.until).slice(0, 16))).toEqual(ends);
  expect(steps.reduce((sum, step) => sum + step.until - step.since, 0)).toBe(Date.parse(until) - Date.parse(since));
});

test.each([
  [{ inService: 9979, out: 21, unknown: 0 }, "99.79% in service"],
  [{ inService: 9979, out: 21, unknown: 240_000 }, "Mostly unknown. Of the 4% that Warren watched, 99.79% in service"],
  [{ inService: 0, out: 0, unknown: 1 }, "Nothing is known of this time"],
])("%j reads %s", (seconds, text) => {
  expect(availabilityText(seconds)).toBe(text);
});

test("one rabbit-hour is not several", () => {
  expect([3590, 3600, 5400].map(rabbitHours)).toEqual(["1 rabbit-hour", "1 rabbit-hour", "1.5 rabbit-hours"]);
});
