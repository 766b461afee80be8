// Finds the audit entries that match a filter, latest first, through the index that leaves the fewest rows to test.
import { setImmediate as yieldToOthers } from "node:timers/promises";
import { present } from "@/lib/common/collections";
import type { Database } from "@/lib/store/database";
import { allOf, commonConditions, type SqlCondition, detail, type AuditFilter, isOneOf, namedLike } from "./conditions";
import { isBefore, isNotBefore, latestFirst, type AuditCursor } from "./cursor";

/**
 * Nearly every entry happened within this many milliseconds of being recorded. All the others meet `IS_FAR`, which is
 * the condition of the partial index `audit_far_from_time` and must be spelt as it is there.
 */
const NEAR = 3_600_000;
const IS_FAR = "abs(unixepoch(happened) - unixepoch(time)) > 3000";
/** If at most this many entries contain a text, fetching and sorting them all beats testing each entry in turn. */
const FEW = 10_000;
/** How many entries a scan tests before it lets other work run. */
const SLICE = 5000;
const BEYOND_ASCII = /\P{ASCII}/u;
/** These sort before and after every time. */
const [EARLIEST, LATEST] = ["", "~"];

const shifted = (time: string, by: number) => new Date(Date.parse(time) + by).toISOString();

/**
 * The earliest and latest value of `happened` that a matching entry can have. The indexes are ordered by that column,
 * so this range spares a scan even when the filter goes by the time of recording.
 */
function happenedRange(database: Database, filter: AuditFilter): [string, string] {
  const { since, until, happenedSince = EARLIEST, happenedUntil } = filter;
  const earliest = [happenedSince];
  const latest = [LATEST];
  if (since ?? until) {
    const sql = `SELECT min(happened) AS first, max(happened) AS last FROM audit INDEXED BY audit_far_from_time
      WHERE ${IS_FAR} AND time BETWEEN ? AND ?`;
    const [far] = database.all<Record<"first" | "last", string | null>>(sql, [since ?? EARLIEST, until ?? LATEST]);
    if (since) earliest.push(least([shifted(since, -NEAR), far?.first ?? LATEST]));
    if (until) latest.push(greatest([until, shifted(until, NEAR), far?.last ?? EARLIEST]));
  }
  if (happenedUntil) {
    // A change that was found later is sorted at the end of its second, or of its gap, so it can lie past the limit.
    const gapStart = detail("foundLaterSince");
    const sql = `SELECT time FROM audit INDEXED BY audit_found_later
      WHERE ${gapStart.present} AND ${gapStart.value} <= ? ORDER BY id DESC LIMIT 1`;
    const [foundLater] = database.all<{ time: string }>(sql, [happenedUntil]);
    latest.push(greatest([happenedUntil, shifted(happenedUntil, 1000), foundLater?.time ?? EARLIEST]));
  }
  return [greatest(earliest), least(latest)];
}

const least = (times: string[]) => times.reduce((a, b) => (a < b ? a : b));
const greatest = (times: string[]) => times.reduce((a, b) => (a > b ? a : b));

/** The trigram index finds nothing shorter than three characters. */
const isIndexed = (text: string) => Array.from(text).length >= 3;
const phrase = (text: string) => `"${text.replaceAll('"', '""')}"`;

/**
 * Tests a row for the text, ignoring case. SQLite's `lower` knows only ASCII, so a text with other letters is tested
 * through the full-text index. If it is too short for the index, each such letter is lowered with `replace`.
 */
function holdsText(text: string): SqlCondition {
  const others = Array.from(text).filter((letter) => BEYOND_ASCII.test(letter));
  if (others.length > 0 && isIndexed(text))
    return ["EXISTS (SELECT 1 FROM audit_text WHERE audit_text MATCH ? AND rowid = audit.id)", phrase(text)];
  const lowered = (sql: string) => others.reduce((inner) => `replace(${inner}, ?, ?)`, `lower(${sql})`);
  const cases = others.flatMap((letter) => [letter.toUpperCase(), letter.toLowerCase()]);
  const words = "concat_ws(char(10), audit.rabbit, audit.actor, audit.reason, audit.message)";
  return [`instr(${lowered(words)}, ${lowered("?")})`, ...cases, text, ...cases];
}

/** One way to match a filter: conditions on the columns, and perhaps a text that the entry must contain. */
type Way = { columns: SqlCondition[]; text?: string };

/** A filter that can be met in several ways becomes one search for each, as an OR would use no index. */
function waysToMeet(database: Database, filter: AuditFilter): Way[] {
  const { person, text, rabbitOfText } = filter;
  const common = commonConditions(database, filter);
  const people = person
    ? namedLike(database, ["actor", "manager", "via"], person).map((one) => [...common, one])
    : [common];
  if (!text) return people.map((columns) => ({ columns }));
  const others = namedLike(database, ["manager", "via"], text);
  if (rabbitOfText) others.push(isOneOf("audit.rabbit", [rabbitOfText]));
  return people.flatMap((columns) => [{ columns, text }, ...others.map((other) => ({ columns: [...columns, other] }))]);
}

