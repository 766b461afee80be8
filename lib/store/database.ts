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
 * Either survives a kill. A power cut can take a "lazy" transaction until the next `flush` or "on disk" one, so it
 * is for what is flushed before it is relied on, and for what a restart would read from the cluster anyway.
 */
type Durability = "on disk" | "lazy";
type Open = { durability: Durability; commit: (() => void)[]; rollback: (() => void)[] };

/** What is Warren's own: the audit record, operations, and a few small maps. */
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
  #open: Open | null = null;
  #lazy = false;
  #fault: string | null = null;

  /** With a null folder, or on a copy, nothing outlives the process. A copy can be made while a Warren has the folder. */
  constructor(folder: string | null, on: "the file" | "a copy in memory" = "the file") {
    super();
    this.file = folder === null ? ":memory:" : recordIn(folder);
    const isOnDisk = folder !== null && on === "the file";
    const isCopy = folder !== null && !isOnDisk;
    try {
      if (isOnDisk) mkdirSync(folder, { recursive: true, mode: 0o700 });
      // Whoever has the lock, one that is damaged would stop a start.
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
    return this.#with(sql, (statement) => statement.all(values) as Row[]);
  }

  /** Returns the id of the row that it inserted, if it did. */
  run(sql: string, values: Value[] = []): number {
    return this.transaction(() => {
      // Begun at the first write, as most transactions find that they have nothing to record.
      if (!this.#sqlite.inTransaction) this.#begin();
      return this.#execute(sql, values);
    });
  }

  /** A nested call joins the outer one. */
  transaction<Result>(work: () => Result, durability: Durability = "on disk"): Result {
    if (this.#open) return work();
    // Asked about a transaction after the close, libsql aborts the whole process.
    if (!this.#sqlite.open) throw this.#refusal(new Error("it has been closed"));
    const hooks: Open = { durability, commit: [], rollback: [] };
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

  /** Resolves when every commit so far is on disk. Unlike SQLite's own wait, it lets other work go on meanwhile. */
  async flush(): Promise<void> {
    try {
      await this.#flush();
    } catch (error) {
      throw this.#refusal(error);
    }
  }

  afterCommit(announce: () => void): void {
    if (this.#open) this.#open.commit.push(announce);
    else announce();
  }

  /** Outside a transaction there is nothing to undo. */
  onRollback(undo: () => void): void {
    this.#open?.rollback.push(undo);
  }

  /** Keeps a map in step with the rows that it mirrors, should the transaction fail. */
  mirror<Key, Item>(map: Map<Key, Item>, key: Key, item: Item | undefined): void {
    const set = (next: Item | undefined) => (next === undefined ? map.delete(key) : map.set(key, next));
    const before = map.get(key);
    this.onRollback(() => set(before));
    set(item);
  }

  close(): void {
    // Leaves one whole file behind, for a backup by plain copy.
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
      // Prepared, it would stay unfinished after meeting a lock, and fail every commit until it was garbage-collected.
      this.#sqlite.exec("BEGIN IMMEDIATE");
    } catch (error) {
      throw this.#refusal(error);
    }
  }

  #execute(sql: string, values: Value[] = []): number {
    return this.#with(sql, (statement) => Number(statement.run(values).lastInsertRowid));
  }

  #with<Result>(sql: string, work: (statement: Sqlite.Statement<[Value[]]>) => Result): Result {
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
    // The version is written even when it stands, which proves at start that the file is writable.
    this.#sqlite.exec(`PRAGMA user_version = ${MIGRATIONS.length}; COMMIT`);
  }
}
