// "Safe to power off" is true when it is said, and a drain that is interrupted leaves nothing unsaid.
import { expect, IN_TIME, test } from "../faults/fixtures";
import { hangUp } from "../faults/proxy";
import { actionDialog } from "../support/dialog";
import { carryOut, DRAINED, OWN_TAINT, reaches, shows, STOPPED, visit } from "../support/fixtures";
import { startReceiver } from "../support/webhook";

test.beforeEach(({ fleet }) => fleet.addRabbits(1));

test("the settle time counts from the status, for the eviction and for the power-off", async ({
  fleet,
  cluster,
  warrens,
}) => {
  await cluster.startControllers(["kubelet", "eviction"]);
  const { api } = await warrens.start(["--settle", "1s"]);
  const { id } = (await api.confirm(await api.plan("drain", "rabbit1"))).body;
  await expect.poll(async () => (await api.operation(id)).rabbits[0].waitingOn).toBe("status");
  expect(await fleet.taints("rabbit1")).toEqual(STOPPED);

  await carryOut(api, "drain", "rabbit1", { force: true });
  await shows(api, "rabbit1", { states: ["drained"], powerOff: null });
  const beforeStatus = Date.now();
  await fleet.patchStorageStatus("rabbit1", { status: "Drained" });
  await shows(api, "rabbit1", { powerOff: "Safe to power off" });
  expect(Date.now()).toBeGreaterThanOrEqual(beforeStatus + 1000);
});

test("the row and the webhook take it back when the view is stale or a job lands", async ({
  fleet,
  cluster,
  apiProxy,
  warrens,
}) => {
  await cluster.startControllers(["storage", "kubelet", "eviction"]);
  const { posts, env, stop } = await startReceiver();
  const { api } = await warrens.start([], { ...apiProxy, env });
  const lastPost = () => expect.poll(() => posts.at(-1), IN_TIME);
  await carryOut(api, "drain", "rabbit1");
  await lastPost().toContain("rabbit1: Safe to power off.");

  const reconnect = apiProxy.when(/./, hangUp);
  apiProxy.cut(/./);
  await lastPost().toContain("rabbit1: No longer safe to power off. Warren has no live view");
  await shows(api, "rabbit1", { stale: true, powerOff: null });
  reconnect();
  await lastPost().toContain("rabbit1: Safe to power off.");

  await fleet.addJob({ id: 1, jobID: "fContainer", computes: fleet.computes("rabbit1") });
  await lastPost().toMatch(/No longer safe to power off.*\nrabbit1: Drained with 1 active job.*fContainer of user/);
  await shows(api, "rabbit1", { powerOff: null, attention: [{ code: "job-on-drained", urgent: true }] });
  stop();
});

test("the rabbit's page and the fleet page take it back when Warren stops answering", async ({
  page,
  browser,
  cluster,
  warrens,
}) => {
  await cluster.startControllers(["storage", "kubelet", "eviction"]);
  const warren = await warrens.start();
  await carryOut(warren.api, "drain", "rabbit1");
  await visit(page, warren, "/rabbits/rabbit1");
  await expect(page.getByRole("list", { name: "Hardware swap" })).toContainText("Safe to power off");
  // Not a second tab, which would share the first one's stream.
  const fleetPage = await browser.newPage();
  await visit(fleetPage, warren);
  const row = fleetPage.getByRole("row", { name: "rabbit1" });
  await expect(row).toContainText("Safe to power off");

  await warren.stop();
  await expect(page.getByRole("main")).toContainText("The view is stale.", IN_TIME);
  await expect(page.getByRole("main")).not.toContainText("Safe to power off");
  await expect(row).not.toContainText("Safe to power off", IN_TIME);
  await fleetPage.close();
});

test("a second drain lifts the first one's taint when a job lands", async ({ fleet, warrens }) => {
  const { api } = await warrens.start(["--settle", "1h"]);
  await reaches(api, await api.start("drain", "rabbit1"), "waiting");
  await shows(api, "rabbit1", { drained: true });
  const id = await api.start("drain", "rabbit1");
  await fleet.addJob({ id: 1, rabbits: ["rabbit1"] });
  await expect.poll(async () => (await api.operation(id)).rabbits[0].waitingOn).toBe("jobs");
  expect([await fleet.taints("rabbit1"), await fleet.disabled()]).toEqual([[OWN_TAINT], ["rabbit1"]]);
});

test("a drain that is cancelled in its settle time is called half drained, and can be finished", async ({
  page,
  fleet,
  warrens,
}) => {
  const first = await warrens.start(["--settle", "1h"]);
  const id = await first.api.start("drain", "rabbit1", { reason: "swap" });
  await reaches(first.api, id, "waiting");
  await first.api.post(`/operations/${id}/cancel`);
  await visit(page, await warrens.start(), "/rabbits/rabbit1");
  await expect(page.getByText("It is half drained.")).toBeVisible();
  await expect(page.getByRole("button", { name: "Undo the drain" })).toBeEnabled();
  await page.getByRole("button", { name: "Finish the drain" }).click();
  await expect(actionDialog(page).reason).toHaveValue("swap");
  await actionDialog(page).confirm({ typed: "rabbit1" });
  await expect.poll(() => fleet.taints("rabbit1")).toEqual(DRAINED);
});
