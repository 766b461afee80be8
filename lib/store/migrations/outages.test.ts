import { beforeEach, describe, expect, test } from "vitest";
import { systemClock } from "@/lib/common/clock";
import { changesIn } from "@/lib/record/history/changes";
import { History } from "@/lib/record/history/history";
import { listOutages } from "@/lib/record/history/outage-list";
import { reportOn } from "@/lib/record/history/report";
import { timelineOf } from "@/lib/record/history/timeline";
import { DRAIN_TAINTS } from "@/lib/model/pods/taints";
import { context, OFF, rabbit } from "@/lib/model/rabbits/builders.test-support";
import { toRow } from "@/lib/model/rabbits/views";
import released from "./fixtures/format-7.json";
import { openSample } from "./fixtures/samples.test-support";

const ALWAYS = { since: 0, until: Date.parse("2030-01-01") };
const historyIn = (format: number, more = "") => new History(openSample(format, more), systemClock);

/** The result tells a rabbit's history, by the minute and second. */
function upgrade(format: number, more = "") {
  const history = historyIn(format, more);
  return (rabbit: string) =>
    timelineOf(history, rabbit, ALWAYS)
      .spans.slice(1)
      .map(({ since, state, reason }) => `${since.slice(14, 19)} ${state}${reason ? `: ${reason}` : ""}`);
}

const causesIn = (history: History, rabbit: string) =>
  listOutages(history, [rabbit], ALWAYS).map(({ causes }) =>
    causes.map(({ kind, origin, by, via, until, reasons }) =>
      [kind, origin, by ?? via, until ? "ended" : "open", ...reasons.map(({ text, by }) => `"${text}" ${by}`)].join(
        " ",
      ),
    ),
  );

const outside = (time: string, action: string, rabbit: string, details: object, message = "") => `
  INSERT INTO audit (time, source, action, rabbit, outcome, message, details)
  VALUES ('2026-12-26T20:${time}.000Z', 'outside', '${action}', '${rabbit}', 'observed', nullif('${message}', ''), '${JSON.stringify(details)}');`;

test("format 1 gives its outages", () => {
  const story = upgrade(1);
  expect(story("rabbit1").join()).toMatch(/in-service.*disabled: Replace drive 3.*unknown$/);
});

test("format 2 gives each write at its own time, and ends when Warren last looked", () => {
  const story = upgrade(2);
  expect(story("rabbit1")).toEqual([
    "57:41 in-service",
    "57:42 drained: Firmware",
    "57:48 in-service",
    "57:50 unknown",
  ]);
  expect(story("rabbit2")).toEqual(["57:41 in-service", "57:48 disabled: Firmware", "57:50 unknown"]);
  expect(story("rabbit3")).toEqual(["57:41 in-service", "57:50 unknown"]);
});

test("a gap is unknown for all, and a rabbit that was out before the first entry is out from the start", () => {
  const later = { foundLaterSince: "2026-12-26T20:58:00.000Z" };
  const story = upgrade(
    2,
    `${outside("58:30", "cordon", "rabbit2", later)}
     ${outside("58:30", "enable", "rabbit4", { ...later, before: { state: "Disabled", disableReason: "old" } })}
     ${outside("58:40", "health", "rabbit3", {}, "Now: a reboot is required, status Degraded.")}
     ${outside("58:50", "health", "rabbit3", {}, "No longer: a reboot is required, status Degraded.")}
     INSERT INTO audit (time, source, action, rabbit, outcome, details) VALUES ('2026-12-26T20:58:55.000Z', 'outside', 'disable', 'rabbit3', 'observed', '{');
     UPDATE shelves SET body = '"2026-12-26T20:59:00.000Z"' WHERE key = 'watchedUntil'`,
  );
  expect(story("rabbit4")).toEqual(["57:41 disabled: old", "58:00 unknown", "58:30 in-service", "59:00 unknown"]);
  expect(story("rabbit5")).toEqual([
    "57:41 in-service",
    "57:50 disabled: bad fan",
    "58:00 unknown",
    "58:30 disabled: bad fan",
    "59:00 unknown",
  ]);
  expect(story("rabbit3").slice(2)).toEqual(["58:30 in-service", "58:40 fenced", "58:50 in-service", "59:00 unknown"]);
});

