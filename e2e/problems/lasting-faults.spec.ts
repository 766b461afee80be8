// A fault stays until it is seen mended, whatever is done to its rabbit or to Warren meanwhile.
import { setCondition } from "@/lib/demo/fleet/faults";
import { expect, test } from "../client/shell";
import { expectAccessible } from "../support/accessibility";
import { carryOut, onEmbeddedApi, OWN_TAINT, reaches, shows, visit } from "../support/fixtures";
import { codesOf, questionIdsOf, type Script } from "../support/script";
import { startReceiver } from "../support/webhook";

const CONTROLLERS = ["storage", "kubelet", "eviction", "daemonsets"] as const;
const SLOTS = [3, 4, 5];
const NEW_DRIVE = { status: "Ready", health: "OK" };

const listed = (api: Script, query = "") =>
  expect.poll(
    async () => Object.fromEntries((await api.get(`/problems${query}`)).problems.map((one) => [one.id, one])),
    { intervals: [100] },
  );

test("a crash under a job, a failed roll and three dead drives outlast a power-down and a restart, and close once mended", async ({
  page,
  fleet,
  cluster,
  warrens,
  shellFor,
}) => {
  test.skip(!cluster.real, "needs RBAC, for two people");
  const names = await fleet.addRabbits(5);
  await cluster.startControllers([...CONTROLLERS]);
  const job = await fleet.addJob({ id: 1, rabbits: ["rabbit1"] });
  const chat = await startReceiver();
  const start = (dataDir?: string) => warrens.start(["--auth", "cluster"], { user: "admin", env: chat.env, dataDir });
  const first = await start();
  const [operator, admin] = [{ WARREN_TOKEN: cluster.tokens.operator }, { WARREN_TOKEN: cluster.tokens.admin }];
  let [sh, api] = [shellFor(first), first.as(cluster.tokens.admin)];
  const run = async (line: string, env = operator) => expect(await sh(line, env), line).toMatchObject({ code: 0 });

  await fleet.powerOff("rabbit1");
  for (const slot of SLOTS) await fleet.failDrive("rabbit3", slot);
  await sh("warren roll rabbit2 -r firmware --yes --exec 'exit 9'", admin);
  await expect
    .poll(() => chat.posts.join())
    .toMatch(/(?=.*rabbit1: Offline)(?=.*rabbit2: The work failed)(?=.*rabbit3: Only 13)/s);
  expect(await api.rabbit("rabbit2")).toMatchObject({ powerOff: null, swap: [] });
  await run("warren disable 'rabbit[1,3]' -r broken --yes");
  await run("warren ack rabbit2 -r 'case 2' --yes");
  await run("warren note 'rabbit[1-3]' -r 'the vendor comes Tuesday' --yes", admin);
  await fleet.finishJob(job);

  await run("warren drain 'rabbit[1-5]' -r power-down --yes --wait");
  for (const name of names) await fleet.powerOff(name);
  await shows(api, "rabbit5", { silent: true, problems: [] });
  await first.stop();
  const warren = await start(first.dataDir);
  [sh, api] = [shellFor(warren), warren.as(cluster.tokens.admin)];
  for (const name of names.slice(1)) await fleet.powerOn(name);
  await run("warren restore 'rabbit[1-5]' --skip open-fault --yes --wait");

  const notes = (text: string) => [
    { by: "operator", text },
    { by: "admin", text: "the vendor comes Tuesday" },
  ];
  await listed(api).toMatchObject({
    "rabbit1:offline": { seen: true, jobs: [job], notes: notes("broken") },
    "rabbit2:work-failed": { notes: notes("case 2") },
    "rabbit3:failed-drive": { seen: false, notes: notes("broken") },
  });
  expect(await fleet.disabled()).toEqual(["rabbit1", "rabbit2", "rabbit3"]);
  expect([await fleet.taints("rabbit4"), await fleet.taints("rabbit5")]).toEqual([[OWN_TAINT], [OWN_TAINT]]);
  expect(chat.posts.join("\n")).not.toMatch(/Cleared|rabbit(4|5|\[4-5\]): Offline/);
  await expect.poll(async () => (await api.get("/summary")).inService).toBe(2);
  // The record ends an outage a moment after the live view does, and until then the power-down's time is planned.
  const stillOut = async () => (await api.get("/outages")).outages.filter(({ until }) => until === null);
  await expect.poll(async () => (await stillOut()).map(({ rabbit }) => rabbit).sort()).toEqual(names.slice(0, 3));
  const since = new Date().toISOString();
  await expect.poll(async () => (await api.send("GET", `/report?since=${since}`)).body.seconds?.out).toBeGreaterThan(0);
  const { seconds } = await api.get(`/report?since=${since}`);
  expect([seconds.planned, seconds.faults]).toEqual([0, seconds.out]);
  await sh("warren bundle rabbit3 -o case.tar.gz", admin);
  expect((await sh("tar xzOf case.tar.gz rabbit3/README.txt")).out).toMatch(
    /^Open problems:\n- rabbit3: Only 13 drives .*\(as last seen\).*\n.*operator: broken\n/,
  );

  expect(await sh("warren close rabbit1:offline -r done --yes", admin)).toMatchObject({ code: 3 });
  await fleet.powerOn("rabbit1");
  await run("warren close rabbit2:work-failed -r 'flashed again by hand' --yes", admin);
  for (const slot of SLOTS) await fleet.changeDrive("rabbit3", slot, NEW_DRIVE);
  await run("warren restore 'rabbit[1-3]' --accept open-fault --accept other-reason --yes --wait");
  await listed(api).toEqual({});
  await listed(api, "?closed=true").toMatchObject({
    "rabbit1:offline": { closed: { by: null }, jobs: [job] },
    "rabbit2:work-failed": { closed: { by: "admin" }, notes: { length: 3 } },
    // Only the first two notes are certain. If the watch of Nodes lags, the drain's reason is added as a third.
    "rabbit3:failed-drive": { closed: { by: null }, notes: { 0: notes("broken")[0], 1: notes("broken")[1] } },
  });
  expect(await fleet.disabled()).toEqual([]);
  await expect
    .poll(() => chat.posts.join())
    .toMatch(/(?=.*rabbit1: Cleared: Offline)(?=.*rabbit2: Closed by admin)(?=.*rabbit3: Cleared: Only 13 drives)/s);
  expect((await sh("warren problems rabbit1 --closed", admin)).out).toMatch(
    new RegExp(`rabbit1:offline .* mended .*\n +Jobs hit: f2\n +operator, .*: broken\n`),
  );

  await page.setExtraHTTPHeaders({ authorization: `Bearer ${cluster.tokens.admin}` });
  await page.goto(`${warren.url}/rabbits/rabbit2`);
  await expect(page.getByRole("region", { name: "Closed problems" })).toContainText(/case 2.*by hand.*Closed by admin/);
  await page.goto(`${warren.url}/problems`);
  await expect(page.getByRole("main")).toContainText(/rabbit3 Only 13 drives .* Mended after/);
  chat.stop();
});

