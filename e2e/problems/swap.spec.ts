import { actionDialog, openAction } from "../support/dialog";
import { carryOut, DRAINED, expect, OWN_TAINT, reaches, shows, test, visit } from "../support/fixtures";
import { codesOf } from "../support/script";

test("restore disables a rabbit that was only drained, and fails on a taint that keeps NNF off", async ({
  fleet,
  cluster,
  warrens,
}) => {
  await fleet.addRabbits(2);
  const stopControllers = await cluster.startControllers(["kubelet", "eviction"]);
  const { api } = await warrens.start();
  await carryOut(api, "drain", "rabbit[1-2]");
  await fleet.addTaint("rabbit2", "example.com/firmware=new:NoSchedule");
  for (const name of ["rabbit1", "rabbit2"]) await shows(api, name, { states: ["drained"] });

  const id = await api.start("restore", "rabbit[1-2]");
  await expect
    .poll(async () => (await api.operation(id)).rabbits)
    .toMatchObject([
      { state: "waiting", message: "Waits for nnf-node-manager and nnf-dm-worker." },
      { state: "failed", message: expect.stringContaining("The taint example.com/firmware=new:NoSchedule") },
    ]);
  const states = async () => [
    (await fleet.storage("rabbit1")).spec?.state,
    (await fleet.storage("rabbit2")).spec?.state,
  ];
  expect(await states()).toEqual(["Disabled", "Disabled"]);

  await stopControllers();
  await cluster.startControllers(["kubelet", "daemonsets"]);
  await reaches(api, id, "failed");
  expect(await states()).toEqual(["Enabled", "Disabled"]);
});

test("undrains a rabbit that is off, and flags a Node that lost its drain", async ({ page, fleet, warrens }) => {
  await fleet.addRabbits(2);
  const warren = await warrens.start();
  await carryOut(warren.api, "drain", "rabbit[1-2]");
  await fleet.powerOff("rabbit1");
  await carryOut(warren.api, "undrain", "rabbit1");
  expect(await fleet.taints("rabbit1")).toEqual([OWN_TAINT]);

  await fleet.deleteNode("rabbit2");
  await fleet.registerNode("rabbit2");
  await visit(page, warren, "/rabbits/rabbit2");
  await expect(page.getByText("Its Node registered again and lost its drain").first()).toBeVisible();
  await page.getByRole("link", { name: "History" }).click();
  await expect(page.getByRole("main")).toContainText(/Node registered.*It lost cray.nnf.node.drain.*Node deleted/);
});

test("drains the CSI driver only after the other NNF pods are gone", async ({ page, fleet, cluster, warrens }) => {
  await fleet.addRabbits(1);
  const warren = await warrens.start();
  await carryOut(warren.api, "drain", "rabbit1");
  await visit(page, warren, "/rabbits/rabbit1");
  await page.getByRole("button", { name: "More actions" }).click();
  await expect(page.getByRole("menuitem", { name: "Undrain" })).toBeVisible();
  await expect(page.getByRole("menuitem", { name: "Drain CSI" })).toBeHidden();
  await page.keyboard.press("Escape");
  expect((await warren.api.plan("drain-csi", "rabbit1")).rabbits[0].findings).toMatchObject([
    { message: expect.stringContaining("need the CSI driver to unmount their volumes. Wait for nnf-dm-worker") },
  ]);
  expect((await warren.api.confirm(await warren.api.plan("drain-csi", "rabbit1"))).status).toBe(409);
  expect(await fleet.taints("rabbit1")).toEqual(DRAINED);

  await cluster.startControllers(["kubelet", "eviction"]);
  await shows(warren.api, "rabbit1", { states: ["drained"] });
  await (await openAction(page, "Drain CSI")).confirm({ reason: "driver upgrade", typed: "rabbit1" });
  await expect.poll(() => fleet.pods("rabbit1")).toEqual([]);
  expect(await fleet.taints("rabbit1")).toEqual([
    "cray.nnf.node.drain.csi=true:NoExecute",
    "cray.nnf.node.drain.csi=true:NoSchedule",
    ...DRAINED,
  ]);
});

