import { EventEmitter } from "node:events";
import { setImmediate as yieldToOthers } from "node:timers/promises";
import { type Clock, isoTime } from "@/lib/common/clock";
import { unique } from "@/lib/common/collections";
import { tidyText } from "@/lib/model/outages/tidy-text";
import type { Database } from "@/lib/store/database";
import { type AuditFilter, namesIn } from "./conditions";
import type { Details, Entry, NewEntry } from "./entry";
import { findLines, type AuditLine, sumUp } from "./lines";
import { CURSOR, cursorAt, latestFirst, type AuditCursor } from "./cursor";
import { AuditSearch } from "./search";

type Stored = Omit<Entry, keyof Details | "foundLater" | "happenedAt"> & { details: string };

const STORED = "audit.id, time, actor, account, source, action, rabbit, outcome, reason, message, details";
/**
 * The outside changes that a roll's work is expected to cause, which are listed under that roll. Anything else that
 * happens to the rabbit meanwhile gets a line of its own.
 */
const EFFECTS_OF_WORK = ["went-offline", "came-back", "rebooted", "firmware"];
/** The columns that `complete` can change. */
const COMPLETED = ["actor", "outcome", "reason", "message", "details"] as const;

/** A replacer for JSON.stringify. The reasons in an entry's `before` and `after` are raw annotations, so tidy them. */
const tidyReasons = (key: string, value: unknown) =>
  key.endsWith("Reason") && typeof value === "string" ? tidyText(value) : value;

/** Null for a change that was made while Warren was not watching, and for which the API server gives no time. */
function happenedAtOf({ foundLaterSince, changedAt, begunAt, changes }: Details, recordedAt: string): string | null {
  if (foundLaterSince === undefined) return begunAt ?? changes?.[0]?.time ?? recordedAt;
  return changedAt ? isoTime(Date.parse(changedAt)) : null;
}

function toEntry({ details, ...columns }: Stored, rest = JSON.parse(details) as Details): Entry {
  const foundLater = rest.foundLaterSince !== undefined;
  const happenedAt = happenedAtOf(rest, columns.time);
  return { ...columns, foundLater, happenedAt, ...rest };
}

/** `found` has one more than the limit if there is a following page. */
function cursorAfter(found: AuditCursor[], limit: number): string | null {
  const last = found[limit - 1];
  return last && found.length > limit ? cursorAt(last) : null;
}

/**
 * Who did what to which rabbit, and how it ended. The entry for a write of Warren's is added before the write is sent,
 * and completed in place afterwards. No entry is ever deleted.
 */
