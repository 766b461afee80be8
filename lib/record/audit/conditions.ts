// Turns a filter of the audit record into SQL conditions on the audit table.
import { unique } from "@/lib/common/collections";
import type { Database, Value } from "@/lib/store/database";

export type AuditFilter = {
  rabbits?: string[];
  actor?: string;
  action?: string;
  outcome?: string;
  source?: string;
  operation?: string;
  /** `since` and `until` go by when an entry was recorded. */
  since?: string;
  until?: string;
  /** Part of the name of a person or a tool. */
  person?: string;
  /** Free text to search for. It also matches the entries of a tool with such a name, and those of `rabbitOfText`. */
  text?: string;
  /** If `text` is the name of a compute, the rabbit that the compute is attached to. */
  rabbitOfText?: string;
  /** `happenedSince` and `happenedUntil` go by when the change itself was made. */
  happenedSince?: string;
  happenedUntil?: string;
};

export type SqlCondition = [sql: string, ...values: Value[]];

export const allOf = (conditions: SqlCondition[]): SqlCondition => [
  `(${conditions.map(([sql]) => sql).join(" AND ") || "true"})`,
  ...conditions.flatMap(([, ...values]) => values),
];

/**
 * SQL for a field of the JSON column `details`: its value, and a test that it is present. Both must be spelt exactly as
 * in the schema's partial indexes, or SQLite will not use those indexes.
 */
export const detail = (key: "manager" | "via" | "foundLaterSince") => ({
  value: `details ->> '${key}'`,
  present: `instr(details, '"${key}"') AND json_valid(details)`,
});

const NAMED = { actor: { value: "actor", present: "true" }, manager: detail("manager"), via: detail("via") };
type Named = keyof typeof NAMED;

/**
 * Every distinct value of the field. The query jumps through the index from one value to the next, and scans no rows.
 */
export function namesIn(database: Database, field: Named): string[] {
  const { value, present } = NAMED[field];
  const after = (last: string) => `SELECT min(${value}) FROM audit WHERE ${present} AND ${value} > ${last}`;
  const sql = `
    WITH RECURSIVE names (name) AS (${after("''")} UNION ALL SELECT (${after("name")}) FROM names WHERE name NOT NULL)
    SELECT name FROM names WHERE name NOT NULL`;
  return database.all<{ name: string }>(sql).map(({ name }) => name);
}

export const isOneOf = (sql: string, values: string[]): SqlCondition => [
  `${sql} IN (SELECT value FROM json_each(?))`,
  JSON.stringify(values),
];

/**
 * One condition for each of `fields` in which some name contains `typed`, in any case. If `typed` is a person's whole
 * name, with or without a prefix such as "oidc:", only that person matches: "ann" then does not find "joanna".
 */
export function namedLike(database: Database, fields: Named[], typed: string): SqlCondition[] {
  const wanted = typed.toLowerCase();
  const like = fields.flatMap((field) =>
    namesIn(database, field).flatMap((name) => (name.toLowerCase().includes(wanted) ? { field, name } : [])),
  );
  const whole = like.filter(({ field, name }) => field === "actor" && `:${name.toLowerCase()}`.endsWith(`:${wanted}`));
  const found = whole.length > 0 ? whole : like;
  return unique(found.map(({ field }) => field)).map((field) => {
    const names = found.filter((one) => one.field === field).map(({ name }) => name);
    return field === "actor"
      ? isOneOf("audit.actor", names)
      : isOneOf(`${NAMED[field].present} AND ${NAMED[field].value}`, names);
  });
}

/** Matches a person's name in any case. The column's collation folds only ASCII, so other names are compared here. */
function isActor(database: Database, actor: string): SqlCondition {
  if (!/\P{ASCII}/u.test(actor)) return ["audit.actor = ?", actor];
  const spellings = namesIn(database, "actor").filter((name) => name.toLowerCase() === actor.toLowerCase());
  return isOneOf("audit.actor", spellings);
}

/**
 * Matches the entries that may have happened by `time`. A change that was made while Warren was not watching may have
 * no known time. Its entry is then sorted at the end of that gap, but it may be as old as the gap's start.
 */
const happenedBy = (time: string): SqlCondition => [
  `CASE WHEN +audit.happened <= ? THEN true WHEN ${detail("foundLaterSince").present}
   THEN coalesce(strftime('%Y-%m-%dT%H:%M:%fZ', details ->> 'changedAt'), ${detail("foundLaterSince").value}) <= ? END`,
  time,
  time,
];

/** The conditions for all of the filter but `person` and `text`, which can each be met in several ways. */
export function commonConditions(database: Database, filter: AuditFilter): SqlCondition[] {
  const { rabbits, actor, operation, since, until, happenedSince, happenedUntil } = filter;
  const conditions: SqlCondition[] = [];
  if (rabbits) conditions.push(isOneOf("audit.rabbit", rabbits));
  if (actor) conditions.push(isActor(database, actor));
  for (const column of ["action", "outcome", "source"] as const) {
    const wanted = filter[column];
    if (wanted) conditions.push([`audit.${column} = ?`, wanted]);
  }
  if (operation) conditions.push(["audit.part_of = ?", operation]);
  // The "+" keeps SQLite from choosing an index for these terms. The search narrows the range of times itself.
  if (since) conditions.push(["+audit.time >= ?", since]);
  if (until) conditions.push(["+audit.time <= ?", until]);
  if (happenedSince) conditions.push(["+audit.happened >= ?", happenedSince]);
  if (happenedUntil) conditions.push(happenedBy(happenedUntil));
  return conditions;
}
