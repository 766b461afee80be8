import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import Sqlite from "libsql";
import { onTestFinished } from "vitest";
import { Database } from "@/lib/store/database";
import { MIGRATIONS } from "@/lib/store/schema";

/** Opens a data folder as the release of that format left it. `more` is SQL that changes the sample first. */
export function openSample(format: number, more = ""): Database {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "warren-"));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  const rows = fs.readFileSync(new URL(`format-${format}.sql`, import.meta.url), "utf8");
  const old = new Sqlite(path.join(folder, "warren.db"));
  old.exec("PRAGMA synchronous = OFF");
  old.exec(`${MIGRATIONS.slice(0, format).map(String).join("")} ${rows} ${more}; PRAGMA user_version = ${format}`);
  old.close();
  return new Database(folder);
}
