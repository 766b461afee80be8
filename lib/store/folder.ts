// The files in Warren's data folder: the record, and the lock that keeps a second Warren out. Apart from taking that
// lock, nothing here changes the folder.
import { randomUUID } from "node:crypto";
import { existsSync, lstatSync } from "node:fs";
import { access, constants, stat } from "node:fs/promises";
import path from "node:path";
import { pathToFileURL } from "node:url";
import Sqlite from "libsql";
import { Refusal } from "@/lib/common/refusal";
import { messageOf } from "@/lib/common/words";

export const recordIn = (folder: string) => path.resolve(folder, "warren.db");
const lockIn = (folder: string) => path.resolve(folder, "warren.lock");
const withLog = (record: string) => [record, `${record}-wal`, `${record}-shm`];
const isLocked = (error: unknown) => /locked|busy/i.test(messageOf(error));

/**
 * Takes the folder's lock, which is an open transaction on a database of its own. It lasts until the returned
 * connection is closed or the process ends, so a kill leaves no stale lock.
 */
export function lockFolder(folder: string): Sqlite.Database {
  const lock = new Sqlite(lockIn(folder));
  try {
    // `isInUse` in another process holds the lock for an instant. The timeout keeps that from failing a start.
    lock.exec("PRAGMA busy_timeout = 250; PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE");
    return lock;
  } catch (error) {
    if (!isLocked(error)) throw error;
    throw new Refusal(
      409,
      "folder-in-use",
      `Another Warren is using ${folder}. Stop it, or give this one its own --data-dir.`,
    );
  }
}

/** Whether a Warren holds the lock. Throws if the lock file is unusable, so that no Warren could take it. */
export function isInUse(folder: string): boolean {
  if (!existsSync(lockIn(folder))) return false;
  const lock = new Sqlite(`${pathToFileURL(lockIn(folder)).href}?mode=ro`, { timeout: 0 });
  try {
    lock.exec("PRAGMA schema_version");
    return false;
  } catch (error) {
    if (!isLocked(error)) throw error;
    return true;
  } finally {
    lock.close();
  }
}

/**
 * Throws unless Warren could write its files in the folder. One that does not exist yet is created at the first start,
 * so its nearest existing parent is checked instead.
 */
export async function requireWritable(folder: string): Promise<void> {
  // Unlike `existsSync`, `lstatSync` also finds a dangling symbolic link, in whose place no folder can be created.
  if (!lstatSync(folder, { throwIfNoEntry: false })) return requireWritable(path.dirname(path.resolve(folder)));
  if (!(await stat(folder)).isDirectory()) throw new Error(`${folder} is not a folder`);
  await access(folder, constants.W_OK | constants.X_OK);
  for (const file of [...withLog(recordIn(folder)), lockIn(folder)].filter((one) => existsSync(one))) {
    if (!(await stat(file)).isFile()) throw new Error(`${file} is not a file`);
    await access(file, constants.R_OK | constants.W_OK);
  }
}

/** A snapshot of the record, in memory. Taking it does not block a Warren that is writing to the record. */
export function copyOfRecord(folder: string): Sqlite.Database {
  const record = recordIn(folder);
  const address = `file:${randomUUID()}?mode=memory&cache=shared`;
  const copy = new Sqlite(address);
  if (!existsSync(record)) return copy;
  // With only mode=ro, SQLite would create the write-ahead log and its index, or repair the index, and leave those
  // files behind.
  const how = withLog(record).every((file) => existsSync(file)) ? "mode=ro&readonly_shm=1" : "immutable=1";
  const original = new Sqlite(`${pathToFileURL(record).href}?${how}`);
  try {
    original.exec(`PRAGMA busy_timeout = 5000; VACUUM INTO '${address}'`);
    return copy;
  } finally {
    original.close();
  }
}
