import { EventEmitter } from "node:events";
import type { Database, Value } from "@/lib/store/database";
import type { Details, Entry, NewEntry } from "./entry";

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

type Stored = Omit<Entry, keyof Details | "foundLater"> & { details: string };

function toEntry({ details, ...columns }: Stored): Entry {
  const rest = JSON.parse(details) as Details;
  return { ...columns, foundLater: rest.foundLaterSince !== undefined, ...rest };
}

/** Ids follow time, so a time bound is also an id bound, which spares a scan. The slack allows for a clock set back. */
const CLOCK_SLACK = 3_600_000;
const shifted = (time: string, by: number) => new Date(Date.parse(time) + by).toISOString();

function toQuery(filter: Filter, before: number | undefined): { sql: string; values: Value[] } {
  // The trigram index cannot find anything shorter than three characters.
  const indexed = filter.text !== undefined && Array.from(filter.text).length >= 3;
  const id = indexed ? "audit_text.rowid" : "audit.id";
  const conditions: [string, ...Value[]][] = [[`${id} < ?`, before ?? Number.MAX_SAFE_INTEGER]];

  if (filter.rabbits)
    conditions.push(["audit.rabbit IN (SELECT value FROM json_each(?))", JSON.stringify(filter.rabbits)]);
  for (const column of ["actor", "action", "outcome", "source"] as const) {
    const wanted = filter[column];
    if (wanted) conditions.push([`audit.${column} = ?`, wanted]);
  }
  if (filter.since) {
    const first = "SELECT id FROM audit WHERE time >= ? ORDER BY time LIMIT 1";
    conditions.push([`+audit.time >= ? AND ${id} >= (${first})`, filter.since, shifted(filter.since, -CLOCK_SLACK)]);
  }
  if (filter.until) {
    const last = "SELECT id FROM audit WHERE time <= ? ORDER BY time DESC LIMIT 1";
    conditions.push([`+audit.time <= ? AND ${id} <= (${last})`, filter.until, shifted(filter.until, CLOCK_SLACK)]);
  }
  if (filter.text && indexed) conditions.push(["audit_text MATCH ?", `"${filter.text.replaceAll('"', '""')}"`]);
  else if (filter.text)
    conditions.push(["instr(lower(concat_ws(' ', rabbit, actor, reason, message)), lower(?)) > 0", filter.text]);

  const tables = indexed ? "audit_text CROSS JOIN audit ON audit.id = audit_text.rowid" : "audit";
  return {
    sql: `SELECT audit.* FROM ${tables} WHERE ${conditions.map(([sql]) => sql).join(" AND ")} ORDER BY ${id} DESC LIMIT ?`,
    values: conditions.flatMap(([, ...values]) => values),
  };
}

/** An entry is written before its first change to the cluster, and completed in place. None is ever deleted. */
export class AuditRecord extends EventEmitter<{ entry: [entry: Entry, before: Entry | null] }> {
  constructor(private readonly database: Database) {
    super();
  }

  add({
    actor = null,
    account = null,
    source,
    action,
    rabbit,
    outcome,
    reason = null,
    message = null,
    ...rest
  }: NewEntry): Entry {
    const columns = {
      time: new Date().toISOString(),
      actor,
      account,
      source,
      action,
      rabbit,
      outcome,
      reason,
      message,
      details: JSON.stringify(rest),
    };
    const sql = `INSERT INTO audit (${Object.keys(columns).join(", ")}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`;
    const entry = toEntry({ id: this.database.run(sql, Object.values(columns)), ...columns });
    this.database.afterCommit(() => this.emit("entry", entry, null));
    return entry;
  }

  complete(
    id: number,
    { actor, outcome, message, ...details }: Partial<Pick<Entry, "actor" | "outcome" | "message">> & Details,
  ): void {
    const [stored] = this.database.all<Stored>("SELECT * FROM audit WHERE id = ?", [id]);
    if (!stored) return;
    const next = {
      actor: actor ?? stored.actor,
      outcome: outcome ?? stored.outcome,
      message: message === undefined ? stored.message : message,
      details: JSON.stringify({ ...(JSON.parse(stored.details) as Details), ...details }),
    };
    this.database.run("UPDATE audit SET actor = ?, outcome = ?, message = ?, details = ? WHERE id = ?", [
      ...Object.values(next),
      id,
    ]);
    this.database.afterCommit(() => this.emit("entry", toEntry({ ...stored, ...next }), toEntry(stored)));
  }

  /** Newest first. `next` is the cursor of the following page. */
  page(filter: Filter, limit: number, cursor?: number): { entries: Entry[]; next: string | null } {
    const { sql, values } = toQuery(filter, cursor);
    const rows = this.database.all<Stored>(sql, [...values, limit + 1]);
    const entries = rows.slice(0, limit).map(toEntry);
    return { entries, next: rows.length > limit ? String(entries.at(-1)?.id) : null };
  }
}