test("cordons and uncordons, saying that Flux ignores it", async ({ page, fleet, warrens }) => {
  await fleet.addRabbits(1);
  await visit(page, await warrens.start(), "/rabbits/rabbit1");
  for (const [action, cordoned] of [
    ["Cordon", true],
    ["Uncordon", undefined],
  ] as const) {
    const dialog = await openAction(page, action);
    await expect(dialog.root).toContainText("Flux and NNF ignore a cordon.");
    await dialog.confirm({ reason: "a test" });
    await expect(dialog.root).toBeHidden();
    expect((await fleet.node("rabbit1")).spec?.unschedulable).toBe(cordoned);
  }
});

test("clears only overdue pods on nodes that are down or gone, and no finalizer", async ({
  page,
  fleet,
  cluster,
  warrens,
}) => {
  await fleet.addRabbits(3, { daemonSets: true });
  const pods = [
    { rabbit: "rabbit1", name: "overdue", grace: 1 },
    { rabbit: "rabbit1", name: "in-grace", grace: 3600 },
    { rabbit: "rabbit1", name: "finalized", grace: 1, finalizers: ["example.com/hold"] },
    { rabbit: "rabbit2", name: "on-live-node", grace: 1 },
    { rabbit: "rabbit3", name: "node-gone", grace: 1 },
    { rabbit: "retired9", name: "all-gone", grace: 1 },
  ];
  for (const { rabbit, name, grace, finalizers } of pods) {
    await fleet.addPod(rabbit, { namespace: "tools", name, finalizers });
    await fleet.terminatePod("tools", name, grace);
  }
  await fleet.addPod("rabbit1", { namespace: "tools", name: "running" });
  await fleet.powerOff("rabbit1");
  await fleet.deleteNode("rabbit3");
  const warren = await warrens.start();
  await visit(page, warren, "/pods");
  await expect(page.getByText(/\d+s overdue/)).toHaveCount(5);
  await expect(page.getByRole("listitem").filter({ hasText: "all-gone" }).first()).toContainText("Its Node is gone");

  const [live] = (await warren.api.plan("clear-pods", "rabbit2")).rabbits;
  expect([live.verdict, codesOf(live)]).toEqual(["blocked", ["node-alive"]]);
  await page.getByRole("button", { name: "Clear pods on 3 nodes" }).click();
  const dialog = actionDialog(page);
  await dialog.confirm({ typed: "clear pods on 3 rabbits" });
  await expect(dialog.root.getByRole("listitem")).toHaveText(["Donerabbit[1,3],retired9"]);
  const { items } = await cluster.client.list("pods", { fieldSelector: "metadata.namespace=tools" });
  expect(items.map(({ metadata }) => [metadata.name, metadata.finalizers])).toEqual([
    ["finalized", ["example.com/hold"]],
    ["in-grace", undefined],
    ["on-live-node", undefined],
    ["running", undefined],
  ]);
});

test("does not clear a pod that took the name of the one in the preview", async ({ fleet, warrens }) => {
  await fleet.addRabbits(1, { daemonSets: true });
  await fleet.powerOff("rabbit1");
  const { api } = await warrens.start();
  async function linger() {
    const { metadata } = await fleet.addPod("rabbit1", { namespace: "tools", name: "twin" });
    await fleet.terminatePod("tools", "twin", 1);
    await expect
      .poll(async () => (await api.plan("clear-pods", "rabbit1")).rabbits[0].stages)
      .toMatchObject([{ pod: { uid: metadata.uid } }]);
  }
  await linger();
  const plan = await api.plan("clear-pods", "rabbit1");
  await fleet.terminatePod("tools", "twin", 0);
  await linger();
  expect(await api.confirm(plan)).toMatchObject({ status: 409, body: { error: { code: "plan-changed" } } });
  expect(await fleet.pods("rabbit1")).toHaveLength(1);
});
