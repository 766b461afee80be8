import fc from "fast-check";
import { expect, test } from "vitest";
import { Database } from "@/lib/store/database";
import { type HistoryState, isCause } from "./causes";
import { History } from "./history";
import { changesIn, reportOn } from "./report";
import { reportCsv } from "./report-csv";
import { timelineOf } from "./timeline";

const HOUR = 3_600_000;
type Line = [hour: number, rabbit: string, state: HistoryState, reason?: string];

function historyOf(lines: Line[]) {
  const database = new Database(null);
  // Read anew for each line, as after a restart.
  for (const [hour, rabbit, state, reason = null] of lines)
    new History(database).record(hour * HOUR, [[rabbit, { state, reason }]]);
  return database;
}
const hours = (since: number, until: number) => ({ since: since * HOUR, until: until * HOUR });

const WEEK: Line[] = [
  [10, "a", "in-service"],
  [10, "b", "in-service"],
  [12, "a", "disabled", "=fan"],
  [13, "a", "drained", "=fan"],
  [14, "a", "unknown"],
  [14, "b", "unknown"],
  [16, "a", "drained", "=fan"],
  [16, "b", "in-service"],
  [17, "a", "in-service"],
  [18, "b", "offline"],
];

test("an outage is one across its causes and a gap, and the time before the history is unknown", () => {
  const report = reportOn(historyOf(WEEK), hours(9, 20));
  expect(report).toMatchObject({
    availability: 11 / 16,
    seconds: { inService: 11 * 3600, out: 5 * 3600, unknown: 6 * 3600 },
    causes: [
      { cause: "drained", seconds: 7200 },
      { cause: "offline", seconds: 7200 },
      { cause: "disabled", seconds: 3600 },
    ],
    rabbits: [
      { name: "a", outSeconds: 3 * 3600, outages: 1, lastCause: "Drained", lastReason: "=fan" },
      { name: "b", outSeconds: 7200, outages: 1, lastCause: "Offline" },
    ],
  });
  expect(reportCsv(report)).toContain("\nrabbit,a,10800,3,1,Drained,'=fan,1970-01-01T09:00:00.000Z,");
});

test("a period of which nothing is known has no availability", () => {
  expect(reportOn(historyOf(WEEK), hours(14, 16))).toMatchObject({ availability: null, rabbits: [] });
  expect(reportOn(historyOf([]), hours(0, 1))).toMatchObject({ availability: null, historyBegins: null });
});

test("the longest period has a chart of few steps", () => {
  const period = { since: Date.parse("0000-01-01"), until: 20 * HOUR };
  expect(reportOn(historyOf(WEEK), period).series.length).toBeLessThanOrEqual(60);
});

test("a timeline has no holes, and a reason that follows at once belongs to its change", () => {
  const database = historyOf([...WEEK, [19, "a", "disabled"], [19.01, "a", "disabled", "drive"]]);
  const spans = (since: number) =>
    timelineOf(database, "a", hours(since, 20)).spans.map(({ since, state, reason }) => [
      Date.parse(since) / HOUR,
      state,
      reason,
    ]);
  expect(spans(9).slice(0, 2)).toEqual([
    [9, "unknown", null],
    [10, "in-service", null],
  ]);
  expect(spans(16.5)).toEqual([
    [16.5, "drained", "=fan"],
    [17, "in-service", null],
    [19, "disabled", "drive"],
  ]);
});

test.each<[number, number, string[]]>([
  [11, 15, ["a went-out"]],
  [15, 20, ["a came-back", "b went-out"]],
  [11, 17.5, ["a out-and-back"]],
  [12.5, 16.5, []],
])("what changed from hour %d to %d", (since, until, told) => {
  const { rabbits } = changesIn(historyOf(WEEK), hours(since, until));
  expect(rabbits.map(({ name, change }) => `${name} ${change}`)).toEqual(told);
});

test("a clock that is set back makes no negative time", () => {
  const database = historyOf([...WEEK, [11, "b", "in-service"]]);
  expect(reportOn(database, hours(10, 20)).seconds).toEqual({ inService: 13 * 3600, out: 3 * 3600, unknown: 4 * 3600 });
});

test("the running totals agree with a count of every hour", () => {
  const state = fc.constantFrom<HistoryState>("in-service", "disabled", "offline", "unknown", "absent");
  const days = fc.array(fc.tuple(state, state), { minLength: 12, maxLength: 12 });
  const property = fc.property(days, fc.nat(11), fc.nat(11), (byHour, one, other) => {
    const [since, until] = [Math.min(one, other), Math.max(one, other) + 1];
    const database = historyOf(
      byHour.flatMap(([a, b], hour) => [
        [hour, "a", a],
        [hour, "b", b],
      ]),
    );
    const { seconds, rabbits, series } = reportOn(database, hours(since, until));
    const within = byHour.slice(since, until);
    const count = (test: (state: HistoryState) => boolean) => within.flat().filter(test).length * 3600;
    expect([seconds.inService, seconds.out]).toEqual([count((state) => state === "in-service"), count(isCause)]);
    expect(series.reduce((sum, step) => sum + step.seconds.out, 0)).toBe(seconds.out);
    for (const [at, name] of ["a", "b"].entries()) {
      const known = within.map((pair) => pair[at]).filter((state) => state !== "unknown");
      const outages = known.filter((state, hour) => isCause(state) && !isCause(known[hour - 1] ?? "in-service")).length;
      expect(rabbits.find((rabbit) => rabbit.name === name)?.outages ?? 0).toBe(outages);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});
