import Sqlite from "libsql";
import { expect, test } from "vitest";
import { MIGRATIONS } from "@/lib/store/schema";
import { REPORT_TABLES } from "./report";

function upgraded(rows: string) {
  const sqlite = new Sqlite(":memory:");
  for (const migration of MIGRATIONS.slice(0, MIGRATIONS.indexOf(REPORT_TABLES))) {
    if (typeof migration === "string") sqlite.exec(migration);
    else migration(sqlite);
  }
  sqlite.exec(rows + REPORT_TABLES);
  return (sql: string) => sqlite.prepare(sql).raw().all([]);
}

const at = (hour: number) => `2026-03-02T0${hour}:00:00.000Z`;
const entry = (hour: number, action: string, rabbit: string, details = "{}") =>
  `INSERT INTO audit VALUES (NULL, '${at(hour)}', NULL, NULL, 'outside', '${action}', '${rabbit}', '', NULL, NULL, '${details}');`;

test("an earlier roll gets the reboots of its work, and no others", () => {
  const step = { rabbit: "a", roll: {}, made: [{ kind: "drain", time: at(3) }], endedAt: at(6) };
  const rows = upgraded(`
    ${entry(1, "roll", "a", JSON.stringify({ operation: "x", begunAt: at(3) }))}
    INSERT INTO steps VALUES (1, 'x', 0, '${JSON.stringify(step)}');
    ${entry(2, "went-offline", "a")} ${entry(4, "came-back", "a")} ${entry(4, "went-offline", "b")}
    ${entry(5, "health", "a", "damaged")} ${entry(7, "went-offline", "a")}
    INSERT INTO steps VALUES (2, 'y', 0, 'damaged');`);
  expect(rows("SELECT id, part_of FROM audit ORDER BY happened, id")).toEqual([
    [2, null],
    [1, "x"],
    [3, "x"],
    [4, null],
    [5, null],
    [6, null],
  ]);
});

test("the drives that failed before the upgrade are counted", () => {
  const problem = (rabbit: string, code: string, parts: string[]) =>
    `INSERT INTO problems (id, code, rabbit, path, text, urgent, parts, since, raised_at)
     VALUES ('', '${code}', '${rabbit}', '', '', 0, '${JSON.stringify(parts)}', '${at(1)}', '${at(1)}');`;
  const rows = upgraded(
    problem("a", "failed-drive", ["Y1", "Y2", "slot 3", "slot 4", "1 short", "2 short"]) +
      problem("b", "failed-drive", ["slot 3", "slot 4", "1 short", "2 short"]) +
      problem("c", "failed-link", ["node1"]),
  );
  expect(rows("SELECT rabbit, serial_number, failed_at FROM drive_failures")).toEqual([
    ["a", "Y1", Date.parse(at(1))],
    ["a", "Y2", Date.parse(at(1))],
    ["b", null, Date.parse(at(1))],
    ["b", null, Date.parse(at(1))],
  ]);
});