/** An entry's position in the order, and the operation that it is part of. */
export type Found = AuditCursor & { operation: string | null };

/** `before` is left out, and `downTo` is included. */
type Bounds = { before?: AuditCursor; downTo?: AuditCursor };

export class AuditSearch {
  readonly #ways: Way[];
  readonly #range: [string, string];
  readonly #isTextRare: boolean;

  constructor(
    private readonly database: Database,
    private readonly filter: AuditFilter,
  ) {
    const { text = "", operation } = filter;
    const many = `SELECT 1 FROM audit_text WHERE audit_text MATCH ? LIMIT 1 OFFSET ${FEW}`;
    this.#ways = waysToMeet(database, filter);
    this.#range = happenedRange(database, filter);
    this.#isTextRare = !operation && isIndexed(text) && database.all(many, [phrase(text)]).length === 0;
  }

  /** The whole filter as a test of one row, for a query that has chosen its rows by another index. */
  get test(): SqlCondition {
    const ways = this.#ways.map(({ columns, text }) => allOf(text ? [...columns, holdsText(text)] : columns));
    return [`(${ways.map(([sql]) => sql).join(" OR ") || "false"})`, ...ways.flatMap(([, ...values]) => values)];
  }

  /**
   * Up to `limit` matching entries, latest first, that are older than `before` and also meet the conditions in `more`.
   */
  async find(limit: number, before?: AuditCursor, more: SqlCondition[] = []): Promise<Found[]> {
    const found = await Promise.all(
      this.#ways.map(({ columns, text }) => this.#findOneWay({ columns: [...columns, ...more], text }, limit, before)),
    );
    return [...new Map(found.flat().map((one) => [one.id, one])).values()].sort(latestFirst).slice(0, limit);
  }

  async #findOneWay({ columns, text }: Way, limit: number, before?: AuditCursor): Promise<Found[]> {
    const table = this.filter.operation ? "audit INDEXED BY audit_part_of" : "audit";
    if (!text) return this.#select(this.#inOrder(table, columns, { before }), limit);
    if (this.#isTextRare) {
      const withText = "audit_text CROSS JOIN audit ON audit.id = audit_text.rowid";
      const conditions: SqlCondition[] = [["audit_text MATCH ?", phrase(text)], ...columns];
      return this.#select(this.#inOrder(withText, conditions, { before }), limit);
    }
    // A common or very short text is tested row by row. Do that in slices, because a query blocks the whole process:
    // drains under way, streams and health checks.
    const found: Found[] = [];
    for (let size = limit, from = before; ; size = Math.min(4 * size, SLICE)) {
      const downTo = this.#nth(this.#inOrder(table, columns, { before: from }), size);
      const slice = this.#inOrder(table, [...columns, holdsText(text)], { before: from, downTo });
      found.push(...this.#select(slice, limit - found.length));
      if (!downTo || found.length === limit) return found;
      from = downTo;
      await yieldToOthers();
    }
  }

  /** The SQL after FROM for the entries that meet the conditions, latest first. */
  #inOrder(table: string, conditions: SqlCondition[], { before, downTo }: Bounds): SqlCondition {
    const [first, last] = this.#range;
    // The filter's times and the bounds are merged into one range, as SQLite seeks by only one bound on each side.
    const range = [greatest([first, downTo?.happened ?? EARLIEST]), least([last, before?.happened ?? LATEST])];
    const bounds = present([before && isBefore(before), downTo && isNotBefore(downTo)]);
    const [where, ...values] = allOf([["audit.happened BETWEEN ? AND ?", ...range], ...bounds, ...conditions]);
    return [`${table} WHERE ${where} ORDER BY happened DESC, audit.id DESC`, ...values];
  }

  /** Counted from 1. Undefined if there are fewer entries. */
  #nth([entries, ...values]: SqlCondition, nth: number): AuditCursor | undefined {
    const sql = `SELECT audit.id, happened FROM ${entries} LIMIT 1 OFFSET ?`;
    return this.database.all<AuditCursor>(sql, [...values, nth - 1])[0];
  }

  #select([entries, ...values]: SqlCondition, limit: number): Found[] {
    // Fetching the rows as one JSON text is several times as fast as fetching a result row for each.
    const sql = `SELECT json_group_array(json_array(id, happened, part_of)) AS rows
      FROM (SELECT audit.id, happened, part_of FROM ${entries} LIMIT ?)`;
    const [all] = this.database.all<{ rows: string }>(sql, [...values, limit]);
    const rows = JSON.parse(all?.rows ?? "[]") as [number, string, string | null][];
    return rows.map(([id, happened, operation]) => ({ id, happened, operation })).sort(latestFirst);
  }
}
