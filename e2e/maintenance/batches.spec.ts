import { expectAccessible } from "../support/accessibility";
import { actionDialog, openAction } from "../support/dialog";
import { carryOut, DRAINED, expect, OWN_TAINT, reaches, test, visit } from "../support/fixtures";

test("selects in the table, on the map and by hostlist, and copies the selection out", async ({
  page,
  context,
  fleet,
  warrens,
}) => {
  await fleet.addRabbits(12);
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await visit(page, await warrens.start());
  const selection = page.getByRole("region", { name: "Selection" });
  const clipboard = () => page.evaluate(() => navigator.clipboard.readText());

  await page.getByLabel("Select rabbit2").click();
  await page.getByLabel("Select rabbit5").click({ modifiers: ["Shift"] });
  await page.getByRole("button", { name: "rabbit7: In service" }).click();
  await page.getByRole("button", { name: "Select all of x1001" }).click();
  await selection.getByRole("button", { name: "Copy" }).click();
  await expect.poll(clipboard).toBe("rabbit[2-5,7,9-12]");

  await page.getByRole("searchbox").fill("rabbit1");
  await expect(selection).toContainText("9 selected (9 hidden by the filter)");
  await page.getByRole("button", { name: "Show all that contain this text" }).click();
  await expect(selection).toContainText("9 selected (6 hidden by the filter)");
  await selection.getByRole("button", { name: "Clear" }).click();
  await page.getByLabel("Select all 4 shown").check();
  await expect(selection).toContainText("4 selected rabbit[1,10-12]");
  await page.getByRole("button", { name: "Copy hostlist" }).click();
  await expect.poll(clipboard).toBe("rabbit[1,10-12]");

  await page.getByRole("button", { name: "Select by hostlist" }).click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Hostlist").fill("rabbit[1-99999999]");
  await expect(dialog).toContainText("more than 20,000 names");
  await dialog.getByLabel("Hostlist").fill(" RABBIT[1-2]\r\n\r\nrabbit2 rabbit99\nnode1050");
  await expect(dialog).toContainText("No rabbit is called rabbit99.");
  await expectAccessible(page);
  await dialog.getByRole("button", { name: "Use rabbit4 instead" }).click();
  await dialog.getByRole("button", { name: "Select 3 rabbits, without the other 1" }).click();
  await expect(selection).toContainText("rabbit[1-2,4]");
});

test("previews a batch once, goes on past a failure, and retries what failed", async ({ page, fleet, warrens }) => {
  await fleet.addRabbits(4);
  await fleet.addPersistent({ name: "shared", rabbits: ["rabbit1", "rabbit2"] });
  await fleet.deleteNode("rabbit4");
  await visit(page, await warrens.start());
  await page.getByLabel("Select all 4 shown").check();

  const dialog = await openAction(page, "Drain");
  await expect(dialog.root).toContainText("rabbit[1-2]: It holds the persistent file system shared.");
  await expect(dialog.root).toContainText("rabbit4: It has no Node");
  await dialog.confirm({ reason: "cabinet", typed: "drain 3 rabbits" });
  await expect(dialog.root.getByRole("listitem")).toHaveText([/Failedrabbit4 It has no Node/, /Donerabbit\[1-3\]/]);
  for (const name of ["rabbit1", "rabbit2", "rabbit3"]) expect(await fleet.taints(name)).toEqual(DRAINED);

  await fleet.registerNode("rabbit4");
  await expect(page.getByRole("button", { name: "rabbit4: In service", includeHidden: true })).toBeAttached();
  await dialog.root.getByRole("button", { name: "Retry 1 failed" }).click();
  await expect(dialog.reason).toHaveValue("cabinet");
  await actionDialog(page).confirm({ typed: "rabbit4" });
  await expect.poll(() => fleet.taints("rabbit4")).toEqual(DRAINED);
});

test("lists unknown names in a script's batch, and offers a compute's rabbit", async ({ fleet, warrens }) => {
  await fleet.addRabbits(2);
  const { api } = await warrens.start();
  expect((await api.plan("drain", "rabbit1,nosuch,node1017")).rabbits).toMatchObject([
    { name: "rabbit1", verdict: "go" },
    { name: "nosuch", verdict: "blocked" },
    { name: "node1017", verdict: "blocked", suggestion: "rabbit2" },
  ]);
  const { rabbits } = await reaches(api, await api.start("drain", "rabbit1,nosuch,node1017"), "failed");
  expect(rabbits).toMatchObject([{ state: "done" }, { state: "failed" }, { state: "failed" }]);
  expect([await fleet.taints("rabbit1"), await fleet.taints("rabbit2")]).toEqual([DRAINED, [OWN_TAINT]]);
});

