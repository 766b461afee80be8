// Two people and every tool take rabbits out, and each view must give the same account.
import { REASON_KEYS } from "@/lib/model/outages/reason-annotations";
import { expect, test } from "../client/shell";
import { carryOut, reaches, shows, visit } from "../support/fixtures";
import { codesOf } from "../support/script";

const PYTHON = "OpenAPI-Generator";
const noted = (reason: string, date: string) => ({
  metadata: { annotations: { [REASON_KEYS.disable.reason]: reason, [REASON_KEYS.disable.date]: date } },
  spec: { state: "Disabled" },
});
const now = () => new Date().toISOString().slice(0, 19);

test("whoever rewords a reason is its author, and whoever took the rabbit out stays that", async ({
  page,
  fleet,
  cluster,
  warrens,
  shellFor,
}) => {
  test.skip(!cluster.real, "needs an audit log and kubectl");
  await fleet.addRabbits(6);
  await cluster.startControllers(["storage"]);
  const rules = [{ apiGroups: ["*"], resources: ["nodes", "storages"], verbs: ["get", "patch"] }];
  await Promise.all([cluster.grant("alice", rules), cluster.grant("bob", rules)]);
  const flags = ["--kube-audit-log", cluster.auditLog];
  const first = await warrens.start(flags);
  function setState(user: "alice" | "bob", name: string, state: string, reason?: string) {
    const patch = { spec: { state }, ...(reason && { metadata: { annotations: { disable_reason: reason } } }) };
    return cluster.kubectl(["patch", "storage", name, "--type=merge", "-p", JSON.stringify(patch)], user);
  }

  await carryOut(first.api, "disable", "rabbit[1-2]", { reason: "fan" });
  await cluster.kubectl(["annotate", "--overwrite", "storage", "rabbit1", "disable_reason=fan, T-1"], "bob");
  await fleet.patchStorage("rabbit2", noted("epilog timed out", now().replace("T", " ")), PYTHON);
  for (const name of ["rabbit3", "rabbit4", "rabbit5"]) await setState("alice", name, "Disabled", "cable");
  await shows(first.api, "rabbit5", { by: "alice" });
  await carryOut(first.api, "set-reason", "rabbit3", { reason: "cable, T-2" });
  await setState("alice", "rabbit4", "Enabled");
  await setState("bob", "rabbit4", "Disabled", "cable");
  await shows(first.api, "rabbit4", { by: "bob", reason: "cable" });
  await shows(first.api, "rabbit1", { reasonBy: "bob" });
  await first.stop();
  await setState("alice", "rabbit5", "Enabled");
  await setState("bob", "rabbit5", "Disabled", "pump");
  await setState("alice", "rabbit6", "Disabled", "fan");
  await setState("bob", "rabbit6", "Disabled", "pump and fan");

  const warren = await warrens.start(flags, { dataDir: first.dataDir });
  const { api } = warren;
  const account = [
    ["rabbit1", "operator", "fan, T-1", "bob"],
    // The audit log names the account that Flux uses.
    ["rabbit2", "operator", "epilog timed out", "admin"],
    ["rabbit3", "alice", "cable, T-2", "operator"],
    ["rabbit4", "bob", "cable", null],
    ["rabbit5", "bob", "pump", null],
    ["rabbit6", "alice", "pump and fan", "bob"],
  ] as const;
  for (const [name, by, reason, reasonBy] of account) await shows(api, name, { by, reason, reasonBy });
  const sh = shellFor(warren);
  const [status, list] = [(await sh("warren status")).out, (await sh("warren rabbits")).out];
  await visit(page, warren);

  for (const [name, by, reason, reasonBy] of account) {
    const words = reason + (reasonBy ? ` \\(given by ${reasonBy}\\)` : "");
    expect(status).toMatch(new RegExp(`^  ${name}: .* · ${words}( \\(|, by )${by}\\b`, "m"));
    expect(list).toMatch(new RegExp(`^${name} .* ${by} +${words}$`, "m"));
    const onPage = new RegExp(`${words} ?by ${by}`);
    await expect(page.getByRole("row").filter({ hasText: name })).toContainText(onPage);
    const lines = page.getByRole("region", { name: /Out of service|Needs attention/ }).getByRole("listitem");
    await expect(lines.filter({ hasText: name })).toContainText(new RegExp(`${words}(, by)? ${by}`));
    expect((await api.audit(`rabbit=${name}&action=disable`)).at(-1)).toMatchObject({ actor: by });
  }
  expect((await api.get("/outages?rabbit=rabbit5")).outages).toMatchObject([
    { until: expect.any(String), causes: [{ by: "alice", reasons: [{ text: "cable", by: "alice" }] }] },
    {
      until: null,
      causes: [{ kind: "disabled", origin: "person", by: "bob", reasons: [{ text: "pump", by: "bob" }] }],
    },
  ]);
  expect(await api.audit("person=bob&rabbit=rabbit1")).toMatchObject([{ action: "set-reason", reason: "fan, T-1" }]);
  await shows(api, "rabbit2", {
    attention: expect.arrayContaining([expect.objectContaining({ code: "disabled-by-flux" })]),
  });
  expect((await api.plan("restore", "rabbit2")).rabbits[0].findings).toContainEqual(
    expect.objectContaining({
      code: "other-reason",
      message: 'operator took it out, and Flux, as admin, gave this reason: "epilog timed out".',
    }),
  );
});

