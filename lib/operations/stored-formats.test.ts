import { createHash } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import Sqlite from "libsql";
import { expect, onTestFinished, test } from "vitest";
import { Observer } from "@/lib/audit/observer";
import { AuditRecord } from "@/lib/audit/record";
import { Database } from "@/lib/store/database";
import { MIGRATIONS } from "@/lib/store/schema";
import { describeStep, standingChanges } from "./operation";
import { OperationStore } from "./operation-store";

test("a released migration never changes", () => {
  const digests = MIGRATIONS.map((sql) => createHash("sha256").update(sql).digest("hex").slice(0, 12));
  expect(digests).toEqual(["94816d8ebe99", "961a961f1b3f"]);
});

test("a record in format 1 opens whole", async () => {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "warren-"));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  const rows = fs.readFileSync(new URL("format-1.sql", import.meta.url), "utf8");
  const old = new Sqlite(path.join(folder, "warren.db"));
  old.exec(`${MIGRATIONS[0]} ${rows} PRAGMA user_version = 1`);
  old.close();

  const database = new Database(folder);
  expect(database.all("PRAGMA user_version")).toEqual([{ user_version: MIGRATIONS.length }]);
  const record = new AuditRecord(database);
  expect((await record.page({}, 10)).entries).toMatchObject([
    { source: "outside", action: "disable", rabbit: "rabbit2", manager: "kubectl-patch" },
    { actor: "operator", action: "drain", reason: "Replace drive 3", after: { state: "Disabled" } },
  ]);
  const steps = new OperationStore(database, record).active();
  expect(steps.map((step) => [step.operation.request.action, describeStep(step), standingChanges(step)])).toEqual([
    ["drain", "Waits for job f8.", ["Set the Storage to Disabled, with the reason"]],
  ]);
  expect(new Observer(database, record).lastNode("rabbit1")).toMatchObject({ labels: { cabinet: "x1000" } });
});
