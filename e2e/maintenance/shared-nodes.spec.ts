import { openAction } from "../support/dialog";
import { carryOut, expect, OWN_TAINT, reaches, shows, STOPPED, test, visit } from "../support/fixtures";
import { codesOf } from "../support/script";

const ON_RABBITS = { key: "cray.nnf.node", operator: "Exists" };
const SLURM = "slinky.slurm.net/managed-node=slurm-bridge-scheduler:NoExecute";

test("--node-taint=false adds no taint, cancels waiting drains, and still removes one", async ({
  page,
  fleet,
  cluster,
  warrens,
}) => {
  await fleet.addRabbits(2);
  await cluster.startControllers(["storage"]);
  const job = await fleet.addJob({ id: 1, rabbits: ["rabbit1"] });
  const before = await warrens.start();
  await carryOut(before.api, "drain", "rabbit2");
  const waiting = await before.api.start("drain", "rabbit1");
  await reaches(before.api, waiting, "waiting");
  await before.stop();
  await fleet.finishJob(job);

  const warren = await warrens.start(["--node-taint=false"], { dataDir: before.dataDir });
  await reaches(warren.api, waiting, "cancelled");
  await visit(page, warren, "/rabbits/rabbit1");
  await expect(page.getByText("Safe to power off. Restore it")).toBeVisible();
  await expect(page.getByRole("button", { name: "Drain" })).toBeHidden();
  for (const action of ["drain", "drain-csi"]) {
    const plan = await warren.api.plan(action, "rabbit1", { force: true });
    expect(codesOf(plan.rabbits[0], "blocker")).toContain("taints-off");
    expect((await warren.api.confirm(plan)).status).toBe(409);
  }
  await carryOut(warren.api, "undrain", "rabbit2");
  await carryOut(warren.api, "cordon", "rabbit2");
  expect([await fleet.taints("rabbit1"), await fleet.taints("rabbit2")]).toEqual([[OWN_TAINT], [OWN_TAINT]]);
});

test("--drain-scope namespaces evicts NNF's pods, retries a budget, and leaves housekeeping", async ({
  page,
  fleet,
  cluster,
  warrens,
}) => {
  await fleet.addRabbits(1, { daemonSets: true });
  await fleet.addDaemonSet({
    namespace: "tools",
    name: "log-shipper",
    labels: { app: "log-shipper" },
    tolerations: [ON_RABBITS],
  });
  await cluster.startRealControllers();
  const running = async () =>
    (await fleet.pods("rabbit1")).filter(({ status }) => status?.phase === "Running").map(({ metadata }) => metadata);
  await expect.poll(running, { timeout: 30_000 }).toHaveLength(4);
  const housekeeping = (await running()).filter(({ namespace }) => !namespace?.startsWith("nnf-"));
  const budget = { namespace: "nnf-dm-system", name: "keep-workers" };
  await cluster.client.create("poddisruptionbudgets", { metadata: budget, spec: { minAvailable: 1, selector: {} } });
  const warren = await warrens.start(["--drain-scope", "namespaces"]);
  await visit(page, warren, "/rabbits/rabbit1");

  const dialog = await openAction(page, "Drain");
  await expect(dialog.root).toContainText(
    "The drain leaves 2 pods running, which will show as Terminating after a power-off.",
  );
  await dialog.confirm({ reason: "swap", typed: "rabbit1" });
  await expect(dialog.root).toContainText(/Waits for a disruption budget.*keep-workers/);
  await expect.poll(running).toHaveLength(3);

  await cluster.client.delete("poddisruptionbudgets", budget);
  await expect(page.getByText("Safe to power off. Restore it")).toBeVisible();
  expect(await fleet.taints("rabbit1")).toEqual(STOPPED);
  expect(await running()).toEqual(housekeeping);
  expect(codesOf((await warren.api.plan("drain-csi", "rabbit1")).rabbits[0])).toEqual(["drain-scope"]);

  await carryOut(warren.api, "restore", "rabbit1");
  await expect.poll(running).toHaveLength(4);
});

