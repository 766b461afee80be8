import fs from "node:fs";
import { expectAccessible } from "../support/accessibility";
import { carryOut, expect, reaches, shows, test, visit } from "../support/fixtures";
import type { Script } from "../support/script";

const story = async (api: Script, query = "") =>
  (await api.audit(query)).map(({ source, action, rabbit, actor }) => `${source} ${action} ${rabbit} ${actor}`);

test("records outside changes and health, guesses no person, and its own writes once", async ({
  fleet,
  cluster,
  warrens,
}) => {
  await fleet.addRabbits(1);
  await cluster.startControllers(["storage"]);
  const { api } = await warrens.start();
  const annotations = { disable_reason: "by hand", disable_date: "2026-01-05T10:32:32" };
  const changes = [
    () =>
      fleet.patchStorage("rabbit1", { metadata: { annotations }, spec: { state: "Disabled" } }, "OpenAPI-Generator"),
    () => carryOut(api, "drain", "rabbit1"),
    () => fleet.removeTaint("rabbit1", "cray.nnf.node.drain"),
    () => fleet.addTaint("rabbit1", "example.com/x:NoSchedule"),
    () => fleet.patchNode("rabbit1", { spec: { unschedulable: true } }, "kubectl"),
    () => carryOut(api, "enable", "rabbit1"),
    () => fleet.powerOff("rabbit1"),
    () => fleet.powerOn("rabbit1"),
  ];
  for (const [at, change] of changes.entries()) {
    await change();
    await expect.poll(() => api.audit()).toHaveLength(at + 1);
  }
  expect(await api.audit()).toMatchObject([
    {
      source: "outside",
      action: "disable",
      actor: null,
      manager: "OpenAPI-Generator",
      reason: "by hand",
      foundLater: false,
    },
    { source: "warren", action: "drain", actor: "operator" },
    { source: "outside", action: "undrain", actor: null, manager: "kubectl-taint" },
    { source: "outside", action: "taint", message: "Added example.com/x:NoSchedule" },
    { source: "outside", action: "cordon", manager: "kubectl" },
    { source: "warren", action: "enable" },
    { action: "went-offline" },
    { action: "came-back", message: "It has rebooted." },
  ]);
});

test("records what changed while it was down as found later", async ({ page, fleet, warrens }) => {
  await fleet.addRabbits(2);
  const first = await warrens.start();
  await carryOut(first.api, "disable", "rabbit1");
  await first.stop();
  await fleet.addTaint("rabbit2", "cray.nnf.node.drain=true:NoSchedule");

  const warren = await warrens.start([], { dataDir: first.dataDir });
  expect(await warren.api.audit()).toMatchObject([
    { source: "warren", rabbit: "rabbit1", foundLater: false },
    { source: "outside", rabbit: "rabbit2", action: "drain", foundLater: true },
  ]);
  await visit(page, warren, "/audit");
  await page.getByRole("listitem").filter({ hasText: "Found later." }).getByRole("button").click();
  await expect(page.getByText("while Warren was not watching")).toBeVisible();
  await expectAccessible(page);
});

test("names the person behind an outside change from the API server's audit log", async ({
  fleet,
  cluster,
  warrens,
}) => {
  test.skip(!cluster.real, "needs an audit log and kubectl");
  await fleet.addRabbits(2);
  const rules = [{ apiGroups: ["*"], resources: ["nodes", "storages"], verbs: ["get", "patch"] }];
  await Promise.all([cluster.grant("alice", rules), cluster.grant("bob", rules)]);
  const flags = ["--kube-audit-log", cluster.auditLog];
  const first = await warrens.start(flags);
  await cluster.kubectl(
    ["patch", "storage", "rabbit1", "--type=merge", "-p", '{"spec":{"state":"Disabled"}}'],
    "alice",
  );
  await cluster.kubectl(["taint", "node", "rabbit1", "cray.nnf.node.drain=true:NoSchedule"], "bob");
  await cluster.kubectl(["cordon", "rabbit1"], "alice");
  await cluster.kubectl(["uncordon", "rabbit1"], "bob");
  const named = ["disable rabbit1 alice", "drain rabbit1 bob", "cordon rabbit1 alice", "uncordon rabbit1 bob"];
  await expect.poll(() => story(first.api)).toEqual(named.map((line) => `outside ${line}`));

  await first.stop();
  await cluster.kubectl(["cordon", "rabbit2"], "bob");
  const { api } = await warrens.start(flags, { dataDir: first.dataDir });
  await expect.poll(() => story(api, "rabbit=rabbit2")).toEqual(["outside cordon rabbit2 bob"]);
});

