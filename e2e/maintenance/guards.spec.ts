import { expectAccessible } from "../support/accessibility";
import { openAction } from "../support/dialog";
import { carryOut, DRAINED, expect, OWN_TAINT, reaches, shows, test, visit } from "../support/fixtures";
import { codesOf } from "../support/script";

const STORAGES = { apiGroups: ["dataworkflowservices.github.io"], resources: ["storages"] };

test("refuses, and records, a request that lacks its reason, confirmation or acknowledgement", async ({
  fleet,
  warrens,
}) => {
  await fleet.addRabbits(1);
  await fleet.addPersistent({ name: "shared", rabbits: ["rabbit1"] });
  const { api } = await warrens.start();
  const plan = await api.plan("drain", "rabbit1");
  const lacks = [
    [{ reason: undefined }, "reason-required"],
    [{ reason: "x".repeat(501) }, "reason-too-long"],
    [{ confirmation: "rabbit2" }, "confirmation-required"],
    [{ acknowledge: [] }, "acknowledgement-required"],
  ] as const;
  for (const [given, code] of lacks)
    expect(await api.confirm(plan, given)).toMatchObject({ status: 400, body: { error: { code } } });
  for (const unclear of [{ reason: " \n" }, { dryRun: true }])
    expect(await api.confirm(plan, unclear)).toMatchObject({ status: 400, body: { error: { code: "bad-request" } } });
  expect(await api.confirm(plan, { planId: "other" })).toMatchObject({ status: 409 });
  expect(await fleet.taints("rabbit1")).toEqual([OWN_TAINT]);
  expect(await api.audit()).toMatchObject(
    lacks.map(() => ({ action: "drain", rabbit: "rabbit1", outcome: "refused", actor: "operator" })),
  );

  const { body } = await api.confirm(plan, { confirmation: " RABBIT1\r\n", reason: " two\r\nlines " });
  await reaches(api, body.id, "done");
  expect((await fleet.storage("rabbit1")).metadata.annotations?.drain_reason).toBe("two lines");
  expect((await api.audit("outcome=done"))[0].accepted).toMatchObject([{ code: "persistent-storage" }]);
});

test("answers bad input with an error that names the cause", async ({ fleet, warrens }) => {
  await fleet.addRabbits(1);
  const { api } = await warrens.start();
  const cases: [string, string, unknown, number, RegExp][] = [
    ["POST", "/plans", { action: "reboot", targets: "rabbit1" }, 400, /action/],
    ["POST", "/plans", { action: "drain", targets: "rabbit1", force: "false" }, 400, /force/],
    ["POST", "/plans", { action: "drain", targets: " \n" }, 400, /targets: has an empty value/],
    ["POST", "/plans", { action: "drain", targets: "rabbit[1-999999999]" }, 400, /more than 20,000/],
    ["POST", "/plans", ["drain"], 400, /JSON object/],
    ["GET", "/plans", undefined, 405, /POST/],
    ["GET", "/operations/none", undefined, 404, /No operation/],
    ["GET", "/rabbits/rabbit9", undefined, 404, /rabbit9/],
    ["GET", "/audit?limit=1001", undefined, 400, /limit/],
    ["GET", "/audit?since=01/02/2026", undefined, 400, /ISO date/],
    ["GET", "/nothing", undefined, 404, /No such route/],
  ];
  for (const [method, route, body, status, message] of cases) {
    expect(await api.send(method, route, body), route).toMatchObject({
      status,
      body: { error: { message: expect.stringMatching(message) } },
    });
  }
  const messy = await api.fetch("/api/v1/plans", {
    method: "POST",
    body: '\uFEFF{"action":" Disable","targets":"RABBIT1\\r\\n","force":null}\r\n',
  });
  expect(await messy.json()).toMatchObject({ rabbits: [{ name: "rabbit1", verdict: "go" }] });
});

test("drains under a job only when that is forced and accepted", async ({ page, fleet, warrens }) => {
  await fleet.addRabbits(1);
  await fleet.addJob({ id: 1, jobID: "fLong", rabbits: ["rabbit1"] });
  await visit(page, await warrens.start(), "/rabbits/rabbit1");
  const dialog = await openAction(page, "Drain");
  await expect(dialog.root).toContainText(/Waits for1 job of 1 user.*Free byUnknown.*Flux is not reporting.*fLong/);
  await dialog.reason.fill("smoke");
  await dialog.root.getByLabel(/^Force/).click();
  await expect(dialog.root).toContainText("1 active job will stall, unable to move data or tear down: fLong.");
  await dialog.typed.fill("rabbit1");
  await expect(dialog.submit).toBeDisabled();
  await expectAccessible(page);
  await dialog.confirm();
  await expect.poll(() => fleet.taints("rabbit1")).toEqual(DRAINED);
});

