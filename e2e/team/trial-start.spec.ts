// `warren check` and the server must agree on whether a set-up starts.
import { createHash } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import Sqlite from "libsql";
import { MIGRATIONS } from "@/lib/store/schema";
import { test as base, expect } from "../faults/fixtures";
import { carryOut, reaches } from "../support/fixtures";
import type { Launch } from "../support/warren";
import { startReceiver } from "../support/webhook";

type Run = (flags: string[], env?: Launch["env"]) => Promise<{ code: number | null; out: string; err: string }>;

const test = base.extend<{ run: Run }>({
  run: ({ warrens, apiProxy }, use) =>
    use(async (flags, env) => {
      const warren = warrens.launch({
        flags: [...flags, "--kubeconfig", apiProxy.kubeconfig],
        env: { WARREN_PORT: "0", ...env },
      });
      return { code: await warren.exited, out: warren.stdout, err: warren.stderr };
    }),
});

const contentsOf = (folder: string) =>
  fs.readdirSync(folder).map((name) => [
    name,
    createHash("sha256")
      .update(fs.readFileSync(`${folder}/${name}`))
      .digest("hex"),
  ]);

/**
 * Changes the record. It works on a copy elsewhere, as libsql keeps a closed database's files open until they are
 * garbage-collected.
 */
function alter(folder: string, sql: string) {
  const scratch = `${fs.mkdtempSync(`${folder}-`)}/warren.db`;
  fs.renameSync(`${folder}/warren.db`, scratch);
  const database = new Sqlite(scratch);
  database.exec(`${sql}; PRAGMA wal_checkpoint(TRUNCATE)`);
  database.close();
  fs.copyFileSync(scratch, `${folder}/warren.db`);
}

const OF_ANOTHER_CLUSTER = `UPDATE shelves SET body = replace(body, 'id":"', 'id":"other-')`;

type Fault = { says: string; make(folder: string): { flags?: string[]; env?: Launch["env"] } | void };
const FAULTS: Record<string, Fault> = {
  "a malformed users file": {
    says: "line 1 is not in the form name:x:number",
    make(folder) {
      fs.writeFileSync(`${folder}/users`, "alice 1001\n");
      return { flags: ["--users-file", `${folder}/users`] };
    },
  },
  "another cluster's record": { says: "is about another cluster", make: (folder) => alter(folder, OF_ANOTHER_CLUSTER) },
  "a damaged record": {
    says: "warren.db cannot be used",
    make: (folder) => fs.writeFileSync(`${folder}/warren.db`, fs.readFileSync(`${folder}/warren.db`).fill("bad", 100)),
  },
  "a damaged row": {
    says: "is damaged, in the table shelves",
    make: (folder) => alter(folder, "UPDATE shelves SET body = '{'"),
  },
  "a newer record": {
    says: "a newer Warren wrote it",
    make: (folder) => alter(folder, `PRAGMA user_version = ${MIGRATIONS.length + 1}`),
  },
  "an upgrade that fails": { says: "already exists", make: (folder) => alter(folder, "PRAGMA user_version = 0") },
  "a damaged lock": {
    says: "not a database",
    make: (folder) => fs.writeFileSync(`${folder}/warren.lock`, "bad".repeat(500)),
  },
  "a proxy that is no URL": {
    says: "HTTPS_PROXY is not",
    make: () => ({
      flags: ["--webhook-url", "https://chat.invalid/hook"],
      env: { HTTPS_PROXY: "ftp://proxy.invalid" },
    }),
  },
};

/** A data folder as it is after a backup has been restored: only warren.db, with no write-ahead log beside it. */
async function restoredBackup({ fleet, warrens }) {
  await fleet.addRabbits(1);
  const first = await warrens.start();
  await carryOut(first.api, "disable", "rabbit1");
  await first.stop();
  const folder = fs.mkdtempSync(`${first.dataDir}-`);
  fs.copyFileSync(`${first.dataDir}/warren.db`, `${folder}/warren.db`);
  return folder;
}

for (const [name, fault] of Object.entries(FAULTS)) {
  test(`the check fails, in the server's words, on ${name}`, async ({ fleet, warrens, run }) => {
    const folder = await restoredBackup({ fleet, warrens });
    const { flags = [], env } = fault.make(folder) ?? {};

    const before = contentsOf(folder);
    const check = await run(["check", "--data-dir", folder, ...flags], env);
    expect(contentsOf(folder)).toEqual(before);
    const server = await run(["--data-dir", folder, ...flags], env);
    const [, refusal = "no refusal"] = /^warren: (.*)/m.exec(server.err) ?? [];
    expect([server.code, refusal]).toEqual([1, expect.stringContaining(fault.says)]);
    expect(check).toMatchObject({ code: 1, out: expect.stringContaining(`Warren would not start. ${refusal}`) });
  });
}

test("the check passes beside a running server, unless something else has the port", async ({
  fleet,
  warrens,
  run,
}) => {
  await fleet.addRabbits(2);
  const { api, url, dataDir } = await warrens.start();
  await carryOut(api, "disable", "rabbit1");
  expect(await run(["check", "--data-dir", dataDir, "--port", new URL(url).port])).toMatchObject({ code: 0 });
  await carryOut(api, "disable", "rabbit2");
  expect(await fleet.disabled()).toEqual(["rabbit1", "rabbit2"]);

  const other = createServer().listen(0, "127.0.0.1").unref();
  await once(other, "listening");
  const port = String((other.address() as AddressInfo).port);
  const { code, out } = await run(["check", "--data-dir", `${dataDir}/new`, "--port", port]);
  other.close();
  expect([code, out]).toEqual([1, expect.stringContaining(`cannot listen on 127.0.0.1, port ${port}`)]);
  expect(fs.existsSync(`${dataDir}/new`)).toBe(false);
});

test("the check goes on with no work that a killed server has left, and posts nothing", async ({
  fleet,
  warrens,
  apiProxy,
  run,
}) => {
  await fleet.addRabbits(2);
  const job = await fleet.addJob({ id: 1, rabbits: ["rabbit1"] });
  const first = await warrens.start([], { ownProcess: true });
  await reaches(first.api, await first.api.start("drain", "rabbit1"), "waiting");
  await first.kill("SIGKILL");
  await fleet.deleteJob(job);
  await fleet.powerOff("rabbit2");

  const { posts, env, stop } = await startReceiver();
  const before = contentsOf(first.dataDir);
  const check = await run(["check", "--data-dir", first.dataDir, "--settle", "0s"], env);
  stop();
  expect(check).toMatchObject({ code: 0 });
  expect([contentsOf(first.dataDir), posts]).toEqual([before, []]);
  expect(apiProxy.seen(/^(?!GET )(?!POST \S+reviews$)/).map(({ line }) => line)).toEqual([]);
});

test("--adopt-cluster passes the check, which adopts nothing", async ({ fleet, warrens, run }) => {
  const folder = await restoredBackup({ fleet, warrens });
  alter(folder, OF_ANOTHER_CLUSTER);
  expect(await run(["check", "--data-dir", folder, "--adopt-cluster"])).toMatchObject({ code: 0 });
  expect(await run(["check", "--data-dir", folder])).toMatchObject({ code: 1 });
});
