import fs from "node:fs";
import os from "node:os";
import { OWN_TAINT } from "../support/fixtures";
import { TOKEN } from "../support/warren";
import { startReceiver } from "../support/webhook";
import { expect, printed, test } from "./shell";

/** Adds its rabbit to the file ran. It does not end while hold-RABBIT exists, and then fails if fail-RABBIT does. */
const EXEC = `--exec 'echo "$WARREN_RABBIT" >> ran; echo updating; while [ -e "hold-$WARREN_RABBIT" ]; do sleep 0.1; done; [ ! -e "fail-$WARREN_RABBIT" ]'`;

test.beforeEach(async ({ fleet, cluster }) => {
  await fleet.addRabbits(3);
  await cluster.startControllers(["storage", "kubelet", "eviction", "daemonsets"]);
});

test("runs the command once for each rabbit, and stops at a failure", async ({ fleet, warrens, shellFor }) => {
  const sh = shellFor(await warrens.start());
  const ran = () => fs.readFileSync(`${sh.folder}/ran`, "utf8");
  await sh("touch fail-rabbit2");

  const first = await sh(`warren roll 'rabbit[1-3]' -r "firmware 105" --yes ${EXEC}`);
  expect(first).toMatchObject({
    code: 1,
    out: expect.stringMatching(/^\S+\n$/),
    err: expect.stringContaining("exited with 1"),
  });
  expect([ran(), await fleet.disabled()]).toEqual(["rabbit1\nrabbit2\n", ["rabbit2"]]);
  expect(await fleet.taints("rabbit1")).toEqual([OWN_TAINT]);

  const id = first.out.trim();
  const resumed = await sh(`warren resume ${id} --yes`);
  expect(resumed).toMatchObject({
    code: 0,
    err: expect.stringMatching(/Done\.\n(?![^]*to be resumed)[^]*It goes on\./),
  });
  expect(await sh(`warren roll --resume ${id} --yes ${EXEC}`)).toMatchObject({
    code: 1,
    err: expect.stringContaining("2 done, 1 failed"),
  });
  expect([ran(), await fleet.disabled()]).toEqual(["rabbit1\nrabbit2\nrabbit3\n", ["rabbit2"]]);
});

test("a failed command's output stays in its file, and only its message is passed on", async ({
  fleet,
  warrens,
  shellFor,
}) => {
  const chat = await startReceiver();
  const warren = await warrens.start([], { env: chat.env });
  const script = `set -x; : ipmitool -P hunter2 "$WARREN_TOKEN"; echo slot 7 refused it >"$WARREN_MESSAGE"; exit 4`;
  await shellFor(warren)(`warren roll rabbit1 -r firmware --yes --exec '${script}'`);
  await expect.poll(() => chat.posts.join()).toContain("slot 7 refused it");

  const { annotations } = (await fleet.storage("rabbit1")).metadata;
  const [, host, file] =
    /exited with 4 on (\S+)\. Its output is in (\S+) there\. It says: slot 7/.exec(annotations.disable_reason) ?? [];
  expect([host, fs.readFileSync(file, "utf8")]).toEqual([os.hostname(), expect.stringContaining(`hunter2 ${TOKEN}`)]);
  const replies = await Promise.all(["/audit", "/operations", "/problems"].map((path) => warren.api.get(path)));
  const published = JSON.stringify([annotations, chat.posts, replies, warren.stderr]);
  for (const secret of ["hunter2", TOKEN]) expect(published).not.toContain(secret);
  chat.stop();
});

test("a roll is taken up after its client has died, and nothing runs twice unasked", async ({
  fleet,
  warrens,
  shellFor,
}) => {
  const sh = shellFor(await warrens.start());
  const ran = () => fs.readFileSync(`${sh.folder}/ran`, "utf8");
  await sh("touch hold-rabbit1 hold-rabbit2");

  const first = sh.start(`warren roll 'rabbit[1-3]' -r "firmware 105" --yes ${EXEC}`);
  await printed(first).toContain("updating\n");
  first.child.kill("SIGKILL");
  await sh("rm hold-rabbit1");
  const id = first.stdout.trim();
  const resume = `warren roll --resume ${id} --yes ${EXEC}`;
  // As on another host, which knows nothing of the command.
  const elsewhere = await sh(`${resume} --state-dir elsewhere`);
  expect(elsewhere).toMatchObject({ code: 3, err: expect.stringContaining("--accept run-again") });
  expect(ran()).toBe("rabbit1\n");

  // Ctrl-C lets the command that runs end and be reported, and starts no other.
  const second = sh.start(resume);
  await printed(second).toContain("updating\n");
  second.child.kill("SIGINT");
  await printed(second).toContain("Waiting for the commands that run");
  await sh("rm hold-rabbit2");
  expect(await second.exited).toBe(130);
  expect(ran()).toBe("rabbit1\nrabbit2\n");

  const rivals = await Promise.all([sh(resume), sh(resume)]);
  expect(rivals.map(({ code }) => code)).toContain(0);
  expect([ran(), await fleet.disabled()]).toEqual(["rabbit1\nrabbit2\nrabbit3\n", []]);
});

test("a command whose end is lost is run again on a person's word", async ({ fleet, warrens, shellFor }) => {
  const sh = shellFor(await warrens.start());
  await sh("touch hold-rabbit1");
  const first = sh.start(`warren roll rabbit1 -r "firmware 105" --yes --state-dir lost ${EXEC}`);
  await printed(first).toContain("updating\n");
  await first.kill("SIGKILL");
  await sh("rm hold-rabbit1");
  expect((await sh(`warren roll --resume ${first.stdout.trim()} --yes --accept run-again ${EXEC}`)).code).toBe(0);
  expect([fs.readFileSync(`${sh.folder}/ran`, "utf8"), await fleet.disabled()]).toEqual(["rabbit1\nrabbit1\n", []]);
});

test("a request is paused, resumed, approved by another person or cancelled", async ({
  fleet,
  cluster,
  warrens,
  shellFor,
}) => {
  test.skip(!cluster.real, "needs RBAC");
  const sh = shellFor(await warrens.start(["--auth", "cluster", "--require-approval", "2"], { user: "admin" }));
  const [operator, admin] = [{ WARREN_TOKEN: cluster.tokens.operator }, { WARREN_TOKEN: cluster.tokens.admin }];

  const id = (await sh("warren disable 'rabbit[1-3]' -r power --yes", operator)).out.trim();
  expect((await sh(`warren approve ${id} --yes`, operator)).code).toBe(3);
  expect((await sh(`warren pause ${id} --yes && warren cancel ${id} rabbit3 --yes`, operator)).code).toBe(0);
  expect((await sh(`warren approve ${id} --yes`, admin)).code).toBe(0);
  expect((await sh(`warren operation ${id}`, admin)).out).toMatch(/Paused by operator.*Approved by admin/s);
  expect(await fleet.disabled()).toEqual([]);
  expect((await sh(`warren resume ${id} --yes --wait`, operator)).code).toBe(1);
  expect(await fleet.disabled()).toEqual(["rabbit1", "rabbit2"]);
});