test("writes nothing, and shows the new preview, when a job lands after a forced drain's preview", async ({
  page,
  fleet,
  warrens,
}) => {
  await fleet.addRabbits(1);
  await fleet.addJob({ id: 1, jobID: "fKnown", rabbits: ["rabbit1"] });
  const warren = await warrens.start();
  await visit(page, warren, "/rabbits/rabbit1");
  const dialog = await openAction(page, "Drain");
  await dialog.root.getByLabel(/^Force/).click();
  await expect(dialog.warnings).toHaveCount(1);
  const before = await fleet.storage("rabbit1");
  await fleet.addJob({ id: 2, jobID: "fLate", rabbits: ["rabbit1"] });
  await dialog.confirm({ reason: "swap", typed: "rabbit1" });

  await expect(dialog.root.getByRole("alert")).toContainText(
    "Things have changed since the preview, so nothing was written. rabbit1: 2 active jobs will stall",
  );
  await expect(dialog.warnings).not.toBeChecked();
  await expect(dialog.typed).toHaveValue("");
  await expect(dialog.reason).toHaveValue("swap");
  expect(await fleet.storage("rabbit1")).toEqual(before);
  expect(await fleet.taints("rabbit1")).toEqual([OWN_TAINT]);
  expect(await warren.api.audit()).toMatchObject([{ outcome: "refused" }]);

  await dialog.confirm({ typed: "rabbit1" });
  await expect.poll(() => fleet.taints("rabbit1")).toEqual(DRAINED);
});

test("acts once on a double click and on a repeated request", async ({ page, fleet, warrens }) => {
  await fleet.addRabbits(2);
  const warren = await warrens.start();
  const { api } = warren;
  await visit(page, warren, "/rabbits/rabbit1");
  const dialog = await openAction(page, "Disable");
  await dialog.reason.fill("once");
  await dialog.submit.dblclick();
  await shows(api, "rabbit1", { disabled: true });

  const plan = await api.plan("disable", "rabbit2");
  const replies = await Promise.all([1, 2, 3, 4].map(() => api.confirm(plan)));
  await reaches(api, replies[0]?.body.id, "done");
  await carryOut(api, "enable", "rabbit2");
  replies.push(await api.confirm(plan));
  expect(replies).toEqual(replies.map(() => ({ status: 202, body: replies[0]?.body })));
  expect((await fleet.storage("rabbit2")).spec?.state).toBe("Enabled");
  expect((await api.audit()).map(({ action, rabbit }) => `${action} ${rabbit}`)).toEqual([
    "disable rabbit1",
    "disable rabbit2",
    "enable rabbit2",
  ]);
});

test("warns of other pods, Testing mode, a fence and someone else's reason", async ({ page, fleet, warrens }) => {
  await fleet.addRabbits(4);
  const tolerations = [{ key: "cray.nnf.node.drain", operator: "Exists", effect: "NoExecute", tolerationSeconds: 300 }];
  await fleet.addPod("rabbit1", { namespace: "tools", name: "patient", tolerations });
  await fleet.addPod("rabbit1", { namespace: "tools", name: "tolerant", tolerations: [{ operator: "Exists" }] });
  await fleet.patchStorage("rabbit2", { spec: { mode: "Testing" } });
  await fleet.patchStorage("rabbit3", { spec: { state: "Disabled" } });
  await fleet.fence("rabbit3");
  await fleet.patchStorage("rabbit4", { metadata: { annotations: { drain_reason: "left by hand" } } });
  const warren = await warrens.start();

  for (const [rabbit, action, warning] of [
    [
      "rabbit1",
      "Drain",
      /more than NNF's own pods: tools\/patient\..*Pods that go.*tools\/patient after 5m.*Pods that stay.*tools\/tolerant/,
    ],
    ["rabbit2", "Disable", /Testing mode/],
    ["rabbit3", "Restore", /clears the fence whether or not it was rebooted/],
    ["rabbit4", "Drain", /replaces a reason that someone else left: "left by hand"/],
  ] as const) {
    await visit(page, warren, `/rabbits/${rabbit}`);
    const dialog = await openAction(page, action);
    await dialog.unfold();
    await expect(dialog.root).toContainText(warning);
    await expect(dialog.warnings).toHaveCount(1);
    const refused = await warren.api.confirm(await warren.api.plan(action, rabbit), { acknowledge: [] });
    expect(refused.body.error.code).toBe("acknowledgement-required");
  }
});

test("keeps another's reason, and never credits a person with someone else's change", async ({ fleet, warrens }) => {
  await fleet.addRabbits(2);
  const byNnf = {
    metadata: { annotations: { disable_reason: "theirs", disable_date: "2026-01-05T10:32:32" } },
    spec: { state: "Disabled" },
  };
  await fleet.patchStorage("rabbit1", byNnf, "OpenAPI-Generator");
  const { api } = await warrens.start();
  expect((await api.plan("disable", "rabbit1")).rabbits).toMatchObject([{ verdict: "nothing" }]);
  await carryOut(api, "disable", "rabbit[1-2]", { reason: "ours" });
  expect((await fleet.storage("rabbit1")).metadata.annotations).toEqual(byNnf.metadata.annotations);
  await shows(api, "rabbit1", { reason: "theirs", by: null, via: "nnf rabbit" });
  await shows(api, "rabbit2", { reason: "ours", by: "operator" });

  await fleet.patchStorage("rabbit2", { spec: { state: "Enabled" } });
  await fleet.patchStorage("rabbit2", { spec: { state: "Disabled" } });
  await shows(api, "rabbit2", { disabled: true, reason: null, by: null, via: "kubectl-patch" });
});

