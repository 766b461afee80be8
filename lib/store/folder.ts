// The files of a data folder: the lock that one Warren holds, and the ways to look at them that change nothing.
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

/** SQLite holds this lock for as long as the process lives, and the kernel frees it after a kill. */
export function lockFolder(folder: string): Sqlite.Database {
  const lock = new Sqlite(lockIn(folder));
  try {
    // The wait outlasts `isInUse`, which holds the lock for an instant.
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

/** Whether a Warren holds the lock. It throws if none could take it. */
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

/** A folder that does not exist yet is made at the first start, in the nearest one that does. */
export async function requireWritable(folder: string): Promise<void> {
  // Unlike `existsSync`, this finds a link that leads nowhere, in whose place no folder can be made.
  if (!lstatSync(folder, { throwIfNoEntry: false })) return requireWritable(path.dirname(path.resolve(folder)));
  if (!(await stat(folder)).isDirectory()) throw new Error(`${folder} is not a folder`);
  await access(folder, constants.W_OK | constants.X_OK);
  for (const file of [...withLog(recordIn(folder)), lockIn(folder)].filter((one) => existsSync(one))) {
    if (!(await stat(file)).isFile()) throw new Error(`${file} is not a file`);
    await access(file, constants.R_OK | constants.W_OK);
  }
}

/** The record as it is at one moment, in memory. It holds up no Warren that is writing to it. */
export function copyOfRecord(folder: string): Sqlite.Database {
  const record = recordIn(folder);
  const address = `file:${randomUUID()}?mode=memory&cache=shared`;
  const copy = new Sqlite(address);
  if (!existsSync(record)) return copy;
  // Merely read-only, SQLite would make the write-ahead log and its index, or repair the index, and leave them behind.
  const how = withLog(record).every((file) => existsSync(file)) ? "mode=ro&readonly_shm=1" : "immutable=1";
  const original = new Sqlite(`${pathToFileURL(record).href}?${how}`);
  try {
    original.exec(`PRAGMA busy_timeout = 5000; VACUUM INTO '${address}'`);
    return copy;
  } finally {
    original.close();
  }
}