test("a restore asks where a fault shows only later, and one that never boots becomes a problem", async ({
  fleet,
  cluster,
  warrens,
  shellFor,
}) => {
  await fleet.addRabbits(3);
  await cluster.startControllers([...CONTROLLERS]);
  for (const slot of SLOTS) await fleet.failDrive("rabbit1", slot);
  const warren = await warrens.start(["--come-up-within", "5s"]);
  const { api } = warren;
  await carryOut(api, "drain", "rabbit[1-3]");
  for (const name of ["rabbit1", "rabbit3"]) await shows(api, name, { powerOff: expect.any(String) });
  await fleet.powerOff("rabbit3");
  await shows(api, "rabbit3", { silent: true });
  const warnings = async (action: string) =>
    (await api.plan(action, "rabbit[1-2]")).rabbits.map((step) => codesOf(step, "warning"));
  for (const action of ["restore", "undrain"]) expect(await warnings(action)).toEqual([["open-fault"], []]);

  // This accepts the warning, as someone would who believes that the drives have been replaced.
  const id = await api.start("restore", "rabbit1");
  const { rabbits } = await reaches(api, id, "needs-answer");
  expect(rabbits[0].questions).toMatchObject([
    { code: "open-fault", message: expect.stringContaining("Only 13 drives") },
  ]);
  expect([await fleet.disabled(), await fleet.taints("rabbit1")]).toEqual([["rabbit1"], [OWN_TAINT]]);
  await api.post(`/operations/${id}/answer`, { acknowledge: ["open-fault"], questions: questionIdsOf(rabbits) });
  await reaches(api, id, "done");
  await shows(api, "rabbit1", { disabled: false, problems: [{ code: "failed-drive", urgent: true, ack: null }] });

  const { outages } = await api.get("/outages?rabbit=rabbit1");
  const holds = outages.flatMap(({ causes }) => causes).filter(({ by }) => by !== null);
  expect(holds, "the restore's own disable is nobody's act").toMatchObject([{ kind: "drained" }]);

  const waiting = await api.start("restore", "rabbit3");
  await listed(api, "?rabbit=rabbit3").toHaveProperty(["rabbit3:not-back"]);
  await fleet.powerOn("rabbit3");
  await reaches(api, waiting, "done");
  await listed(api, "?rabbit=rabbit3").toEqual({});

  await fleet.powerOff("rabbit1");
  await listed(api).toMatchObject({ "rabbit1:failed-drive": { seen: false } });
  expect((await shellFor(warren)("warren status")).out).toMatch(/rabbit1: .*Only 13 drives .*\(as last seen\)/);
});