export class AuditRecord extends EventEmitter<{
  /** An entry was added (`before` is null) or completed, and that is committed. */
  entry: [entry: Entry, before: Pick<Entry, "actor" | "outcome" | "reason"> | null];
}> {
  /** The id of the roll that is working on a rabbit or checking its recovery, if any. `OperationStore` sets this. */
  rollAtWorkOn: (rabbit: string) => string | undefined = () => undefined;

  /** The ids that `#batchOf` has given out in the current transaction. */
  readonly #batches = new Map<string, string>();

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
    const partOf = rest.operation ?? (source === "outside" ? this.#rollBehind(action, rabbit) : this.#batchOf(columns));
    const sql = `INSERT INTO audit (${Object.keys(columns).join(", ")}, part_of) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`;
    const entry = toEntry({ id: this.database.run(sql, [...Object.values(columns), partOf]), ...columns });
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
    const [stored] = this.database.all<Stored>(`SELECT ${STORED} FROM audit WHERE id = ?`, [id]);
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
    const [stored] = this.database.all<Stored>(`SELECT ${STORED} FROM audit WHERE id = ?`, [id]);
    return stored && toEntry(stored);
  }

  /** The id that the next entry will get. */
  nextId(): number {
    return (this.database.all<{ id: number | null }>("SELECT max(id) AS id FROM audit")[0]?.id ?? 0) + 1;
  }

  /** Everyone whom the record names, and every tool. */
  names() {
    const tools = unique([...namesIn(this.database, "via"), ...namesIn(this.database, "manager")]);
    return { people: namesIn(this.database, "actor"), tools };
  }

  /** Latest first, by when they happened. `next` is the cursor of the following page. */
  async page(filter: AuditFilter, limit: number, cursor?: string) {
    const found = await new AuditSearch(this.database, filter).find(limit + 1, this.#placeOf(cursor));
    return { entries: this.#entriesAt(found.slice(0, limit)), next: cursorAfter(found, limit) };
  }

  /** Like `page`, but with one line for all the matching entries of an operation. */
  async lines(filter: AuditFilter, limit: number, cursor?: string) {
    const search = new AuditSearch(this.database, filter);
    const found = await findLines(this.database, search, limit + 1, this.#placeOf(cursor));
    const lines: AuditLine[] = [];
    for (const [at, entry] of this.#entriesAt(found.slice(0, limit)).entries()) {
      const id = found[at]?.operation;
      const operation = id ? sumUp(this.database, search, id, this.#requestOf(id) ?? entry) : null;
      lines.push(operation ? { entry: null, operation } : { entry, operation });
      if (operation) await yieldToOthers();
    }
    return { lines, next: cursorAfter(found, limit) };
  }

  /**
   * Every matching entry, latest first, a page at a time. The entry of a waiting step moves to the top when its rabbit
   * is first changed, and a reader that has passed the top would miss it. So unfinished entries are pinned to the
   * positions that they had at the start.
   */
  async *all(filter: AuditFilter, pageSize: number): AsyncGenerator<Entry[]> {
    const search = new AuditSearch(this.database, filter);
    const [test, ...values] = search.test;
    let unfinished = this.database.all<AuditCursor>(
      `SELECT id, happened FROM audit INDEXED BY audit_outcome WHERE outcome IN ('pending', 'waiting') AND ${test}`,
      values,
    );
    const pinned = new Set(unfinished.map(({ id }) => id));
    let last: AuditCursor | undefined;
    do {
      const found = await search.find(pageSize, last);
      const end = found.length === pageSize ? found.at(-1) : undefined;
      last = end;
      const isOnThisPage = (place: AuditCursor) => !end || latestFirst(place, end) <= 0;
      const places = [...found.filter(({ id }) => !pinned.has(id)), ...unfinished.filter(isOnThisPage)];
      unfinished = unfinished.filter((place) => !isOnThisPage(place));
      yield this.#entriesAt(places.sort(latestFirst));
    } while (last);
  }

  #rollBehind(action: string, rabbit: string): string | null {
    if (!EFFECTS_OF_WORK.includes(action)) return null;
    return this.rollAtWorkOn(rabbit) || null;
  }

  /**
   * An id that groups the entries of a request which makes no operation, such as a refused one. They are recognized by
   * having the same action, person and reason, and being written in one transaction.
   */
  #batchOf({ action, actor, reason }: Pick<Entry, "action" | "actor" | "reason">): string {
    const key = JSON.stringify([action, actor, reason]);
    const known = this.#batches.get(key);
    if (known) return known;
    const batch = `batch-${this.nextId()}`;
    this.#batches.set(key, batch);
    this.database.onRollback(() => this.#batches.clear());
    this.database.afterCommit(() => this.#batches.clear());
    return batch;
  }

  #entriesAt(places: AuditCursor[]): Entry[] {
    const sql = `SELECT ${STORED} FROM json_each(?) AS wanted CROSS JOIN audit ON audit.id = wanted.value ORDER BY wanted.key`;
    return this.database.all<Stored>(sql, [JSON.stringify(places.map(({ id }) => id))]).map((row) => toEntry(row));
  }

  /** The entry of an operation's first step, which says what was asked for. */
  #requestOf(operation: string): Entry | undefined {
    const sql = "SELECT id FROM steps WHERE operation_id = ? ORDER BY id LIMIT 1";
    const [step] = this.database.all<{ id: number }>(sql, [operation]);
    return step && this.get(step.id);
  }

  #placeOf(cursor: string | undefined): AuditCursor | undefined {
    const [, id, happened] = CURSOR.exec(cursor ?? "") ?? [];
    if (id === undefined) return undefined;
    if (happened !== undefined) return { happened, id: Number(id) };
    return this.database.all<AuditCursor>("SELECT id, happened FROM audit WHERE id = ?", [Number(id)])[0];
  }
}
