// Planned maintenance through the API. The simulation covers its races, and planned-pages.spec.ts its screens.
import { carryOut, DRAINED, expect, HEAD_START, inSeconds, OWN_TAINT, reaches, shows, test } from "../support/fixtures";
import { codesOf, type Script } from "../support/script";
import { startReceiver } from "../support/webhook";

const hourOf = (hours: number) => inSeconds(hours * 3600).slice(11, 16);
const waits = (api: Script, id: string) =>
  expect.poll(async () => (await api.operation(id)).rabbits.map((step) => step.waitingOn ?? step.state), {
    intervals: [100],
  });

test("a start time holds no slot, outlives everyday actions and a restart, and asks about what is new", async ({
  fleet,
  warrens,
}) => {
  await fleet.addRabbits(3);
  const flags = ["--max-simultaneous-cordon", "2"];
  const first = await warrens.start(flags);
  const id = await first.api.start("drain", "rabbit[1-2]", { notBefore: inSeconds(HEAD_START), reason: "fan swap" });
  expect(codesOf((await first.api.plan("disable", "rabbit1")).rabbits[0])).toContain("planned");
  await carryOut(first.api, "disable", "rabbit[1,3]");
  await carryOut(first.api, "enable", "rabbit[1,3]");
  await fleet.addPersistent({ name: "shared", rabbits: ["rabbit2"] });
  await shows(first.api, "rabbit1", { step: { planned: true, waitingOn: "start" } });
  expect(await fleet.taints("rabbit1")).toEqual([OWN_TAINT]);
  await first.stop();

  const { api } = await warrens.start(flags, { dataDir: first.dataDir });
  await waits(api, id).toEqual(["done", "needs-answer"]);
  expect([await fleet.taints("rabbit1"), await fleet.taints("rabbit2")]).toEqual([DRAINED, [OWN_TAINT]]);
  const [entry] = await api.audit("action=drain&rabbit=rabbit1");
  expect(entry.changes[0].time >= (await api.operation(id)).notBefore).toBe(true);
});

test("a window holds only what takes a rabbit out, and atOnce and a pause hold the rest", async ({
  fleet,
  warrens,
}) => {
  await fleet.addRabbits(4);
  const { api } = await warrens.start();
  const [closed, open] = [`${hourOf(2)}-${hourOf(3)} utc`, `MON-sun ${hourOf(-1)}-${hourOf(1)} UTC`];
  await waits(api, await api.start("disable", "rabbit4", { window: closed })).toEqual(["window"]);
  const id = await api.start("disable", "rabbit[1-3]", { window: open, atOnce: 1 });
  await waits(api, id).toEqual(["done", "slot", "slot"]);

  expect((await api.post(`/operations/${id}/pause`)).paused).toMatchObject({ by: expect.any(String) });
  await carryOut(api, "enable", "rabbit1");
  await waits(api, id).toEqual(["done", "paused", "paused"]);
  expect(await fleet.disabled()).toEqual([]);
  await api.post(`/operations/${id}/resume`);
  await waits(api, id).toEqual(["done", "done", "slot"]);
  expect(await fleet.disabled()).toEqual(["rabbit2"]);

  for (const [fields, cause] of [
    [{ window: "" }, "window: has an empty value."],
    [{ notBefore: "2030-01-01T08:00" }, "with a zone"],
    [{ dueBy: inSeconds(-5) }, "has passed"],
    [{ atOnce: 0 }, "atOnce"],
    [{ expectFirmware: "105" }, "only for roll"],
    [{ notBefore: inSeconds(-120) }, "has passed"],
    [{ action: "clear-pods", window: open }, "not for clear-pods"],
    [{ action: "disable", force: true }, "not for disable"],
    [{ action: "roll", healthyFor: "5" }, "with a unit"],
  ] as const) {
    const { status, body } = await api.send("POST", "/plans", { action: "drain", targets: "rabbit1", ...fields });
    expect([status, body.error.message]).toEqual([400, expect.stringContaining(cause)]);
  }
});

test("names the late rabbits and their jobs ahead of a due time and after it, and forces nothing", async ({
  fleet,
  warrens,
}) => {
  await fleet.addRabbits(2);
  await fleet.addJob({ id: 1, rabbits: ["rabbit2"] });
  const receiver = await startReceiver();
  const { api } = await warrens.start([], { env: receiver.env });
  const id = await api.start("drain", "rabbit[1-2]", { dueBy: inSeconds(HEAD_START) });
  const [{ jobId }] = (await api.rabbit("rabbit2")).jobs;
  const said = () =>
    receiver.posts
      .join("\n")
      .split("\n")
      .filter((line) => line.includes("due by"));
  await expect
    .poll(said)
    .toEqual([
      expect.stringMatching(/^rabbit\[1-2\]: The drain by operator .* is planned: due by \w{3} \w{3} \d+, /),
      ...["is", "was"].map((verb) => expect.stringMatching(`rabbit2: .* ${verb} due by .* It has job ${jobId}`)),
    ]);
  expect((await api.operation(id)).due).toEqual({ state: "passed", late: [{ name: "rabbit2", jobs: [jobId] }] });
  expect(await fleet.taints("rabbit2")).toEqual([OWN_TAINT]);
  receiver.stop();
});