test("a batch's drain stops for any pod that lands after the preview, unless it is NNF's own", async ({
  fleet,
  warrens,
}) => {
  await fleet.addRabbits(5);
  const { api } = await warrens.start();
  const onRabbits = { "cray.nnf.node": "true" };
  let plan = await api.plan("drain", "rabbit[1-5]");
  for (const pod of [
    { namespace: "tools", name: "plain" },
    { namespace: "tools", name: "labelled-like-nnf", labels: onRabbits },
    { namespace: "nnf-system", name: "beside-nnf" },
    { namespace: "lustre-csi-system", name: "intolerant", labels: { "app.kubernetes.io/name": "lustre-csi-node" } },
  ]) {
    await fleet.addPod("rabbit5", pod);
    const { body } = await api.confirm(plan);
    expect(body.error?.code, pod.name).toBe("plan-changed");
    plan = body.plan;
    expect(plan.rabbits[4].evicts).toContain(`${pod.namespace}/${pod.name}`);
  }
  expect(await fleet.taints("rabbit5")).toEqual([OWN_TAINT]);

  await fleet.addPod("rabbit5", { namespace: "nnf-system", name: "second-manager", labels: onRabbits });
  await reaches(api, (await api.confirm(plan)).body.id, "done");
  expect(await fleet.taints("rabbit5")).toEqual(DRAINED);
});

test("cancels part of a batch, and offers a retry with its override only while it can do something", async ({
  page,
  fleet,
  warrens,
}) => {
  await fleet.addRabbits(7);
  const job = await fleet.addJob({ id: 1, rabbits: ["rabbit1", "rabbit2", "rabbit3"] });
  for (const name of ["rabbit5", "rabbit6", "rabbit7"]) await fleet.deleteNode(name);
  const warren = await warrens.start(["--max-simultaneous-cordon", "7"]);
  const waiting = await warren.api.start("drain", "rabbit[1-3]");
  await reaches(warren.api, await warren.api.start("cordon", "rabbit[4-7]", { override: true }), "failed");
  await expect.poll(() => fleet.disabled()).toHaveLength(3);
  await visit(page, warren, "/operations");

  const drain = page.getByRole("article", { name: "Drain 3 rabbits" });
  await drain.getByRole("button", { name: "Cancel the rest" }).click();
  await drain.getByLabel("Rabbits to cancel").fill("RABBIT[2-4]");
  await expect(drain).toContainText("nothing left to cancel on rabbit4");
  await drain.getByRole("checkbox", { name: "rabbit3" }).uncheck();
  await expectAccessible(page);
  await drain.getByRole("button", { name: "Cancel it for 1 rabbit" }).click();
  await expect(drain).toContainText("rabbit2 operator cancelled it.");
  await fleet.finishJob(job);
  await reaches(warren.api, waiting, "cancelled");
  const taints = await Promise.all(["rabbit1", "rabbit2", "rabbit3"].map((name) => fleet.taints(name)));
  expect(taints).toEqual([DRAINED, [OWN_TAINT], DRAINED]);

  const cordon = page.getByRole("article", { name: "Cordon 4 rabbits" });
  await expect(cordon).toContainText("It has no Node");
  await expect(cordon.getByRole("button", { name: /^Retry/ })).toBeHidden();
  for (const name of ["rabbit5", "rabbit6", "rabbit7"]) await fleet.registerNode(name);
  await expect(cordon.getByRole("button", { name: "Retry 3 failed" })).toBeVisible();
  await fleet.patchNode("rabbit5", { spec: { unschedulable: true } });
  await carryOut(warren.api, "disable", "rabbit6", { override: true });
  await cordon.getByRole("button", { name: "Retry 2 failed" }).click();
  await expect(page.getByRole("dialog", { name: "Cordon rabbit[6-7]" }).getByLabel(/^Emergency/)).toBeChecked();
  await actionDialog(page).confirm({ typed: "cordon 2 rabbits" });
  await expect.poll(async () => (await fleet.node("rabbit7")).spec?.unschedulable).toBe(true);
  await expect(page.getByRole("button", { name: /^Retry/ })).toHaveCount(0);
});

test("says what a request with nothing to write is for, and what a cancelled restore leaves", async ({
  page,
  fleet,
  warrens,
}) => {
  await fleet.addRabbits(3);
  await fleet.addTaint("rabbit3", "cray.nnf.node.drain=true:NoExecute");
  await fleet.powerOff("rabbit3");
  const warren = await warrens.start(["--max-simultaneous-cordon", "0"]);
  const waiting = await warren.api.start("disable", "rabbit[1-2]");
  await warren.api.start("restore", "rabbit3");
  await expect.poll(() => fleet.disabled()).toEqual(["rabbit3"]);
  await visit(page, warren);
  for (const name of ["rabbit1", "rabbit2"]) await page.getByLabel(`Select ${name}`).check();
  const dialog = await openAction(page, "Restore");
  await expect(dialog.submit).toHaveText("Cancel the unfinished request");
  await dialog.confirm();
  await reaches(warren.api, waiting, "cancelled");
  await dialog.close();
  await expect(page.getByRole("region", { name: "Selection" }).getByRole("button", { name: "Restore" })).toBeHidden();

  await page.getByRole("link", { name: /^Operations/ }).click();
  const restore = page.getByRole("article", { name: "Restore rabbit3" });
  await restore.getByRole("button", { name: "Cancel the rest" }).click();
  await expect(restore).toContainText("It stays out of service until someone asks for the restore again.");
});