test("work that fails after its roll was cancelled is a problem, until later work passes", async ({
  fleet,
  cluster,
  warrens,
}) => {
  await fleet.addRabbits(1);
  await cluster.startControllers([...CONTROLLERS]);
  const chat = await startReceiver();
  const { api } = await warrens.start([], { env: chat.env });
  async function startWork(options = {}) {
    const id = await api.start("roll", "rabbit1", options);
    await expect.poll(async () => (await api.operation(id)).rabbits[0].waitingOn).toBe("work");
    await api.post(`/operations/${id}/work`, { targets: "rabbit1", outcome: "started" });
    return id;
  }
  const first = await startWork();
  await api.post(`/operations/${first}/cancel`);
  const command = `warren work ${first} rabbit1 --outcome failed`;
  await shows(api, "rabbit1", { problems: [{ code: "work-unreported", command }], swap: [] });
  expect((await api.operation(first)).rabbits[0].message).toContain("Its work may still be running.");
  await expect.poll(() => chat.posts.join()).toContain("do not power it off");
  chat.stop();
  await api.post(`/operations/${first}/work`, { targets: "rabbit1", outcome: "failed", message: "no such image" });
  await shows(api, "rabbit1", { powerOff: null, problems: [{ text: "The work failed: no such image", ack: null }] });
  expect(codesOf((await api.plan("restore", "rabbit1")).rabbits[0], "warning")).toContain("open-fault");

  expect(codesOf((await api.plan("drain", "rabbit1")).rabbits[0], "info")).toContain("open-problem");

  const unchecked = await startWork({ expectFirmware: "NEWER", expectReboot: false });
  await api.post(`/operations/${unchecked}/work`, { targets: "rabbit1", outcome: "done" });
  await reaches(api, unchecked, "done");
  await listed(api).toMatchObject({ "rabbit1:work-failed": { closed: null } });

  const second = await startWork();
  await api.post(`/operations/${second}/work`, { targets: "rabbit1", outcome: "done" });
  await listed(api, "?closed=true").toMatchObject({ "rabbit1:work-failed": { closed: { by: null } } });
});

