// A filter as SQL conditions on the audit table.
import { unique } from "@/lib/common/collections";
import type { Database, Value } from "@/lib/store/database";
import { storedNamesOf } from "./entry";

export type AuditFilter = {
  rabbits?: string[];
  actor?: string;
  action?: string;
  outcome?: string;
  source?: string;
  operation?: string;
  since?: string;
  until?: string;
  /** Part of the name of a person or a tool. */
  person?: string;
  /** It also finds a tool's entries, and those of `rabbitOfText`, whose compute it names. */
  text?: string;
  rabbitOfText?: string;
  happenedSince?: string;
  happenedUntil?: string;
};

export type SqlCondition = [sql: string, ...values: Value[]];

export const allOf = (conditions: SqlCondition[]): SqlCondition => [
  `(${conditions.map(([sql]) => sql).join(" AND ") || "true"})`,
  ...conditions.flatMap(([, ...values]) => values),
];

/** Spelt as the partial indexes of the schema spell them, or SQLite would not use those. */
export const detail = (key: "manager" | "via" | "foundLaterSince") => ({
  value: `details ->> '${key}'`,
  present: `instr(details, '"${key}"') AND json_valid(details)`,
});

const NAMED = { actor: { value: "actor", present: "true" }, manager: detail("manager"), via: detail("via") };
type Named = keyof typeof NAMED;

/** Every distinct value, by stepping through the index from one to the next. */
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

/** A condition for each field that has such a name. A person's whole name wins, with or without a prefix such as "oidc:". */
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

/** The column ignores the case of ASCII letters only. */
function isActor(database: Database, actor: string): SqlCondition {
  if (!/\P{ASCII}/u.test(actor)) return ["audit.actor = ?", actor];
  const spellings = namesIn(database, "actor").filter((name) => name.toLowerCase() === actor.toLowerCase());
  return isOneOf("audit.actor", spellings);
}

/** An entry whose time is unknown stands at the end of its gap, and may have happened as early as its start. */
const happenedBy = (time: string): SqlCondition => [
  `CASE WHEN +audit.happened <= ? THEN true WHEN ${detail("foundLaterSince").present}
   THEN coalesce(strftime('%Y-%m-%dT%H:%M:%fZ', details ->> 'changedAt'), ${detail("foundLaterSince").value}) <= ? END`,
  time,
  time,
];

/** Those that every matching entry meets. */
export function commonConditions(database: Database, filter: AuditFilter): SqlCondition[] {
  const { rabbits, actor, action, operation, since, until, happenedSince, happenedUntil } = filter;
  const conditions: SqlCondition[] = [];
  if (rabbits) conditions.push(isOneOf("audit.rabbit", rabbits));
  if (actor) conditions.push(isActor(database, actor));
  if (action) {
    const names = storedNamesOf(action);
    conditions.push([`audit.action IN (${names.map(() => "?").join(", ")})`, ...names]);
  }
  for (const column of ["outcome", "source"] as const) {
    const wanted = filter[column];
    if (wanted) conditions.push([`audit.${column} = ?`, wanted]);
  }
  if (operation) conditions.push(["audit.part_of = ?", operation]);
  if (since) conditions.push(["+audit.time >= ?", since]);
  if (until) conditions.push(["+audit.time <= ?", until]);
  if (happenedSince) conditions.push(["+audit.happened >= ?", happenedSince]);
  if (happenedUntil) conditions.push(happenedBy(happenedUntil));
  return conditions;
}