test("a ticket outlasts a power-down, a reason outlasts a restore that is cancelled, and both can be read", async ({
  page,
  fleet,
  cluster,
  warrens,
  shellFor,
}) => {
  await fleet.addRabbits(3);
  await cluster.startControllers(["storage"]);
  const warren = await warrens.start();
  const { api } = warren;
  await carryOut(api, "disable", "rabbit1", { reason: "T-77 drive ordered" });
  await carryOut(api, "drain", "rabbit[1-3]", { reason: "power-down" });
  expect((await shellFor(warren)("warren rabbits rabbit1")).out).toContain("power-down; T-77 drive ordered");
  const { rabbits } = await api.plan("restore", "rabbit[1-3]");
  expect(rabbits.map((step) => codesOf(step, "warning"))).toEqual([["other-reason"], [], []]);

  await page.setViewportSize({ width: 1280, height: 720 });
  await visit(page, warren, "/?q=T-77");
  await expect(page.getByRole("region", { name: "Out of service" })).toContainText("T-77 drive ordered");
  const reason = page.getByRole("table").getByRole("cell", { name: /power-down; T-77 drive ordered/ });
  expect(await reason.evaluate((cell) => cell.scrollWidth <= cell.clientWidth)).toBe(true);

  await fleet.powerOff("rabbit2");
  await shows(api, "rabbit2", { status: "Offline" });
  const restore = await api.start("restore", "rabbit2");
  await reaches(api, restore, "waiting");
  await api.post(`/operations/${restore}/cancel`);
  await shows(api, "rabbit2", { disabled: true, drained: false, reason: "power-down" });
  const report = await api.get("/report");
  expect(report.rabbits).toContainEqual(expect.objectContaining({ name: "rabbit2", lastReason: "power-down" }));
  expect(report.planned).toBeCloseTo(report.seconds.out);
});

test("hours stay a fault's whatever is done about the fault, and a reason that was left behind is asked about", async ({
  page,
  fleet,
  cluster,
  warrens,
  shellFor,
}) => {
  await fleet.addRabbits(7);
  await cluster.startControllers(["storage"]);
  const warren = await warrens.start(["--on-condition", "Hot", "--max-simultaneous-cordon", "100%"]);
  const { api } = warren;
  await fleet.patchStorage("rabbit1", noted("epilog timed out", now().replace("T", " ")), PYTHON);
  await fleet.setCondition("rabbit2", "Hot", "True");
  await fleet.powerOff("rabbit3");
  await fleet.patchNnfStatus("rabbit4", { status: "Failed" });
  await shows(api, "rabbit1", { via: "Flux" });
  await shows(api, "rabbit2", { by: "rule" });
  await shows(api, "rabbit4", { states: ["unhealthy"] });
  await carryOut(api, "set-reason", "rabbit[1-2]", { reason: "T-1" });
  await carryOut(api, "disable", "rabbit[3-4]", { reason: "broken" });
  await shows(api, "rabbit4", { status: "Disabled" });
  const { seconds, problems } = await api.get("/report");
  expect(seconds).toMatchObject({ planned: 0, faults: seconds.out });
  expect(problems).toContainEqual(expect.objectContaining({ code: "offline", count: 1, rabbits: ["rabbit3"] }));
  const { outages } = await api.get("/outages?rabbit=rabbit[1-3]");
  expect(outages.map(({ causes }) => causes.map(({ kind, origin }) => `${kind} ${origin}`)).sort()).toEqual([
    ["disabled rule"],
    ["flux flux"],
    ["offline fault", "disabled person"],
  ]);
  const sh = shellFor(warren);
  expect((await sh("warren report")).out).toMatch(/: 0 planned, and < 0.1 to faults\.[^]*^Offline +1 .* rabbit3$/m);
  expect((await sh("warren status")).out).toMatch(/^ {2}rabbit3: Disabled · broken \(also offline\).*\(operator, /m);
  await visit(page, warren, "/report");
  await expect(page.getByText("0 planned, and < 0.1 to faults")).toBeVisible();
  await expect(page.getByRole("region", { name: "Out most often" }).locator("tbody tr")).toHaveCount(4);
  await expect(page.getByRole("row").filter({ hasText: /^Offline1/ })).toContainText("rabbit3");
  for (const [query, status] of [
    ["rabbit=rabbit99", 404],
    ["rabbit=rabbit[1-", 400],
    ["since=2099-01-01", 400],
  ] as const)
    expect((await api.send("GET", `/outages?${query}`)).status).toBe(status);

  for (const name of ["rabbit5", "rabbit6", "rabbit7"])
    await fleet.patchStorage(name, noted("PM window", now()), PYTHON);
  for (const state of ["Enabled", "Disabled"]) await fleet.patchStorage("rabbit7", { spec: { state } });
  await shows(api, "rabbit7", { disabled: true, reason: null });
  const { rabbits } = await api.plan("restore", "rabbit[5-7]");
  expect(rabbits.map((step) => codesOf(step, "warning"))).toEqual([[], [], ["other-reason"]]);
});