test("knows Slurm Bridge's taint, flags what it does to NNF, and never removes it", async ({
  page,
  fleet,
  warrens,
}) => {
  await fleet.addRabbits(1);
  await fleet.addTaint("rabbit1", SLURM);
  await fleet.addPod("rabbit1", { namespace: "tools", name: "bridged", schedulerName: "slurm-bridge-scheduler" });
  await fleet.addPod("rabbit1", { namespace: "tools", name: "stray" });
  const warren = await warrens.start();
  await visit(page, warren, "/rabbits/rabbit1");
  await expect(page.getByRole("region", { name: "Taints" })).toContainText(
    "Slurm Bridge, scheduler slurm-bridge-scheduler",
  );
  await expect(page.getByRole("main")).toContainText(/A taint keeps NNF's pods off.*It has the taint slinky/);
  await expect(page.getByRole("listitem").filter({ hasText: "stray" })).toContainText("Slurm does not count it");
  await page.getByRole("button", { name: /more pods?, running/ }).click();
  await expect(page.getByRole("listitem").filter({ hasText: "bridged" })).not.toContainText("Slurm");

  await carryOut(warren.api, "drain", "rabbit1");
  await shows(warren.api, "rabbit1", { drained: true });
  await warren.api.start("restore", "rabbit1");
  await expect.poll(() => fleet.taints("rabbit1")).toEqual([OWN_TAINT, SLURM]);
});

test("the taint check lists workloads by owner with their toleration, and writes nothing", async ({
  page,
  fleet,
  cluster,
  warrens,
}) => {
  await fleet.addRabbits(3);
  const owner = { kind: "Job", name: "scrub" };
  for (const rabbit of ["rabbit1", "rabbit2", "rabbit3"])
    await fleet.addPod(rabbit, { namespace: "tools", name: `scrub-${rabbit}`, owner });
  await fleet.addPod("rabbit1", { namespace: "tools", name: "tolerant", tolerations: [{ operator: "Exists" }] });
  await fleet.addPod("rabbit2", {
    namespace: "tools",
    name: "web-5d9c7b6f4-x2k9q",
    labels: { "pod-template-hash": "5d9c7b6f4" },
    owner: { kind: "ReplicaSet", name: "web-5d9c7b6f4" },
  });
  const { metadata } = await fleet.addDaemonSet({ namespace: "tools", name: "not-on-rabbits" });
  const nodeSelectorTerms = [{ matchExpressions: [{ key: "cray.nnf.node", operator: "DoesNotExist" }] }];
  const affinity = { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } };
  await cluster.client.patch("daemonsets", metadata, { spec: { template: { spec: { affinity } } } });
  const before = await fleet.node("rabbit1");
  const warren = await warrens.start();
  await visit(page, warren, "/taint-check");
  await page.getByLabel("Taint", { exact: true }).fill("no effect");
  await page.getByRole("button", { name: "Check" }).click();
  await expect(page.getByRole("main").getByRole("alert")).toContainText("key[=value]:Effect");

  await page.getByLabel("Taint", { exact: true }).fill(SLURM);
  await page.getByLabel("Rabbits").fill("rabbit[1-2]");
  await page.getByRole("button", { name: "Check" }).click();
  await expect(page.locator("tbody tr")).toHaveText([
    /DaemonSet lustre-csi-system\/lustre-csi-node/,
    /DaemonSet nnf-dm-system\/nnf-dm-worker/,
    /DaemonSet nnf-system\/nnf-node-manager/,
    /Job tools\/scrubIts template cannot be changed.*Evicts 2 podsrabbit\[1-2\]$/,
    /Deployment tools\/webEvicts 1 pod/,
  ]);
  await expect(page.getByRole("region", { name: /toleration/ })).toContainText(
    '- key: "slinky.slurm.net/managed-node"',
  );
  expect(await fleet.node("rabbit1")).toEqual(before);
  expect(await warren.api.audit()).toEqual([]);
});

test("a second Check asks again, and a taint that is set already gets no all-clear", async ({
  page,
  fleet,
  warrens,
}) => {
  await fleet.addRabbits(1);
  await fleet.addDaemonSet({ namespace: "tools", name: "log-shipper", tolerations: [ON_RABBITS] });
  await fleet.addTaint("rabbit1", SLURM);
  await visit(page, await warrens.start(), "/taint-check");
  await page.route("**/api/v1/taint-check?*", (route) =>
    route.fulfill({ status: 503, json: { error: { message: "Not now." } } }),
  );
  await page.getByRole("link", { name: SLURM }).click();
  await expect(page.getByRole("main").getByRole("alert")).toHaveText("Not now.");

  await page.unrouteAll();
  await Promise.all([page.waitForRequest(/api.*taint-check/), page.getByRole("button", { name: "Check" }).click()]);
  await expect(page.getByRole("row", { name: /log-shipper/ })).toContainText("Keeps new pods off");
  await expect(page.getByText("is on rabbit1 already")).toBeVisible();
});