test("a roll takes idle rabbits first, checks each, and puts back only what it took out", async ({
  fleet,
  cluster,
  warrens,
}) => {
  await fleet.addRabbits(4, { daemonSets: true });
  await cluster.startControllers(["storage", "eviction", "kubelet", "daemonsets"]);
  const jobs = [
    await fleet.addJob({ id: 1, rabbits: ["rabbit1"] }),
    await fleet.addJob({ id: 2, rabbits: ["rabbit2"] }),
  ];
  await fleet.setFirmware("rabbit4", "105");
  const { api } = await warrens.start(["--come-up-within", `${HEAD_START}s`]);
  await carryOut(api, "disable", "rabbit3", { reason: "bad fan" });
  const work = (id: string, targets: string) =>
    api.send("POST", `/operations/${id}/work`, { targets, outcome: "done" });

  const other = await api.start("roll", "rabbit[3-4]", { expectFirmware: "105" });
  await waits(api, other).toEqual(["work", "done"]);
  expect((await work(other, "rabbit[3-4]")).body.error.code).toBe("not-at-work");
  await fleet.setFirmware("rabbit3", "105");
  await work(other, "rabbit3");
  await expect.poll(async () => (await api.operation(other)).rabbits[0].message).toBe("Waits for a power cycle.");
  await fleet.powerOn("rabbit3");
  expect((await reaches(api, other, "done")).rabbits[0].message).toContain("It stays disabled");
  expect((await work(other, "rabbit3")).status, "a report may be repeated").toBe(200);
  await shows(api, "rabbit3", { disabled: true, drained: false, reason: "bad fan" });

  await fleet.finishJob(jobs[1]);
  await shows(api, "rabbit2", { jobCount: 0 });
  const id = await api.start("roll", "rabbit[1-2]", { reason: "cables" });
  await waits(api, id).toEqual(["slot", "work"]);
  expect(await fleet.disabled()).toEqual(["rabbit2", "rabbit3"]);
  await fleet.failLink("rabbit2", fleet.computes("rabbit2")[0]);
  await work(id, "rabbit2");
  await waits(api, id).toEqual(["paused", "failed"]);
  await shows(api, "rabbit2", { disabled: true, reason: expect.stringContaining("15 are Ready, and 16 were") });

  await api.post(`/operations/${id}/resume`);
  await fleet.finishJob(jobs[0]);
  await waits(api, id).toEqual(["work", "failed"]);
  await work(id, "rabbit1");
  await waits(api, id).toEqual(["done", "failed"]);
  expect([(await fleet.storage("rabbit1")).metadata.annotations ?? {}, await fleet.taints("rabbit1")]).toEqual([
    {},
    [OWN_TAINT],
  ]);
  expect(await fleet.disabled()).toEqual(["rabbit2", "rabbit3"]);
});

test("set-reason rewrites what nnf rabbit reads, and keeps the time and the old text", async ({ fleet, warrens }) => {
  await fleet.addRabbits(3);
  const annotations = { disable_reason: "fan", disable_date: "2026-01-05T10:00:00" };
  await fleet.patchStorage("rabbit1", { metadata: { annotations }, spec: { state: "Disabled" } }, "OpenAPI-Generator");
  const { api } = await warrens.start();
  await carryOut(api, "drain", "rabbit2", { reason: "fan too" });
  const outages = () => Promise.all(["rabbit1", "rabbit2"].map(async (name) => (await api.rabbit(name)).since));
  const before = await outages();

  await reaches(api, await api.start("set-reason", "rabbit[1-3]", { reason: "ticket 4711" }), "failed");
  for (const name of ["rabbit1", "rabbit2"]) await shows(api, name, { reason: "ticket 4711" });
  expect(await outages()).toEqual(before);
  expect((await fleet.storage("rabbit1")).metadata.annotations).toMatchObject({
    ...annotations,
    disable_reason: "ticket 4711",
  });
  expect((await fleet.storage("rabbit2")).metadata.annotations?.drain_reason).toBe("ticket 4711");
  expect(await api.audit("action=set-reason")).toMatchObject([
    { outcome: "done", before: { disableReason: "fan" } },
    { outcome: "done", before: { drainReason: "fan too" } },
    { outcome: "refused" },
  ]);
  expect([await api.audit("source=outside"), await fleet.disabled()]).toEqual([[], ["rabbit1"]]);
});

test("a request that needs a second person replaces nothing, tells the webhook and expires", async ({
  fleet,
  cluster,
  warrens,
}) => {
  test.skip(!cluster.real, "needs RBAC");
  await fleet.addRabbits(3);
  await fleet.addJob({ id: 1, rabbits: ["rabbit1"] });
  const receiver = await startReceiver();
  const flags = ["--auth", "cluster", "--require-approval", "Force, 2", "--approval-expires", `${HEAD_START}s`];
  const warren = await warrens.start(flags, { user: "admin", env: receiver.env });
  const [operator, admin] = [warren.as(cluster.tokens.operator), warren.as(cluster.tokens.admin)];
  const gentle = (await reaches(operator, await operator.start("drain", "rabbit1"), "waiting")).id;
  const [batch, forced] = [
    await operator.start("disable", "rabbit[2-3]"),
    await operator.start("drain", "rabbit1", { force: true }),
  ];

  expect((await operator.send("POST", `/operations/${forced}/approve`)).status).toBe(403);
  await waits(operator, forced).toEqual(["approval"]);
  await waits(operator, gentle).toEqual(["jobs"]);
  expect(await fleet.taints("rabbit1")).toEqual([OWN_TAINT]);
  await admin.post(`/operations/${forced}/approve`);
  await reaches(operator, forced, "done");
  expect([(await operator.operation(gentle)).state, await fleet.taints("rabbit1")]).toEqual(["cancelled", DRAINED]);

  await reaches(operator, batch, "cancelled");
  expect((await admin.send("POST", `/operations/${batch}/approve`)).status).toBe(409);
  expect(await fleet.disabled()).toEqual(["rabbit1"]);
  await expect.poll(() => receiver.posts.join("\n")).toMatch(/rabbit\[2-3\]: .* it acts on 2 rabbits[^]*has expired/);
  receiver.stop();
});
