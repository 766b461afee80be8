// Finds rows of the audit table by way of the index that leaves the fewest to look at.
import { setImmediate as yieldToOthers } from "node:timers/promises";
import type { Database } from "@/lib/store/database";
import { commonConditions, type Condition, detail, type Filter, isOneOf, namedLike } from "./conditions";

/** Ids follow time, so a time bound is also an id bound, which spares a scan. The slack allows for a clock set back. */
const CLOCK_SLACK = 3_600_000;
/** Up to this many rows, testing each for the text beats going through every row that has the text. */
const FEW = 5000;
/** How many ids a scan covers before it lets other work run. */
const SLICE = 5000;
const BEYOND_ASCII = /\P{ASCII}/u;

/** One pair for the times and the cursor together, as SQLite seeks by only one bound on each side. */
function idRange(database: Database, filter: Filter, before: number): [number, number] {
  function idAt(sql: string, time: string, slack: number) {
    const shifted = new Date(Date.parse(time) + slack).toISOString();
    return database.all<{ id: number }>(`SELECT id FROM audit WHERE ${sql} LIMIT 1`, [shifted])[0]?.id;
  }
  const firstAt = (time: string | undefined) =>
    time ? (idAt("time >= ? ORDER BY time", time, -CLOCK_SLACK) ?? before) : 0;
  const lastAt = (time: string | undefined) =>
    time ? (idAt("time <= ? ORDER BY time DESC", time, CLOCK_SLACK) ?? 0) : before;
  function lastFoundLater(time: string | undefined) {
    const { present, value } = detail("foundLaterSince");
    const sql = `SELECT id FROM audit INDEXED BY audit_found_later WHERE ${present} AND ${value} <= ? ORDER BY id DESC LIMIT 1`;
    return (time && database.all<{ id: number }>(sql, [time])[0]?.id) || 0;
  }
  function firstStepUnderWayAt(time: string | undefined) {
    const sql = `
      SELECT min(steps.id) AS id FROM steps WHERE operation_id = (
        SELECT id FROM operations WHERE ended IS NULL OR ended >= ? ORDER BY rowid LIMIT 1)`;
    return (time && database.all<{ id: number | null }>(sql, [time])[0]?.id) || before;
  }
  const { since, until, happenedSince, happenedUntil } = filter;
  const lastHappened = Math.max(lastAt(happenedUntil), lastFoundLater(happenedUntil));
  return [
    Math.max(firstAt(since), Math.min(firstAt(happenedSince), firstStepUnderWayAt(happenedSince))),
    Math.min(lastAt(until), lastHappened, before - 1),
  ];
}

/**
 * Tests a row for the text, in any case. SQLite's `lower` knows only ASCII, so other letters are lowered one by one.
 * Each of those nests the SQL a level deeper, so a long text that has any must go to the index instead.
 */
function holdsText(text: string): Condition {
  const others = Array.from(text).filter((letter) => BEYOND_ASCII.test(letter));
  const lowered = (sql: string) => others.reduce((inner) => `replace(${inner}, ?, ?)`, `lower(${sql})`);
  const cases = others.flatMap((letter) => [letter.toUpperCase(), letter.toLowerCase()]);
  const words = "concat_ws(char(10), rabbit, actor, reason, message)";
  return [`instr(${lowered(words)}, ${lowered("?")})`, ...cases, text, ...cases];
}

/** `text` is the one to use the index for. */
type Narrow = { columns: Condition[]; text: string | undefined };

/** A filter that can be met in several ways becomes one search for each, as an OR would use no index. */
function waysToMeet(database: Database, filter: Filter): Narrow[] {
  const { person, text, rabbitOfText } = filter;
  const common = commonConditions(database, filter);
  const people = person
    ? namedLike(database, ["actor", "manager", "via"], person).map((one) => [...common, one])
    : [common];
  if (!text) return people.map((columns) => ({ columns, text: undefined }));
  const others = namedLike(database, ["manager", "via"], text);
  if (rabbitOfText) others.push(isOneOf("audit.rabbit", [rabbitOfText]));
  return people.flatMap((columns) => [
    { columns, text },
    ...others.map((other) => ({ columns: [...columns, other], text: undefined })),
  ]);
}

/** Newest first, from the ids below `before`. */
export async function search<Row extends { id: number }>(
  database: Database,
  filter: Filter,
  limit: number,
  before = Number.MAX_SAFE_INTEGER,
): Promise<Row[]> {
  const range = idRange(database, filter, before);
  const found = await Promise.all(
    waysToMeet(database, filter).map((way) => searchOneWay<Row>(database, way, limit, range)),
  );
  const byId = new Map(found.flat().map((row) => [row.id, row]));
  return [...byId.values()].sort((a, b) => b.id - a.id).slice(0, limit);
}

async function searchOneWay<Row>(
  database: Database,
  { columns, text }: Narrow,
  limit: number,
  range: [number, number],
): Promise<Row[]> {
  function query(from: string, id: string, more: Condition[], ids = range) {
    const all: Condition[] = [[`${id} BETWEEN ? AND ?`, ...ids], ...columns, ...more];
    const sql = `FROM ${from} WHERE ${all.map(([condition]) => condition).join(" AND ")}`;
    return { sql, values: all.flatMap(([, ...values]) => values) };
  }
  function find(from: string, id: string, more: Condition[], ids = range) {
    const { sql, values } = query(from, id, more, ids);
    return database.all<Row>(`SELECT audit.* ${sql} ORDER BY ${id} DESC LIMIT ?`, [...values, limit]);
  }
  function leavesFew() {
    const { sql, values } = query("audit", "audit.id", []);
    return database.all(`SELECT 1 ${sql} LIMIT 1 OFFSET ${FEW}`, values).length === 0;
  }
  /** In slices, as a query holds up everything else: drains under way, streams and health checks. */
  async function scan(test: Condition) {
    const [first, last] = range;
    const newest = database.all<{ id: number | null }>("SELECT max(id) AS id FROM audit")[0]?.id ?? 0;
    const rows: Row[] = [];
    for (let top = Math.min(last, newest); top >= first && rows.length < limit; top -= SLICE) {
      rows.push(...find("audit", "audit.id", [test], [Math.max(first, top - SLICE + 1), top]));
      await yieldToOthers();
    }
    return rows.slice(0, limit);
  }

  if (!text) return find("audit", "audit.id", []);
  // The trigram index finds nothing shorter than three characters. Beyond ASCII, it is the better judge of case.
  if (Array.from(text).length < 3) return scan(holdsText(text));
  if (/^[ -~]+$/.test(text) && leavesFew()) return find("audit", "audit.id", [holdsText(text)]);
  const hasText: Condition = ["audit_text MATCH ?", `"${text.replaceAll('"', '""')}"`];
  return find("audit_text CROSS JOIN audit ON audit.id = audit_text.rowid", "audit_text.rowid", [hasText]);
}
