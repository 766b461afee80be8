import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import Sqlite from "libsql";
import { afterEach, beforeEach, expect, onTestFinished, test } from "vitest";
import { Database } from "./database";
import { MIGRATIONS } from "./schema";
import { StoredMap } from "./stored-map";

let folder: string;
let file: string;
beforeEach(() => {
  folder = fs.mkdtempSync(path.join(os.tmpdir(), "warren-"));
  file = path.join(folder, "warren.db");
});
afterEach(() => fs.rmSync(folder, { recursive: true }));

const versionOf = (database: Database) => database.all("PRAGMA user_version");

function addMigration(sql: string) {
  MIGRATIONS.push(sql);
  onTestFinished(() => void MIGRATIONS.pop());
}

function leaveRecord() {
  const database = new Database(folder);
  new StoredMap(database, "last start").set("kept", 1);
  database.close();
}

test("upgrades an older record and keeps what it holds", () => {
  leaveRecord();
  addMigration("ALTER TABLE shelves ADD COLUMN note TEXT DEFAULT 'new';");
  const database = new Database(folder);
  expect(versionOf(database)).toEqual([{ user_version: MIGRATIONS.length }]);
  expect(database.all("SELECT key, note FROM shelves")).toEqual([{ key: "kept", note: "new" }]);
});

test("leaves the record as it was when an upgrade fails halfway", () => {
  leaveRecord();
  addMigration("DELETE FROM shelves; SELECT * FROM nowhere;");
  expect(() => new Database(folder)).toThrow(`The record ${file} cannot be used: no such table: nowhere`);
  const left = new Sqlite(file);
  expect(left.prepare("SELECT key FROM shelves").all()).toEqual([{ key: "kept" }]);
  expect(left.prepare("PRAGMA user_version").all()).toEqual([{ user_version: MIGRATIONS.length - 1 }]);
});

test("refuses a record that a newer Warren wrote", () => {
  new Sqlite(file).exec(`PRAGMA user_version = ${MIGRATIONS.length + 1}`);
  expect(() => new Database(folder)).toThrow(`The record ${file} cannot be used: a newer Warren wrote it`);
});

test("names the file when its folder cannot be made", () => {
  fs.writeFileSync(file, "");
  expect(() => new Database(path.join(file, "state"))).toThrow(`The record ${file}/state/warren.db cannot be used`);
});

test.each([
  ["deleted", () => fs.rmSync(file)],
  [
    "replaced",
    () => {
      fs.copyFileSync(file, `${file}.copy`);
      fs.renameSync(`${file}.copy`, file);
    },
  ],
])("refuses to write once its file has been %s", (_, lose) => {
  const database = new Database(folder);
  lose();
  expect(() => new StoredMap(database, "last start").set("lost", 1)).toThrow(`The record ${file} cannot be used`);
  expect(database.fault).toContain(file);
});

test("waits for the disk again after a transaction that need not", () => {
  const database = new Database(folder);
  const map = new StoredMap(database, "last start");
  function write() {
    map.set("a", 1);
    return database.all("PRAGMA synchronous");
  }
  const [normal, full] = [[{ synchronous: 1 }], [{ synchronous: 2 }]];
  expect(database.transaction(write, "lazy")).toEqual(normal);
  expect(database.transaction(write)).toEqual(full);
  expect(database.transaction(() => database.transaction(write, "lazy"))).toEqual(full);
});

test("a transaction that fails leaves no trace on disk or in memory, and announces nothing", () => {
  const database = new Database(folder);
  const map = new StoredMap(database, "last start");
  const announced: string[] = [];
  map.set("a", 1);
  const failing = () =>
    database.transaction(() => {
      map.delete("a");
      map.set("b", 2);
      database.afterCommit(() => announced.push("b"));
      database.run("INSERT INTO nowhere VALUES (1)");
    });
  expect(failing).toThrow(file);
  expect(announced).toEqual([]);
  expect(map.entries()).toEqual([["a", 1]]);
  expect(new StoredMap(database, "last start").entries()).toEqual([["a", 1]]);

  map.set("c", 3);
  expect(database.fault).toBeNull();
});

test.each(["on disk", "lazy"] as const)("writes again as soon as another writer's lock is gone: %s", (durability) => {
  const database = new Database(folder);
  const map = new StoredMap(database, "last start");
  const write = (value: number) => database.transaction(() => map.set("a", value), durability);
  const rival = new Sqlite(file);
  rival.exec("BEGIN IMMEDIATE");
  expect(() => write(1)).toThrow(file);
  expect(() => map.set("a", 2)).toThrow(file);
  rival.exec("ROLLBACK");

  write(3);
  expect(new StoredMap(database, "last start").entries()).toEqual([["a", 3]]);
  expect(database.fault).toBeNull();
});

test("refuses a write that comes after the close", () => {
  const database = new Database(null);
  database.close();
  expect(() => database.run("DELETE FROM shelves")).toThrow("it has been closed");
});

test("a statement that has failed works the next time", () => {
  const database = new Database(folder);
  const insert = (key: string | null) => database.run("INSERT INTO shelves VALUES ('last start', ?, '1')", [key]);
  expect(() => insert(null)).toThrow("NOT NULL");
  insert("a");
  expect(new StoredMap(database, "last start").entries()).toEqual([["a", 1]]);
});

test("a copy in memory is upgraded and written to, while the record and the Warren that has it go on as they were", () => {
  const running = new Database(folder);
  const map = new StoredMap(running, "last start");
  map.set("kept", 1);
  addMigration("ALTER TABLE shelves ADD COLUMN note TEXT DEFAULT 'new';");
  const copy = new Database(folder, "a copy in memory");
  expect(copy.all("SELECT key, note FROM shelves")).toEqual([{ key: "kept", note: "new" }]);
  copy.run("DELETE FROM shelves");
  map.set("later", 2);
  expect(running.all("SELECT key FROM shelves")).toEqual([{ key: "kept" }, { key: "later" }]);
  expect(versionOf(running)).toEqual([{ user_version: MIGRATIONS.length - 1 }]);
});
