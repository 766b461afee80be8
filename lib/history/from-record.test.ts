import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import Sqlite from "libsql";
import { expect, onTestFinished, test } from "vitest";
import { Database } from "@/lib/store/database";
import { MIGRATIONS } from "@/lib/store/schema";
import { fillFromRecord } from "./from-record";
import { History } from "./history";
import { timelineOf } from "./timeline";

/** A record as that release left it. The result tells a rabbit's history, by the minute and second. */
function upgrade(format: number, more = "") {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "warren-"));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  const rows = fs.readFileSync(new URL(`../operations/format-${format}.sql`, import.meta.url), "utf8");
  const old = new Sqlite(path.join(folder, "warren.db"));
  old.exec(`${MIGRATIONS.slice(0, format).join("")} ${rows} ${more}; PRAGMA user_version = ${format}`);
  old.close();
  const database = new Database(folder);
  fillFromRecord(new History(database), database);
  return (rabbit: string) =>
    timelineOf(database, rabbit, { since: 0, until: Date.parse("2030-01-01") })
      .spans.slice(1)
      .map(({ since, state, reason }) => `${since.slice(14, 19)} ${state}${reason ? `: ${reason}` : ""}`);
}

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