test("notes add up on the page, a batch leaves a faulty rabbit out, and a Node that is only not Ready says why", async ({
  page,
  fleet,
  cluster,
  warrens,
}) => {
  await fleet.addRabbits(3);
  await cluster.startControllers(["storage"]);
  await fleet.addJob({ id: 1, rabbits: ["rabbit2"] });
  const warren = await warrens.start();
  const { api } = warren;
  await visit(page, warren, "/rabbits/rabbit1");
  await page.getByRole("button", { name: "Report a problem…" }).click();
  await page.getByLabel("What is wrong").fill("the fan rattles");
  await page.getByRole("button", { name: "Report it" }).click();
  await page.getByLabel("Add a note").fill("a new one is ordered");
  await page.getByRole("button", { name: "Add note" }).click();
  await expect(page.getByRole("list", { name: "Notes" })).toContainText(/rattles.*ordered/);
  await expectAccessible(page);
  await carryOut(api, "disable", "rabbit1");
  expect((await api.plan("restore", "rabbit1")).rabbits[0].findings).toContainEqual(
    expect.objectContaining({ code: "open-problem", message: expect.stringMatching(/rattles.*ordered/) }),
  );
  await carryOut(api, "enable", "rabbit1");
  await page.getByRole("button", { name: "Close…" }).click();
  await page.getByLabel("What was done").fill("fan replaced");
  await page.getByRole("button", { name: "Close the problem" }).click();
  await expect(page.getByRole("region", { name: "Closed problems" })).toContainText(/rattles.*ordered.*fan replaced/);

  await fleet.patchNnfStatus("rabbit2", { status: "Failed" });
  await shows(api, "rabbit2", { problems: [{ code: "unhealthy", urgent: true }] });
  await visit(page, warren, "/jobs/1");
  await expect(page.getByRole("main")).toContainText("rabbit2 is reported as Failed by NNF.");
  await expect(page.getByRole("main")).not.toContainText("Nothing holds it up");

  await carryOut(api, "disable", "rabbit[1-3]");
  await shows(api, "rabbit2", { status: "Disabled", attention: [{ code: "unhealthy", known: true }] });
  await visit(page, warren);
  for (const name of ["rabbit1", "rabbit2"]) await page.getByRole("checkbox", { name: `Select ${name}` }).check();
  await page.getByRole("button", { name: "Restore" }).click();
  const dialog = page.getByRole("dialog");
  await expect(dialog.getByRole("checkbox", { name: /rabbit2: .*NNF reports it as Failed/ })).not.toBeChecked();
  await dialog.getByRole("button", { name: /^Restore/ }).click();
  await expect.poll(() => fleet.disabled()).toEqual(["rabbit2", "rabbit3"]);

  await setCondition(cluster.client, "rabbit1", { type: "Ready", status: "False", message: "PLEG is not healthy" });
  await shows(api, "rabbit1", {
    problems: [{ text: "Its Node is not Ready: PLEG is not healthy" }],
    nextStep: expect.not.stringContaining("off or unreachable"),
    pods: expect.arrayContaining([expect.objectContaining({ nodeDown: false })]),
  });
});

test("a job that Flux has forgotten stays stuck and known while the reporter is away, through a restart", async ({
  fleet,
  warrens,
}) => {
  await fleet.addRabbits(1);
  const job = await fleet.addJob({ id: 1, rabbits: ["rabbit1"] });
  const chat = await startReceiver();
  const first = await warrens.start([], { env: chat.env });
  const nodes = [{ hostlist: "node[1001-1016]", state: "up", reason: null }];
  const report = (api: Script, took = 0, jobs: unknown[] = []) =>
    api.post("/flux", { took, partial: false, marksComputes: null, longestLimit: null, jobs, nodes });
  const id = `${job}:job-stuck`;
  await expect.poll(async () => (await report(first.api), (await first.api.get("/problems")).problems.length)).toBe(1);
  await first.api.post(`/problems/${id}/ack`, { note: "asked the user" });
  await first.stop();

  // A report counts for a minute from when Flux was read. This one says that the read took 59.9 s, so it runs out at
  // once.
  const second = await warrens.start([], { env: chat.env, dataDir: first.dataDir });
  await report(second.api, 59_900);
  const known = { [id]: { seen: false, ack: { note: "asked the user" } }, "warren:flux-silent": {} };
  await listed(second.api).toMatchObject(known);
  await second.stop();

  const { api } = await warrens.start([], { env: chat.env, dataDir: first.dataDir });
  await listed(api).toMatchObject(known);
  expect((await api.get("/overview")).flux.state).toBe("silent");
  await expect
    .poll(async () => (await report(api), (await api.get("/problems")).problems))
    .toMatchObject([{ id, seen: true, ack: { note: "asked the user" } }]);
  expect(chat.posts.join()).not.toContain("Cleared");
  chat.stop();
});

onEmbeddedApi("700 stuck jobs are acknowledged in one request, all or none", async ({ fleet, warrens }) => {
  await fleet.addRabbits(1);
  const first = 1n << 60n;
  for (let at = 0n; at < 700n; at++)
    await fleet.addJob({ id: first + at, state: "Proposal", message: "bad directive" });
  const warren = await warrens.start();
  const ids = (await warren.api.get("/problems")).problems.map(({ id }) => id);
  const refused = await warren.api.send("POST", "/problems/ack", { ids: [...ids, "gone:job-stuck"], note: "known" });
  expect([ids.length, refused.status, await warren.api.audit("action=ack")]).toEqual([700, 404, []]);

  const env = { WARREN_SERVER: warren.url };
  const client = warrens.launch({ flags: ["ack", ...ids, "-r", "known", "--yes"], env });
  expect(await client.exited, client.stderr.slice(-300)).toBe(0);
  expect((await warren.api.get("/problems")).problems.filter(({ ack }) => !ack)).toEqual([]);
});