test("restore removes both drains, leaves other taints and a cordon, and names them", async ({
  page,
  fleet,
  warrens,
}) => {
  await fleet.addRabbits(1);
  const others = ["cray.nnf.node.drain.site=yes:NoSchedule", "example.com/audit:PreferNoSchedule"];
  const drains = ["cray.nnf.node.drain=true:NoSchedule", "cray.nnf.node.drain.csi=true:NoSchedule"];
  for (const taint of [...others, ...drains]) await fleet.addTaint("rabbit1", taint);
  await fleet.patchNode("rabbit1", { spec: { unschedulable: true } });
  await fleet.patchStorage("rabbit1", {
    metadata: { annotations: { drain_reason: "old", drain_date: "2026-01-05T10:32:32", ticket: "17" } },
    spec: { state: "Disabled" },
  });
  await visit(page, await warrens.start(), "/rabbits/rabbit1");

  const dialog = await openAction(page, "Restore");
  await expect(dialog.root).toContainText("flux resource drain -i");
  await dialog.confirm();
  await expect(dialog.root).toContainText(
    "Still in its way: the taint cray.nnf.node.drain.site=yes:NoSchedule and a cordon",
  );
  expect(await fleet.taints("rabbit1")).toEqual([...others, OWN_TAINT].sort());
  expect((await fleet.node("rabbit1")).spec?.unschedulable).toBe(true);
  const { spec, metadata } = await fleet.storage("rabbit1");
  expect([spec?.state, metadata.annotations]).toEqual(["Enabled", { ticket: "17" }]);
});

test("--read-only disables the controls, and the server refuses too", async ({ page, fleet, warrens }) => {
  await fleet.addRabbits(1);
  const warren = await warrens.start(["--read-only"]);
  await visit(page, warren, "/rabbits/rabbit1");
  await expect(page.getByRole("button", { name: "Disable" })).toBeDisabled();
  await expect(page.getByRole("button", { name: "Disable" })).toHaveAccessibleDescription(
    "Warren runs with --read-only.",
  );
  const plan = await warren.api.plan("disable", "rabbit1");
  expect([plan.rabbits[0].verdict, codesOf(plan.rabbits[0])]).toEqual(["blocked", ["read-only"]]);
  expect((await warren.api.confirm(plan)).status).toBe(403);
  expect((await fleet.storage("rabbit1")).spec?.state).toBe("Enabled");
  expect(await warren.api.audit()).toMatchObject([{ outcome: "refused", message: "Warren runs with --read-only." }]);
});

test("offers only what the kubeconfig's user may do, and says why", async ({ page, fleet, cluster, warrens }) => {
  test.skip(!cluster.real, "needs RBAC");
  await fleet.addRabbits(2);
  await cluster.grant("viewer", [{ ...STORAGES, verbs: ["patch"], resourceNames: ["rabbit1"] }]);
  const warren = await warrens.start([], { user: "viewer" });
  await visit(page, warren, "/rabbits/rabbit1");
  await expect(page.getByRole("button", { name: "Drain" })).toBeDisabled();
  await expect(page.getByText("viewer may not patch nodes.")).toBeVisible();
  await expect(page.getByRole("button", { name: "Disable" })).toBeEnabled();

  expect((await warren.api.confirm(await warren.api.plan("drain", "rabbit1"))).status).toBe(403);
  const { rabbits } = await reaches(warren.api, await warren.api.start("disable", "rabbit[1-2]"), "failed");
  expect(rabbits).toMatchObject([
    { state: "done" },
    { state: "failed", message: expect.stringContaining("may not patch storages") },
  ]);
  expect([(await fleet.storage("rabbit1")).spec?.state, (await fleet.storage("rabbit2")).spec?.state]).toEqual([
    "Disabled",
    "Enabled",
  ]);
});

test("the preview's kubectl commands leave the cluster as Warren does", async ({ fleet, cluster, warrens }) => {
  test.skip(!cluster.real, "needs kubectl");
  await fleet.addRabbits(2);
  const { api } = await warrens.start();
  async function stateOf(name: string) {
    const { spec, metadata } = await fleet.storage(name);
    const { disable_reason, drain_reason } = metadata.annotations ?? {};
    return [
      spec?.state,
      disable_reason,
      drain_reason,
      await fleet.taints(name),
      (await fleet.node(name)).spec?.unschedulable,
    ];
  }
  for (const action of ["disable", "drain", "cordon", "restore", "uncordon"]) {
    await cluster.shell((await api.plan(action, "rabbit2")).commands.join("\n"), { REASON: "a test" });
    await carryOut(api, action, "rabbit1");
    expect(await stateOf("rabbit2"), action).toEqual(await stateOf("rabbit1"));
  }
});
