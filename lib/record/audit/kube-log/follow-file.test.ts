import { appendFile, mkdtemp, rename, rm, truncate, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import pino from "pino";
import { expect, onTestFinished, test, vi } from "vitest";
import { ago } from "@/lib/model/rabbits/builders.test-support";
import { systemClock } from "@/lib/common/clock";
import { History } from "@/lib/record/history/history";
import { Database } from "@/lib/store/database";
import { FileFollower } from "./follow-file";
import { logLine } from "./log-lines.test-support";
import { namePeople } from "./name-people";
import { Observer } from "@/lib/record/audit/observer/observer";
import { AuditRecord } from "@/lib/record/audit/record";

async function logWith(text: string | Buffer): Promise<string> {
  const folder = await mkdtemp(path.join(tmpdir(), "warren-log-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  const file = path.join(folder, "audit.log");
  await writeFile(file, text);
  return file;
}

async function follow(text: string | Buffer) {
  const file = await logWith(text);
  const lines: string[] = [];
  const follower = new FileFollower(file, (line) => lines.push(line));
  onTestFinished(() => follower.close());
  async function read() {
    await follower.readNewLines();
    return lines.splice(0);
  }
  return { file, read };
}

test("a line is given once, and only when whole, even if cut inside a character", async () => {
  const bytes = Buffer.from("one\né\n");
  const { file, read } = await follow(bytes.subarray(0, 5));
  expect(await read()).toEqual(["one"]);
  await appendFile(file, bytes.subarray(5));
  expect([await read(), await read()]).toEqual([["é"], []]);
});

test("rotation by renaming loses nothing written to the old file", async () => {
  const { file, read } = await follow("one\n");
  await read();
  await rename(file, `${file}.1`);
  await appendFile(`${file}.1`, "two\n");
  expect(await read()).toEqual(["two"]);
  await appendFile(`${file}.1`, "three\n");
  await writeFile(file, "four\n");
  expect(await read()).toEqual(["three", "four"]);
});

test.each(["2", "a line longer than all before it"])("rotation by truncation starts again, at %j", async (line) => {
  const { file, read } = await follow("one\ncut sh");
  await read();
  await truncate(file);
  await appendFile(file, `${line}\n`);
  expect(await read()).toEqual([line]);
});

test("a hole of NULs from a truncation costs no line", async () => {
  const { read } = await follow(Buffer.concat([Buffer.alloc(1_000_000), Buffer.from("one\ntwo\n")]));
  expect(await read()).toEqual(["one", "two"]);
});

const taint = { key: "example.com/slow", effect: "NoSchedule" };
const tainting = (user: string, secondsAgo: number) => logLine(user, secondsAgo, { spec: { taints: [taint] } });
const earlier = logLine("kubelet", 900, undefined);

test.each([
  ["reaches back far enough", [earlier, tainting("admin", 500), tainting("operator", 400)], "admin"],
  ["was emptied since", [tainting("operator", 400)], null],
  ["holds more than is kept", [earlier, tainting("admin", 500), ...Array(60).fill(tainting("operator", 400))], null],
])("who made a change found later, by a log that %s", async (_, lines, actor) => {
  const disabling = logLine(
    "root",
    1,
    { spec: { state: "Disabled" } },
    { objectRef: { resource: "storages", name: "rabbit2" } },
  );
  const file = await logWith(`${[...lines, disabling].join("\n")}\n`);
  const [database, clock] = [new Database(null), systemClock];
  const record = new AuditRecord(database, clock);
  const history = new History(database, clock);
  const observer = new Observer({ database, record, history, clock, cachedRabbit: () => null });
  const seen = { source: "outside", outcome: "observed", action: "taint", rabbit: "rabbit1" } as const;
  record.add({ ...seen, foundLaterSince: ago(600), trace: { field: "taints", taints: [taint], added: true } });
  // Entries are matched with the log in order, so once this one has its person, the first has been tried too.
  record.add({
    ...seen,
    rabbit: "rabbit2",
    manager: "kubectl-patch",
    changedAt: ago(1),
    trace: { field: "state", disabled: true },
  });
  onTestFinished(await namePeople(file, { database, record, observer, clock, log: pino({ enabled: false }) }));
  await vi.waitUntil(async () => (await record.page({ actor: "root" }, 1)).entries.length > 0, 4000);
  expect((await record.page({ rabbits: ["rabbit1"] }, 1)).entries).toMatchObject([{ actor }]);
});
