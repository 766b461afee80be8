import fc from "fast-check";
import { expect, test } from "vitest";
import { systemClock } from "@/lib/common/clock";
import { type Cause, isCauseKind } from "@/lib/model/outages/outage";
import { Database } from "@/lib/store/database";
import { changesIn } from "./changes";
import { plannedAndFaults } from "./figures";
import { History } from "./history";
import { requireFewOutages } from "./outage-list";
import { reportOn } from "./report";
import { timelineOf, type TimelineState } from "./timeline";

const HOUR = 3_600_000;
/** "unknown" is for the whole fleet. Each disable and drain is alice's, and bob ends it. */
type Line = [hour: number, rabbit: string, state: TimelineState, reason?: string];

function historyOf(lines: Line[]) {
  let now = (lines[0]?.[0] ?? 0) * HOUR;
  const history = new History(new Database(null), { ...systemClock, now: () => now });
  for (const [index, [hour, rabbit, state, text]] of lines.entries()) {
    while (now < hour * HOUR) {
      now += 60_000;
      if (history.watching) history.watch();
    }
    if (state === "unknown") {
      history.loseSight(now);
      continue;
    }
    const open = history.openCauses(rabbit);
    const isHold = state === "disabled" || state === "drained";
    const act = { by: isHold ? "alice" : null, via: null, entry: null };
    const reasons = text ? [{ ...act, text, at: now, later: false, maybeOlder: false }] : [];
    const times = { beganAt: now, seenAt: now, undone: null, endedAt: null };
    const begun: Cause[] = isCauseKind(state)
      ? [{ ...act, ...times, id: null, kind: state, origin: isHold ? "person" : "fault", reasons }]
      : [];
    const ended = open.map((cause) => ({ ...cause, endedAt: now, undone: { ...act, by: cause.by && "bob" } }));
    history.setInFleet(rabbit, state !== "absent");
    if (open[0]?.kind !== state) history.save(rabbit, open, [...ended, ...begun], now);
    if (lines[index + 1]?.[0] !== hour) history.watch();
  }
  return history;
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
  const report = reportOn(historyOf(WEEK), hours(9, 20), []);
  expect(report).toMatchObject({
    availability: 11 / 16,
    seconds: { inService: 11 * 3600, out: 5 * 3600, unknown: 6 * 3600, planned: 3 * 3600, faults: 7200 },
    causes: [
      { cause: "drained", seconds: 7200 },
      { cause: "offline", seconds: 7200 },
      { cause: "disabled", seconds: 3600 },
    ],
    rabbits: [
      { name: "a", outSeconds: 3 * 3600, faultSeconds: 0, outages: 1, lastCause: "Drained", lastReason: "=fan" },
      { name: "b", outSeconds: 7200, faultSeconds: 7200, outages: 1, lastCause: "Offline" },
    ],
  });
});

test("a list of more than 10,000 outages is refused, and each counts once however many causes it has", () => {
  const ask = (rabbits: number, period = hours(9, 20)) =>
    requireFewOutages(historyOf(WEEK), Array(rabbits).fill("a"), period);
  expect(() => ask(10_000)).not.toThrow();
  expect(() => ask(10_001)).toThrow("That is 10001 outages");
  expect(() => ask(10_001, hours(18, 20))).not.toThrow();
});

test("a period of which nothing is known has no availability", () => {
  expect(reportOn(historyOf(WEEK), hours(14, 16), [])).toMatchObject({ availability: null, rabbits: [] });
  expect(reportOn(historyOf([]), hours(0, 1), [])).toMatchObject({ availability: null, historyBegins: null });
});

test("the longest period has a chart of few steps", () => {
  const period = { since: Date.parse("0000-01-01"), until: 20 * HOUR };
  expect(reportOn(historyOf(WEEK), period, []).series.length).toBeLessThanOrEqual(60);
});

test("a timeline has no holes", () => {
  const history = historyOf([...WEEK, [19, "a", "disabled", "drive"]]);
  const spans = (since: number) =>
    timelineOf(history, "a", hours(since, 20)).spans.map(({ since, state, reason }) => [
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
  [11, 15, ["a went-out alice"]],
  [15, 20, ["a came-back bob", "b went-out null"]],
  [11, 17.5, ["a out-and-back bob"]],
  [12.5, 16.5, []],
])("what changed from hour %d to %d", (since, until, told) => {
  const { rabbits } = changesIn(historyOf(WEEK), hours(since, until));
  expect(rabbits.map(({ name, change, by }) => `${name} ${change} ${by}`)).toEqual(told);
});

test("a report that was read once follows later changes and gaps", () => {
  const history = historyOf(WEEK);
  const outOfB = () => reportOn(history, hours(10, 20), []).rabbits.find(({ name }) => name === "b")?.outSeconds;
  expect(outOfB()).toBe(7200);
  const open = history.openCauses("b");
  history.save("b", open, [{ ...open[0], endedAt: 19 * HOUR }], 18 * HOUR);
  expect(outOfB()).toBe(3600);
  history.loseSight(18 * HOUR);
  expect(outOfB()).toBeUndefined();
});

test("with no fault, none of the hours go to faults, however their seconds round", () => {
  const lines: Line[] = [
    [0, "a", "disabled"],
    [1, "a", "drained"],
  ];
  const { seconds } = reportOn(historyOf(lines), { since: HOUR - 100, until: HOUR + 200 }, []);
  expect(plannedAndFaults(seconds)).toBe("< 0.1 planned, and 0 to faults");
});

test("the totals agree with a count of every hour", () => {
  const state = fc.constantFrom<TimelineState>("in-service", "disabled", "offline", "absent");
  const hour = fc.record({ states: fc.tuple(state, state), watched: fc.nat(3).map(Boolean), stopped: fc.boolean() });
  const day = fc.array(hour, { minLength: 12, maxLength: 12 });
  const property = fc.property(day, fc.nat(11), fc.nat(11), (byHour, one, other) => {
    const [since, until] = [Math.min(one, other), Math.max(one, other) + 1];
    const history = historyOf(
      byHour.flatMap(({ states: [a, b], watched }, at): Line[] =>
        watched
          ? [
              [at, "a", a],
              [at, "b", b],
            ]
          : [[at, "a", "unknown"]],
      ),
    );
    const stoppages = byHour.flatMap(({ stopped }, at) => (stopped ? { rabbit: "a", ...hours(at, at + 1) } : []));
    const { seconds, rabbits, series } = reportOn(history, hours(since, until), stoppages);
    const within = byHour.slice(since, until).filter(({ watched }) => watched);
    const count = (test: (state: TimelineState) => boolean) =>
      within.flatMap(({ states }) => states).filter(test).length * 3600;
    const hidden = within.filter(({ states: [a], stopped }) => stopped && a === "disabled").length * 3600;
    expect(seconds).toMatchObject({
      inService: count((state) => state === "in-service"),
      out: count(isCauseKind),
      planned: count((state) => state === "disabled") - hidden,
      faults: count((state) => state === "offline") + hidden,
    });
    expect(series.reduce((sum, step) => sum + step.seconds.out, 0)).toBe(seconds.out);
    for (const [at, name] of ["a", "b"].entries()) {
      const out = within.map(({ states }) => isCauseKind(states[at]));
      const outages = out.filter((isOut, index) => isOut && !out[index - 1]).length;
      expect(rabbits.find((rabbit) => rabbit.name === name)?.outages ?? 0).toBe(outages);
      expect(timelineOf(history, name, hours(since, until)).outages).toHaveLength(outages);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});