test("an outage that is open in format 1 or 2 gets its person and its reason from the record", () => {
  expect(historyIn(1).openCauses("rabbit1")).toMatchObject([
    { kind: "disabled", by: "operator", via: "Warren", undone: null, reasons: [{ text: "Replace drive 3" }] },
  ]);
  const history = historyIn(2);
  expect(causesIn(history, "rabbit1")).toEqual([['drained person operator ended "Firmware" operator']]);
  expect(history.openCauses("rabbit5")).toMatchObject([
    { via: "nnf rabbit", beganAt: Date.parse("2026-12-26T20:57:49Z"), entry: 9, reasons: [{ text: "bad fan" }] },
  ]);
});

test("a history in format 6 keeps its hours, and takes its people from the record", () => {
  const at = (time: string) => Date.parse(`2026-03-02T12:${time}Z`);
  const rows = [
    ["00:00", "in-service", "NULL"],
    ["00:00.380", "disabled", "'reason-id12.'"],
    ["00:10.600", "drained", "'reason-id12.'"],
    ["00:30", "offline", "NULL"],
    ["00:40", "in-service", "NULL"],
  ].map(([time = "", state, reason]) => `('r5', ${at(time)}, '${state}', ${reason}, 0, 0, 0)`);
  const history = historyIn(
    6,
    `INSERT INTO history VALUES ${rows.join()}; INSERT INTO shelves VALUES ('history', 'watchedUntil', '${at("01:00")}')`,
  );
  const { seconds } = reportOn(history, { since: at("00:00"), until: at("02:00") }, []);
  expect(seconds).toEqual({ inService: 20.38, out: 39.62, unknown: 60, planned: 29.62, faults: 10 });
  expect(causesIn(history, "r5")).toEqual([
    [
      'disabled person alice ended "reason-id12." alice',
      'drained person alice ended "reason-id12." alice',
      "offline fault  ended",
    ],
  ]);
});

describe("a data folder in format 7", () => {
  const periodOf = ({ since, until }: { since: string; until: string }) => ({
    since: Date.parse(since),
    until: Date.parse(until),
  });
  const period = periodOf(released.report);
  let history: History;
  beforeEach(() => void (history ??= historyIn(7)));

  test("gives the report that its release gave", () => {
    expect(reportOn(history, periodOf(released.earlyReport), [])).toMatchObject(released.earlyReport);
    expect(changesIn(history, period)).toMatchObject(released.changes);
  });

  test("books to faults what is still out for one, which that release called planned", () => {
    const { seconds, availability, rabbits } = reportOn(history, period, []);
    expect({ seconds, availability }).toMatchObject({
      seconds: released.report.seconds,
      availability: released.report.availability,
    });
    expect(rabbits).toMatchObject(
      released.report.rabbits.map((line) =>
        line.name === "rabbit2" ? { ...line, lastCause: "Disabled by Flux" } : line,
      ),
    );
    // rabbit2 had a ticket added to Flux's reason, and rabbit3 was disabled after it crashed.
    expect(seconds.planned).toBeCloseTo(released.report.planned - 2.325 - 1.105, 3);
  });

  test.each(Object.entries(released.timelines))("gives the timeline of %s", (name, spans) => {
    const told = timelineOf(history, name, period).spans.map(({ since, state, reason }) =>
      [since, state, reason].join(" ").trim(),
    );
    expect(told).toEqual(spans.map((span) => span.replace("disabled epilog", "flux epilog")));
  });

  test.each(released.rows)("gives the row of $name", (row) => {
    const has = (wanted: string) => row.notes.some(({ kind }) => kind === wanted);
    const node = { taints: row.drained ? DRAIN_TAINTS : [], cordoned: has("Cordoned"), ...(has("Offline") && OFF) };
    const bare = rabbit({ storage: { disabled: row.disabled }, node });
    const shown = toRow(bare, { ...context(), causes: history.openCauses(row.name) });
    expect({ ...shown, name: row.name }).toMatchObject(row);
    expect(shown.notes).toEqual(row.notes);
  });

  test("has each outage once, with its people", () => {
    expect(["rabbit1", "rabbit3", "rabbit6", "rabbit9"].map((name) => causesIn(history, name))).toEqual([
      [
        ['disabled person operator ended "fan" operator'],
        ['drained person operator open "power-down" operator', "offline person  open"],
      ],
      [["offline fault  ended"], ["offline fault  open", 'disabled person operator open "crashed" operator']],
      [['disabled person admin ended "PM window" admin'], ["disabled person bob open"]],
      [
        [
          'disabled person operator open "T-77 drive ordered" operator "teardown timed out" admin',
          'flux flux admin open "teardown timed out" admin',
        ],
      ],
    ]);
  });
});
