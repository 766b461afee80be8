// A roll with nobody watching.
import fs from "node:fs";
import { HEAD_START, reaches, shows } from "../support/fixtures";
import type { Script } from "../support/script";
import { startReceiver } from "../support/webhook";
import { expect, printed, type Shell, test } from "./shell";

/**
 * The roll's command. It keeps printing while hold-RABBIT exists. If fail-RABBIT does, it then fails with that text.
 */
const EXEC = `--exec 'echo "$WARREN_RABBIT $WARREN_COMPUTES" >> ran; while echo updating; [ -e "hold-$WARREN_RABBIT" ]; do sleep 0.1; done; touch "ended-$WARREN_RABBIT"; ! cat "fail-$WARREN_RABBIT" >"$WARREN_MESSAGE" 2>/dev/null'`;

const ran = (sh: Shell) => fs.readFileSync(`${sh.folder}/ran`, "utf8").match(/^\S+/gm);
const ends = (sh: Shell, name: string) => expect.poll(() => fs.existsSync(`${sh.folder}/ended-${name}`)).toBe(true);
const latest = async (api: Script) => (await api.get("/operations")).operations[0];
const waits = (api: Script) =>
  expect.poll(
    async () => (await latest(api))?.rabbits.map(({ waitingOn, state }: Record<string, string>) => waitingOn ?? state),
    { intervals: [100] },
  );

test.beforeEach(async ({ fleet, cluster }) => {
  await fleet.addRabbits(3);
  await cluster.startControllers(["storage", "kubelet", "eviction", "daemonsets"]);
});

test("a script that fails after its reboot is heard, and the client finishes the others that have begun", async ({
  fleet,
  warrens,
  shellFor,
}) => {
  const warren = await warrens.start();
  const [{ api }, sh] = [warren, shellFor(warren)];
  const job = await fleet.addJob({ id: 1, rabbits: ["rabbit2", "rabbit3"] });
  await shows(api, "rabbit3", { jobCount: 1 });
  await sh("touch hold-rabbit1; echo the switch did not come up > fail-rabbit1");
  const client = sh.start(`warren roll 'rabbit[1-3]' -r firmware --at-once 2 --work-ends reboot --yes ${EXEC}`);
  await printed(client).toContain("updating\n");

  await fleet.powerOn("rabbit1");
  await expect.poll(() => api.audit("action=rebooted")).toHaveLength(1);
  expect(await api.rabbit("rabbit1")).toMatchObject({ disabled: true, drained: true, powerOff: null });
  expect((await api.plan("restore", "rabbit1")).rabbits[0].findings).toContainEqual(
    expect.objectContaining({ code: "work-under-way", level: "warning" }),
  );
  await sh("rm hold-rabbit1");
  await waits(api).toEqual(["failed", "jobs", "paused"]);
  await fleet.finishJob(job);
  await ends(sh, "rabbit2");
  await fleet.powerOn("rabbit2");
  expect(await client.exited).toBe(1);
  expect(await api.audit("action=work&outcome=failed")).toMatchObject([
    { message: expect.stringContaining("the switch did not come up") },
  ]);
  expect(fs.readFileSync(`${sh.folder}/ran`, "utf8")).toContain("rabbit1 node[1001-1016]");

  await api.post(`/operations/${client.stdout.trim()}/resume`);
  await waits(api).toEqual(["failed", "done", "client"]);
  expect([ran(sh), await fleet.disabled()]).toEqual([["rabbit1", "rabbit2"], ["rabbit1"]]);
  expect((await sh("warren status")).out).toContain("no client is there");
});