test("the row, the rabbit's page and the record tell one story", async ({ page, fleet, cluster, warrens }) => {
  test.skip(!cluster.real, "needs an audit log and kubectl");
  await fleet.addRabbits(2);
  const rules = [{ apiGroups: ["*"], resources: ["nodes", "storages"], verbs: ["get", "patch"] }];
  await Promise.all([cluster.grant("alice", rules), cluster.grant("bob", rules)]);
  const annotations = { disable_reason: "last month", disable_date: "2026-01-05T10:32:32" };
  await fleet.patchStorage("rabbit1", { metadata: { annotations }, spec: { state: "Disabled" } }, "OpenAPI-Generator");
  const warren = await warrens.start(["--kube-audit-log", cluster.auditLog]);
  const { api } = warren;
  const began = Date.now() - 1000;
  for (const state of ["Enabled", "Disabled"]) {
    const patch = JSON.stringify({ spec: { state } });
    await cluster.kubectl(["patch", "storage", "rabbit1", "--type=merge", "-p", patch], "alice");
  }
  await expect.poll(() => api.get("/rabbits/rabbit1")).toMatchObject({ disabled: true, reason: null, by: "alice" });

  await cluster.kubectl(["annotate", "--overwrite", "storage", "rabbit1", "disable_reason=fan"], "alice");
  await cluster.kubectl(["taint", "node", "rabbit1", "cray.nnf.node.drain=true:NoSchedule"], "bob");
  await fleet.powerOff("rabbit1");
  await fleet.addTaint("rabbit1", "node.kubernetes.io/unreachable:PreferNoSchedule", "kube-controller-manager");
  await carryOut(api, "cordon", "rabbit2", { reason: "burn-in" });
  await expect
    .poll(() => api.audit("rabbit=rabbit1"))
    .toMatchObject([
      { action: "enable", actor: "alice" },
      { action: "disable", actor: "alice", reason: "fan", reasonAdded: { actor: "alice" } },
      { action: "drain", actor: "bob" },
      { action: "went-offline" },
    ]);
  const { notes } = await api.get("/rabbits/rabbit1");
  expect(notes.map(({ since }) => Date.parse(since) >= began)).toEqual([true, true, true]);

  await visit(page, warren, "/");
  const row = (name: string) => page.getByRole("row").filter({ hasText: name });
  await expect(row("rabbit1")).toContainText(/Drained.*Disabled.*fan.*by alice, \d+s ago; drained by bob/);
  await expect(row("rabbit2")).toContainText(/burn-in.*by operator, \d+s ago/);
  await visit(page, warren, "/rabbits/rabbit1");
  await expect(page.getByRole("main")).toContainText(
    /Drained: no reason given by bob.*Disabled: fan by alice.*Offline:\s+\d+s ago/,
  );
});

