import { EventEmitter } from "node:events";
import { closeSync, fdatasync, mkdirSync, openSync, realpathSync, statSync } from "node:fs";
import { promisify } from "node:util";
import Sqlite from "libsql";
import { LRUCache } from "lru-cache";
import { isRefusal, Refusal } from "@/lib/common/refusal";
import { messageOf } from "@/lib/common/words";
import { copyOfRecord, isInUse, lockFolder, recordIn } from "./folder";
import { MIGRATIONS } from "./schema";
import { sharedFlush } from "./shared-flush";

export type Value = string | number | null;

/**
 * A commit of either kind survives a kill of the process. But a power cut can lose a "lazy" one, until the next `flush`
 * or "on disk" commit. So use "lazy" only for what is flushed before anything relies on it, or what a restart would
 * read from the cluster again anyway.
 */
type Durability = "on disk" | "lazy";
type OpenTransaction = { durability: Durability; commit: (() => void)[]; rollback: (() => void)[] };

/**
 * The record: the SQLite file with all that Warren stores. Opening it migrates it to the current format. A failure of
 * SQLite is thrown as a 503 refusal, and the event "fault" is emitted whenever `fault` changes.
 */
export class Database extends EventEmitter<{ fault: [] }> {
  readonly file: string;
  readonly #lock: Sqlite.Database | null;
  readonly #sqlite: Sqlite.Database;
  readonly #inode: number | null;
  readonly #statements = new LRUCache<string, Sqlite.Statement<[Value[]]>>({ max: 200 });
  readonly #writeAheadLog: number | null;
  readonly #flush = sharedFlush(async () => {
    if (this.#writeAheadLog !== null) await promisify(fdatasync)(this.#writeAheadLog);
  });
  #open: OpenTransaction | null = null;
  #lazy = false;
  #fault: string | null = null;

  /**
   * With a null folder, or on a copy, nothing is written to disk. A copy can be made while a Warren is using the
   * folder.
   */
  constructor(folder: string | null, on: "the file" | "a copy in memory" = "the file") {
    super();
    this.file = folder === null ? ":memory:" : recordIn(folder);
    const isOnDisk = folder !== null && on === "the file";
    const isCopy = folder !== null && !isOnDisk;
    try {
      if (isOnDisk) mkdirSync(folder, { recursive: true, mode: 0o700 });
      // A copy is for rehearsing a start. It does not matter who has the lock, but this throws if the lock file is
      // damaged, which would stop a real start.
      if (isCopy) isInUse(folder);
      this.#lock = isOnDisk ? lockFolder(folder) : null;
      this.#sqlite = isCopy ? copyOfRecord(folder) : new Sqlite(this.file);
      this.#sqlite.exec("PRAGMA busy_timeout = 250; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL");
      this.#migrate();
      this.#inode = isOnDisk ? statSync(this.file).ino : null;
      this.#writeAheadLog = isOnDisk ? openSync(`${realpathSync(this.file)}-wal`, "r+") : null;
    } catch (error) {
      throw this.#refusal(error);
    }
  }

  /** Why the last write failed, until one succeeds. */
  get fault(): string | null {
    return this.#fault;
  }

  all<Row>(sql: string, values: Value[] = []): Row[] {
    return this.#withStatement(sql, (statement) => statement.all(values) as Row[]);
  }

  /** Returns the id of the row that it inserted, if it did. */
  run(sql: string, values: Value[] = []): number {
    return this.transaction(() => {
      // SQLite's transaction is begun only at the first write, as most transactions turn out to write nothing.
      if (!this.#sqlite.inTransaction) this.#begin();
      return this.#execute(sql, values);
    });
  }

  /**
   * Runs `work`, which must be synchronous, in one transaction. A nested call joins the outer transaction, and its own
   * `durability` is ignored.
   */
  transaction<Result>(work: () => Result, durability: Durability = "on disk"): Result {
    if (this.#open) return work();
    // Reading `inTransaction` on a closed connection makes libsql abort the whole process.
    if (!this.#sqlite.open) throw this.#refusal(new Error("it has been closed"));
    const hooks: OpenTransaction = { durability, commit: [], rollback: [] };
    let result: Result;
    try {
      this.#open = hooks;
      result = work();
      if (this.#sqlite.inTransaction) {
        this.#execute("COMMIT");
        this.#setFault(null);
      }
    } catch (error) {
      for (const undo of hooks.rollback.reverse()) undo();
      if (this.#sqlite.inTransaction) this.#execute("ROLLBACK");
      throw error;
    } finally {
      this.#open = null;
    }
    for (const announce of hooks.commit) announce();
    return result;
  }

  /** Resolves when every commit so far is on disk. Unlike an "on disk" commit, it does not block the event loop. */
  async flush(): Promise<void> {
    try {
      await this.#flush();
    } catch (error) {
      throw this.#refusal(error);
    }
  }

  /** Runs `announce` once the open transaction has committed, or at once if there is none. */
  afterCommit(announce: () => void): void {
    if (this.#open) this.#open.commit.push(announce);
    else announce();
  }

  /** Runs `undo` if the open transaction is rolled back. Outside a transaction it does nothing. */
  onRollback(undo: () => void): void {
    this.#open?.rollback.push(undo);
  }

  /** Sets a key in a map that mirrors rows, or deletes it for undefined. A rollback restores what was there. */
  mirror<Key, Item>(map: Map<Key, Item>, key: Key, item: Item | undefined): void {
    const set = (next: Item | undefined) => (next === undefined ? map.delete(key) : map.set(key, next));
    const before = map.get(key);
    this.onRollback(() => set(before));
    set(item);
  }

  close(): void {
    // Moves the write-ahead log into the main file, so that copying that one file makes a whole backup.
    this.#sqlite.exec("PRAGMA wal_checkpoint(TRUNCATE)");
    this.#sqlite.close();
    if (this.#writeAheadLog !== null) closeSync(this.#writeAheadLog);
    this.#lock?.close();
  }

  #begin(): void {
    try {
      // SQLite goes on writing to a file that has been deleted, and all of it is gone at the next start.
      if (this.#inode !== null && statSync(this.file).ino !== this.#inode) throw new Error("it has been replaced");
      const lazy = this.#open?.durability === "lazy";
      if (lazy !== this.#lazy) this.#sqlite.exec(`PRAGMA synchronous = ${lazy ? "NORMAL" : "FULL"}`);
      this.#lazy = lazy;
      // Not a prepared statement: one that met a lock would stay unfinished, and make every commit fail until it was
      // garbage-collected.
      this.#sqlite.exec("BEGIN IMMEDIATE");
    } catch (error) {
      throw this.#refusal(error);
    }
  }

  #execute(sql: string, values: Value[] = []): number {
    return this.#withStatement(sql, (statement) => Number(statement.run(values).lastInsertRowid));
  }

  #withStatement<Result>(sql: string, work: (statement: Sqlite.Statement<[Value[]]>) => Result): Result {
    try {
      const statement = this.#statements.get(sql) ?? this.#sqlite.prepare<[Value[]]>(sql);
      this.#statements.set(sql, statement);
      return work(statement);
    } catch (error) {
      throw this.#refusal(error);
    }
  }

  #refusal(error: unknown): Refusal {
    if (isRefusal(error)) return error;
    const fault = `The record ${this.file} cannot be used: ${messageOf(error)}.`;
    this.#setFault(fault);
    return new Refusal(503, "record-unavailable", fault);
  }

  #setFault(fault: string | null): void {
    if (fault === this.#fault) return;
    this.#fault = fault;
    this.emit("fault");
  }

  #migrate(): void {
    const version = this.all<{ user_version: number }>("PRAGMA user_version")[0]?.user_version ?? 0;
    if (version > MIGRATIONS.length)
      throw new Error(`a newer Warren wrote it (format ${version}; this one reads up to ${MIGRATIONS.length})`);
    this.#sqlite.exec("BEGIN IMMEDIATE");
    for (const migration of MIGRATIONS.slice(version)) {
      if (typeof migration === "string") this.#sqlite.exec(migration);
      else migration(this.#sqlite);
    }
    // The version is written even if it has not changed, which proves at start-up that the file is writable.
    this.#sqlite.exec(`PRAGMA user_version = ${MIGRATIONS.length}; COMMIT`);
  }
}
