import { EventEmitter } from "node:events";
import { type Clock, isoTime } from "@/lib/common/clock";
import { unique } from "@/lib/common/collections";
import { tidyText } from "@/lib/model/outages/notes-text";
import type { Database } from "@/lib/store/database";
import { type Filter, namesIn } from "./conditions";
import type { Details, Entry, NewEntry } from "./entry";
import { search } from "./search";

type Stored = Omit<Entry, keyof Details | "foundLater" | "happenedAt"> & { details: string };

const COMPLETED = ["actor", "outcome", "reason", "message", "details"] as const;

/** A snapshot holds the annotations as they were found. */
const tidyReasons = (key: string, value: unknown) =>
  key.endsWith("Reason") && typeof value === "string" ? tidyText(value) : value;

function toEntry({ details, ...columns }: Stored, rest = JSON.parse(details) as Details): Entry {
  const foundLater = rest.foundLaterSince !== undefined;
  const happenedAt = foundLater
    ? rest.changedAt
      ? isoTime(Date.parse(rest.changedAt))
      : null
    : (rest.begunAt ?? rest.changes?.[0]?.time ?? columns.time);
  return { ...columns, foundLater, happenedAt, ...rest };
}

/** An entry is written before its first change to the cluster, and completed in place. None is ever deleted. */
export class AuditRecord extends EventEmitter<{
  entry: [entry: Entry, before: Pick<Entry, "actor" | "outcome" | "reason"> | null];
}> {
  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
  ) {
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
      time: isoTime(this.clock.now()),
      actor,
      account,
      source,
      action,
      rabbit,
      outcome,
      reason,
      message,
      details: JSON.stringify(rest, tidyReasons),
    };
    const sql = `INSERT INTO audit (${Object.keys(columns).join(", ")}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`;
    const entry = toEntry({ id: this.database.run(sql, Object.values(columns)), ...columns });
    this.database.afterCommit(() => this.emit("entry", entry, null));
    return entry;
  }

  complete(
    id: number,
    {
      actor,
      outcome,
      reason,
      message,
      ...details
    }: Partial<Pick<Entry, "actor" | "outcome" | "reason" | "message">> & Details,
  ): void {
    const [stored] = this.database.all<Stored>("SELECT * FROM audit WHERE id = ?", [id]);
    if (!stored) return;
    const merged = { ...(JSON.parse(stored.details) as Details), ...details };
    const next = {
      actor: actor ?? stored.actor,
      outcome: outcome ?? stored.outcome,
      reason: reason ?? stored.reason,
      message: message === undefined ? stored.message : message,
      details: JSON.stringify(merged, tidyReasons),
    };
    // SQLite rewrites every index on a column that is set, changed or not.
    const changed = COMPLETED.filter((column) => next[column] !== stored[column]);
    if (changed.length === 0) return;
    const sql = `UPDATE audit SET ${changed.map((column) => `${column} = ?`).join(", ")} WHERE id = ?`;
    this.database.run(sql, [...changed.map((column) => next[column]), id]);
    this.database.afterCommit(() => this.emit("entry", toEntry({ ...stored, ...next }, merged), stored));
  }

  get(id: number): Entry | undefined {
    const [stored] = this.database.all<Stored>("SELECT * FROM audit WHERE id = ?", [id]);
    return stored && toEntry(stored);
  }

  /** The id that the next entry will get. */
  nextId(): number {
    return (this.database.all<{ id: number | null }>("SELECT max(id) AS id FROM audit")[0]?.id ?? 0) + 1;
  }

  /** Everyone whom the record names, and every tool. */
  names(): { people: string[]; tools: string[] } {
    const tools = unique([...namesIn(this.database, "via"), ...namesIn(this.database, "manager")]);
    return { people: namesIn(this.database, "actor"), tools };
  }

  /** Newest first. `next` is the cursor of the following page. */
  async page(filter: Filter, limit: number, cursor?: number): Promise<{ entries: Entry[]; next: string | null }> {
    const rows = await search<Stored>(this.database, filter, limit + 1, cursor);
    const entries = rows.slice(0, limit).map((row) => toEntry(row));
    return { entries, next: rows.length > limit ? String(entries.at(-1)?.id) : null };
  }
}
