// Finds rows of the audit table by way of the index that leaves the fewest to look at.
import { setImmediate as yieldToOthers } from "node:timers/promises";
import type { Database, Value } from "@/lib/store/database";

export type Filter = {
  rabbits?: string[];
  actor?: string;
  action?: string;
  outcome?: string;
  source?: string;
  since?: string;
  until?: string;
  text?: string;
};

type Condition = [sql: string, ...values: Value[]];

/** Ids follow time, so a time bound is also an id bound, which spares a scan. The slack allows for a clock set back. */
const CLOCK_SLACK = 3_600_000;
/** Up to this many rows, testing each for the text beats going through every row that has the text. */
const FEW = 5000;
/** How many ids a scan covers before it lets other work run. */
const SLICE = 5000;
const BEYOND_ASCII = /\P{ASCII}/u;

/** One pair for the times and the cursor together, as SQLite seeks by only one bound on each side. */
function idRange(database: Database, { since, until }: Filter, before: number): [number, number] {
  function idAt(sql: string, time: string, slack: number) {
    const shifted = new Date(Date.parse(time) + slack).toISOString();
    return database.all<{ id: number }>(`SELECT id FROM audit WHERE ${sql} LIMIT 1`, [shifted])[0]?.id;
  }
  const first = since ? (idAt("time >= ? ORDER BY time", since, -CLOCK_SLACK) ?? before) : 0;
  const last = until ? (idAt("time <= ? ORDER BY time DESC", until, CLOCK_SLACK) ?? 0) : before;
  return [first, Math.min(last, before - 1)];
}

/** The column ignores the case of ASCII letters only. Other spellings are found by stepping from name to name. */
function isActor(database: Database, actor: string): Condition {
  if (!BEYOND_ASCII.test(actor)) return ["audit.actor = ?", actor];
  const names = database.all<{ name: string }>(`
    WITH RECURSIVE names (name) AS (
      SELECT min(actor) FROM audit
      UNION ALL SELECT (SELECT min(actor) FROM audit WHERE actor > name) FROM names WHERE name NOT NULL
    ) SELECT name FROM names WHERE name NOT NULL`);
  const spellings = names.map(({ name }) => name).filter((name) => name.toLowerCase() === actor.toLowerCase());
  return ["audit.actor IN (SELECT value FROM json_each(?))", JSON.stringify(spellings)];
}

function columnConditions(database: Database, { rabbits, actor, since, until, ...filter }: Filter): Condition[] {
  const conditions: Condition[] = [];
  if (rabbits) conditions.push(["audit.rabbit IN (SELECT value FROM json_each(?))", JSON.stringify(rabbits)]);
  if (actor) conditions.push(isActor(database, actor));
  for (const column of ["action", "outcome", "source"] as const) {
    const wanted = filter[column];
    if (wanted) conditions.push([`audit.${column} = ?`, wanted]);
  }
  if (since) conditions.push(["+audit.time >= ?", since]);
  if (until) conditions.push(["+audit.time <= ?", until]);
  return conditions;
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

/** Newest first, from the ids below `before`. */
export async function search<Row>(
  database: Database,
  filter: Filter,
  limit: number,
  before = Number.MAX_SAFE_INTEGER,
): Promise<Row[]> {
  const range = idRange(database, filter, before);
  const columns = columnConditions(database, filter);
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

  const { text } = filter;
  if (!text) return find("audit", "audit.id", []);
  // The trigram index finds nothing shorter than three characters. Beyond ASCII, it is the better judge of case.
  if (Array.from(text).length < 3) return scan(holdsText(text));
  if (/^[ -~]+$/.test(text) && leavesFew()) return find("audit", "audit.id", [holdsText(text)]);
  const hasText: Condition = ["audit_text MATCH ?", `"${text.replaceAll('"', '""')}"`];
  return find("audit_text CROSS JOIN audit ON audit.id = audit_text.rowid", "audit_text.rowid", [hasText]);
}