test("filters and pages the record, and exports what the filter shows", async ({ page, fleet, warrens }) => {
  await fleet.addRabbits(30, { daemonSets: true });
  const warren = await warrens.start();
  const { api } = warren;
  await carryOut(api, "disable", "rabbit[1-30]", { reason: '=HYPERLINK("x"), 100%' });
  await carryOut(api, "cordon", "rabbit[1-29]", { reason: "firmware" });
  await api.confirm(await api.plan("cordon", "rabbit30"), { reason: undefined });
  await visit(page, warren, "/audit");
  const entries = page.getByRole("main").getByRole("listitem");
  const ALL = [
    /Cordon rabbit30 Refused/,
    /Cordon rabbit\[1-29\] 29 done operator firmware/,
    /Disable rabbit\[1-30\] 30 done/,
  ];
  await expect(entries).toHaveText(ALL);
  await entries.getByRole("button", { name: "Disable" }).click();
  await expect(entries.getByRole("listitem")).toHaveCount(30);
  await expectAccessible(page);

  await visit(page, warren, "/audit?action=DISABLE");
  await expect(entries).toHaveText(ALL.slice(2));
  await expect(page.getByLabel("Action")).toHaveValue("disable");
  await visit(page, warren, "/audit?action=reason");
  await expect(page.getByLabel("Action")).toHaveValue("reason");

  const { next } = await api.get("/audit/lines?limit=2");
  await visit(page, warren, `/audit?cursor=${next}`);
  await expect(entries).toHaveText(ALL.slice(2));

  await page.getByLabel("Outcome").selectOption("refused");
  await expect(entries).toHaveText([/Cordon rabbit30 Refused operator.*Give a reason/]);
  for (const [label, text, lines] of [
    ["Person", "nobody", []],
    ["Rabbits", fleet.computes("rabbit30")[0], [/Cordon rabbit30 /, /Disable rabbit30 /]],
    ["Text", fleet.computes("rabbit3")[0], [/Cordon rabbit3 /, /Disable rabbit3 /]],
    ["From", "2099-01-01T00:00", []],
    ["Text", "FIRM", [/29 done/]],
    ["Rabbits", "Rabbit[1-2]", [/Cordon rabbit\[1-2\] 2 done/, /Disable rabbit\[1-2\] 2 done/]],
  ] as const) {
    await page.getByRole("link", { name: "Clear" }).click();
    await expect(entries).toHaveText(ALL);
    await page.getByLabel(label, { exact: true }).fill(text);
    await page.getByRole("button", { name: "Filter" }).click();
    await expect(entries).toHaveText([...lines]);
    if (lines.length === 0) await expect(page.getByText("No entry matches this filter.")).toBeVisible();
  }
  await expect(page.locator("datalist option")).toHaveText(["operator"]);
  await page.getByLabel("Action").selectOption("disable");
  await expect(entries).toHaveCount(1);
  await entries.getByRole("button", { name: "Disable" }).click();
  await expect(entries.getByRole("listitem")).toHaveCount(2);

  const disables = (await api.get("/audit?rabbit=rabbit[1-2]&action=disable")).entries.reverse();
  for (const [at, label] of ["From", "To"].entries()) {
    const minute = await page.evaluate(
      (time) => new Date(time).toLocaleString("sv-SE").slice(0, 16).replace(" ", "T"),
      disables[at].happenedAt,
    );
    await page.getByLabel(label, { exact: true }).fill(minute);
  }
  await page.getByLabel("Person").fill("oper");
  const downloads: unknown[] = [];
  page.on("download", (file) => downloads.push(file));
  await page.getByLabel("Rabbits").fill("rabbit[1-");
  await page.getByRole("link", { name: "CSV" }).click();
  await expect(page.getByRole("main").getByRole("alert")).toHaveText([/never closed/]);
  // The export must use this filter, although Filter has not been pressed.
  await page.getByLabel("Rabbits").fill("rabbit[1-2]");

  async function download(name: string) {
    const [file] = await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name }).click()]);
    return fs
      .readFileSync(await file.path(), "utf8")
      .trim()
      .split("\n");
  }
  expect(await download("CSV")).toEqual([
    expect.stringMatching(/^time,actor,source,action,rabbit,outcome,reason,/),
    ...disables
      .toReversed()
      .map(({ rabbit }) => expect.stringContaining(`,disable,${rabbit},done,"'=HYPERLINK(""x""), 100%",`)),
  ]);
  expect((await download("JSON Lines")).map((line) => JSON.parse(line))).toEqual(disables.toReversed());
  await expect(entries.first()).toContainText("2 done");
  expect(downloads).toHaveLength(2);
});

test("a rabbit whose Storage is deleted stays in the fleet as missing, and the record says so", async ({
  fleet,
  warrens,
}) => {
  await fleet.addRabbits(2);
  const { api } = await warrens.start();
  await fleet.client.delete("storages", { namespace: "default", name: "rabbit2" });
  await shows(api, "rabbit2", { states: ["missing"], attention: [{ code: "storage-missing", urgent: true }] });
  expect((await api.get("/clusters")).clusters[0].health).toMatch(/^1 of 2 /);
  expect(await (await api.fetch("/metrics")).text()).toContain("\nwarren_fleet_size 2\n");
  expect(await api.audit()).toMatchObject([{ action: "storage-deleted", rabbit: "rabbit2" }]);
});

test("a reason that is changed under a waiting drain lasts, under its author's name, until the rabbit is back", async ({
  fleet,
  warrens,
}) => {
  await fleet.addRabbits(1);
  const job = await fleet.addJob({ id: 1, rabbits: ["rabbit1"] });
  const { api } = await warrens.start();
  const id = await api.start("drain", "rabbit1", { reason: "fan" });
  await reaches(api, id, "waiting");
  await fleet.patchStorage(
    "rabbit1",
    { metadata: { annotations: { disable_reason: "fan, ticket 4711" } } },
    "kubectl-annotate",
  );
  await shows(api, "rabbit1", { by: "operator", reasonBy: "kubectl-annotate" });
  await fleet.finishJob(job);
  await reaches(api, id, "done");
  const account = { by: "operator", reason: "fan, ticket 4711", reasonBy: "kubectl-annotate" };
  await shows(api, "rabbit1", { ...account, drained: true });

  await carryOut(api, "enable", "rabbit1");
  await fleet.powerOff("rabbit1");
  await reaches(api, await api.start("restore", "rabbit1"), "waiting");
  await shows(api, "rabbit1", { ...account, drained: false, disabled: true });
  expect((await fleet.storage("rabbit1")).metadata.annotations?.disable_reason).toBe(account.reason);
});