test("a script outlives its client's pipe and time limit, and keeps its place", async ({
  fleet,
  warrens,
  shellFor,
}) => {
  const warren = await warrens.start();
  const [{ api }, sh] = [warren, shellFor(warren)];
  await sh("touch hold-rabbit1");
  const line = `warren roll 'rabbit[1-2]' -r firmware --yes ${EXEC}`;
  await sh(`${line} --timeout 4s 2>&1 | sed '/^updating/q'`);
  expect(await sh(line)).toMatchObject({ code: 3, err: expect.stringContaining("roll --resume") });

  const { id } = (await api.get("/operations")).operations[0];
  await api.post(`/operations/${id}/cancel`, { targets: "rabbit1" });
  const second = sh.start(`warren roll --resume ${id} --yes ${EXEC}`);
  await printed(second).toContain("Waits for word that the work on rabbit1 is done");
  await sh("rm hold-rabbit1");
  await ends(sh, "rabbit1");
  await printed(second).toContain("Waits for rabbit1 to be put back");
  expect((await sh(`warren leave-out ${id} rabbit1 --yes`)).code).toBe(0);
  await second.exited;
  expect([ran(sh), await fleet.disabled()]).toEqual([["rabbit1", "rabbit2"], ["rabbit1"]]);
});

test("a power-off that lands after the report starts the check again", async ({ fleet, warrens }) => {
  const { api } = await warrens.start();
  const id = await api.start("roll", "rabbit[1-2]", { healthyFor: `${HEAD_START}s` });
  await waits(api).toEqual(["work", "slot"]);
  await api.post(`/operations/${id}/work`, { targets: "rabbit1", outcome: "done" });
  await waits(api).toEqual(["healthy", "slot"]);
  await fleet.powerOff("rabbit1");
  await waits(api).toEqual(["check", "slot"]);
  await fleet.powerOn("rabbit1");
  await waits(api).toEqual(["healthy", "slot"]);
  expect(await fleet.disabled()).toEqual(["rabbit1"]);
  await waits(api).toEqual(["done", "work"]);
});

test("with no drain, the check does not pass on what NNF reported before the reboot", async ({ fleet, warrens }) => {
  const { api } = await warrens.start(["--node-taint=false"]);
  const id = await api.start("roll", "rabbit1", { workEnds: "reboot" });
  await waits(api).toEqual(["work"]);
  await fleet.powerOn("rabbit1");
  await expect.poll(async () => (await latest(api)).rabbits[0].message).toContain("not been updated since the reboot");
  await fleet.setFirmware("rabbit1", "105");
  await reaches(api, id, "done");
  expect(await fleet.disabled()).toEqual([]);
});

test("--skip leaves out what is out for another reason, and a drain does not wait for a rabbit that is off", async ({
  fleet,
  warrens,
  shellFor,
}) => {
  const sh = shellFor(await warrens.start());
  await sh("warren drain rabbit3 -r fan --yes --wait && warren disable 'rabbit[1-2]' -r power --yes --wait");
  await fleet.powerOff("rabbit3");
  expect((await sh("warren drain rabbit3 -r fan --yes --timeout 10s")).code).toBe(0);
  expect(await sh("warren restore 'rabbit[1-3]' --yes")).toMatchObject({
    code: 3,
    err: expect.stringContaining("--skip other-reason"),
  });
  expect((await sh("warren restore 'rabbit[1-3]' --yes --wait --skip other-reason")).code).toBe(0);
  expect([await fleet.disabled(), (await fleet.taints("rabbit3")).join()]).toEqual([
    [],
    expect.stringContaining(".drain"),
  ]);
});

test("a roll that a script works posts its start and its end, and none of its rabbits", async ({
  warrens,
  shellFor,
}) => {
  const { posts, env, stop } = await startReceiver();
  const warren = await warrens.start([], { env });
  const roll = await shellFor(warren)("warren roll 'rabbit[1-3]' -r cables --at-once 3 --yes --exec 'sleep 3'");
  expect(roll.code).toBe(0);
  await expect
    .poll(() => posts.flatMap((post) => post.split("\n").slice(1)).map((line) => line.replace(/ http\S+$/, "")))
    .toEqual([
      'The roll by operator ("cables") has started on 3 rabbits.',
      'The roll by operator ("cables") has ended: 3 done.',
    ]);
  stop();
});
