import fs from "node:fs";
import path from "node:path";
import Sqlite from "libsql";
import { carryOut, reaches, shows, visit } from "../support/fixtures";
import { alarm, DISABLE, expect, IN_TIME, overview, record, test } from "./fixtures";

const fileIn = (dataDir: string) => path.join(dataDir, "warren.db");

/** Permissions would not stop root, but another writer's lock stops everyone. Returns a function that lifts it. */
function makeUnwritable(dataDir: string) {
  const rival = new Sqlite(fileIn(dataDir), { timeout: 5000 });
  rival.exec("BEGIN IMMEDIATE");
  return () => {
    rival.exec("ROLLBACK");
    rival.close();
  };
}

test.beforeEach(({ fleet }) => fleet.addRabbits(2));

test("while the record is unwritable nothing changes, and afterwards it catches up", async ({
  page,
  fleet,
  apiProxy,
  warrens,
}) => {
  const warren = await warrens.start([], apiProxy);
  await visit(page, warren);
  const makeWritable = makeUnwritable(warren.dataDir);

  expect(await warren.api.confirm(await warren.api.plan("disable", "rabbit1"))).toMatchObject({
    status: 503,
    body: { error: { code: "record-unavailable", message: expect.stringContaining(fileIn(warren.dataDir)) } },
  });
  await expect(alarm(page)).toContainText(fileIn(warren.dataDir));
  await fleet.patchStorage("rabbit2", DISABLE);
  await shows(warren.api, "rabbit2", { disabled: true });

  makeWritable();
  await expect(alarm(page)).toBeHidden(IN_TIME);
  expect(apiProxy.seen(/^PATCH /)).toEqual([]);
  expect((await fleet.storage("rabbit1")).spec?.state).toBe("Enabled");
  await record(warren.api).toEqual(["outside disable rabbit2 observed"]);
});

test("a record that fails between a write and its outcome stops the drain there, until it is back", async ({
  apiProxy,
  warrens,
}) => {
  const warren = await warrens.start([], apiProxy);
  let makeWritable = () => {};
  apiProxy.when(
    /^PATCH /,
    (patch) => {
      makeWritable = makeUnwritable(warren.dataDir);
      return patch.pass();
    },
    1,
  );
  const id = await warren.api.start("drain", "rabbit1");
  await expect.poll(() => warren.stderr.match(/steps must wait/g)?.length, IN_TIME).toBeGreaterThan(1);
  expect(apiProxy.applied()).toEqual(["storages/rabbit1"]);

  makeWritable();
  await reaches(warren.api, id, "done");
  expect(apiProxy.applied()).toEqual(["storages/rabbit1", "nodes/rabbit1"]);
  expect(await warren.api.audit()).toMatchObject([{ outcome: "done", changes: { length: 2 } }]);
  await overview(warren.api).toMatchObject({ recordFault: null });
});

test("a write whose intent is still on its way to a slow disk is not sent once it is cancelled", async ({
  fleet,
  apiProxy,
  warrens,
}) => {
  const env = { NODE_OPTIONS: `--import ${new URL("slow-disk.js", import.meta.url).href}` };
  const warren = await warrens.start([], { ...apiProxy, env });
  const id = await warren.api.start("disable", "rabbit1");
  await warren.api.post(`/operations/${id}/cancel`);

  warren.child.kill("SIGUSR2");
  await carryOut(warren.api, "disable", "rabbit2");
  expect(apiProxy.applied()).toEqual(["storages/rabbit2"]);
  expect(await fleet.disabled()).toEqual(["rabbit2"]);
  expect(await warren.api.audit()).toMatchObject([
    { outcome: "cancelled", message: expect.stringMatching(/Nothing was changed.$/) },
    { action: "cancel" },
    { rabbit: "rabbit2", outcome: "done" },
  ]);
});

test("a second Warren on the folder is refused, and so is a start on a damaged record", async ({
  apiProxy,
  warrens,
}) => {
  const first = await warrens.start([], { ...apiProxy, ownProcess: true });
  const second = warrens.launch(first.launch);
  expect(await second.exited).toBe(1);
  expect(second.stderr).toContain(`Another Warren is using ${first.dataDir}`);
  await carryOut(first.api, "disable", "rabbit1");
  expect(await first.kill("SIGTERM")).toBe(0);

  const damaged = fs.readFileSync(fileIn(first.dataDir)).fill("damage", 100);
  fs.writeFileSync(fileIn(first.dataDir), damaged);
  const third = warrens.launch(first.launch);
  expect(await third.exited).toBe(1);
  expect(third.stderr).toContain(`The record ${fileIn(first.dataDir)} cannot be used`);
  expect(fs.readFileSync(fileIn(first.dataDir)).equals(damaged), "it is left for repair").toBe(true);
  expect(apiProxy.applied()).toEqual(["storages/rabbit1"]);
});
