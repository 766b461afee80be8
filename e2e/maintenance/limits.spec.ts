import type { Fleet } from "../cluster/fleet";
import { expectAccessible } from "../support/accessibility";
import { openAction } from "../support/dialog";
import { carryOut, DRAINED, expect, OWN_TAINT, reaches, shows, test, visit } from "../support/fixtures";
import type { Script } from "../support/script";

const LEASES = "/apis/coordination.k8s.io/v1/namespaces/default/leases";
const HINTED = [OWN_TAINT, "warren.nnf/waiting=true:PreferNoSchedule"];

const verdicts = async (api: Script, action: string, targets: string) =>
  (await api.plan(action, targets)).rabbits.map(({ verdict }: { verdict: string }) => verdict);
const stepStates = async (api: Script, id: string): Promise<string[]> =>
  (await api.operation(id)).rabbits.map(({ state }: { state: string }) => state);
const disabledIn = (fleet: Fleet) => expect.poll(() => fleet.disabled(), { timeout: 30_000 });

test("takes a cabinet out under a limit, and lets the next go as one comes back", async ({
  page,
  fleet,
  cluster,
  warrens,
}) => {
  await fleet.addRabbits(12);
  await cluster.startControllers(["storage"]);
  const warren = await warrens.start([
    "--max-simultaneous-cordon-for-labels",
    "2,cabinet",
    "--max-simultaneous-cordon-for-taints",
    "1,nosuch",
  ]);
  await visit(page, warren);
  await page.getByRole("button", { name: "Select all of x1000" }).click();
  const dialog = await openAction(page, "Disable");
  await expect(dialog.root).toContainText(
    "rabbit[3-8]: It waits for a slot under the limit of 2 per cabinet (cabinet=x1000).",
  );
  await expect(dialog.root).toContainText("Now rabbit[1-2]In turn rabbit[3-8]");
  await dialog.confirm({ reason: "coolant", typed: "disable 8 rabbits" });
  await expect(dialog.root.getByRole("listitem")).toHaveText([
    /Waitingrabbit\[3-8\] Waits for a slot/,
    /Donerabbit\[1-2\]/,
  ]);
  await dialog.close();

  const limits = page.getByRole("region", { name: "Limits" });
  await expect(limits).toContainText("x1000: 2 of 2 out, full");
  await expect(limits).toContainText("No rabbit has nosuch, so this limits nothing.");
  await expectAccessible(page);
  await carryOut(warren.api, "disable", "rabbit9");
  await carryOut(warren.api, "enable", "rabbit1");
  await disabledIn(fleet).toEqual(["rabbit2", "rabbit3", "rabbit9"]);
});

test("counts every rabbit that is out, whoever took it out, and charges none twice", async ({ fleet, warrens }) => {
  await fleet.addRabbits(12);
  await fleet.patchStorage("rabbit1", { spec: { state: "Disabled" } });
  await fleet.addTaint("rabbit2", "cray.nnf.node.drain=true:NoSchedule");
  await fleet.patchNode("rabbit3", { spec: { unschedulable: true } });
  await fleet.powerOff("rabbit4");
  await fleet.patchStorageStatus("rabbit5", { status: "Failed" });
  const { api } = await warrens.start(["--max-simultaneous-cordon", "45%"]);
  expect((await api.get("/overview")).limits).toMatchObject([
    { groups: [{ out: 5, rabbits: "rabbit[1-5]", allowed: 5, total: 12 }] },
  ]);
  for (const action of ["disable", "drain", "cordon"]) expect(await verdicts(api, action, "rabbit6")).toEqual(["wait"]);
  await carryOut(api, "disable", "rabbit[2-5]");
  await carryOut(api, "drain", "rabbit1");
  expect(await fleet.disabled()).toHaveLength(5);
});

test("a limit of 0 lets nothing go, until an operator overrides it on the record", async ({ page, fleet, warrens }) => {
  await fleet.addRabbits(1);
  const warren = await warrens.start(["--max-simultaneous-cordon", "0"]);
  const waiting = await warren.api.start("disable", "rabbit1");
  await reaches(warren.api, waiting, "waiting");
  expect(await fleet.disabled()).toEqual([]);
  await warren.api.post(`/operations/${waiting}/cancel`);

  await visit(page, warren, "/rabbits/rabbit1");
  const dialog = await openAction(page, "Disable");
  await dialog.root.getByLabel(/^Emergency/).click();
  await expect(dialog.root).toContainText("recorded as an override");
  await dialog.confirm({ reason: "smoke" });
  await disabledIn(fleet).toEqual(["rabbit1"]);
  expect(await warren.api.audit("action=override-limit")).toMatchObject([
    { rabbit: "rabbit1", actor: "operator", reason: "smoke" },
  ]);
});

test("holds under simultaneous requests to two Warrens", async ({ fleet, warrens }) => {
  const names = await fleet.addRabbits(16);
  const flags = ["--max-simultaneous-cordon", "3"];
  const scripts = (await Promise.all([warrens.start(flags), warrens.start(flags)])).map(({ api }) => api);
  const requests = await Promise.all(
    names.map(async (name, at) => {
      const api = scripts[at % 2] as Script;
      return { api, plan: await api.plan("disable", name) };
    }),
  );
  const started = await Promise.all(
    requests.map(async ({ api, plan }) => ({ api, id: (await api.confirm(plan)).body.id })),
  );
  const tally = async () => (await Promise.all(started.map(({ api, id }) => stepStates(api, id)))).flat().sort().join();
  const expected = (done: number) => names.map((_, at) => (at < done ? "done" : "waiting")).join();
  await expect.poll(tally).toBe(expected(3));
  const out = await fleet.disabled();
  expect(out).toHaveLength(3);

  await Promise.all(out.map((name) => fleet.patchStorage(name, { spec: { state: "Enabled" } })));
  await expect.poll(tally).toBe(expected(6));
  expect(await fleet.disabled()).toHaveLength(3);
});

test("waits out a dead holder's Lease, and takes none without a limit", async ({ fleet, cluster, warrens }) => {
  await fleet.addRabbits(2);
  await carryOut((await warrens.start()).api, "disable", "rabbit1");
  await expect(cluster.api("GET", `${LEASES}/warren-admission`)).rejects.toThrow(/not found/);

  const { api } = await warrens.start(["--max-simultaneous-cordon", "2"]);
  const spec = { holderIdentity: "dead", leaseDurationSeconds: 3 };
  await cluster.api("POST", LEASES, {
    apiVersion: "coordination.k8s.io/v1",
    kind: "Lease",
    metadata: { name: "warren-admission" },
    spec,
  });
  const asked = Date.now();
  await carryOut(api, "disable", "rabbit2");
  expect(Date.parse((await api.audit())[0].changes[0].time)).toBeGreaterThan(asked + 3000);
  expect(await fleet.disabled()).toEqual(["rabbit1", "rabbit2"]);
});

test("marks a waiting rabbit with PreferNoSchedule until its turn, or until it is cancelled", async ({
  fleet,
  cluster,
  warrens,
}) => {
  await fleet.addRabbits(3);
  await cluster.startControllers(["storage"]);
  const { api } = await warrens.start(["--max-simultaneous-cordon", "1", "--use-preferred-no-schedule-taint"]);
  const id = await api.start("drain", "rabbit[1-3]");
  for (const name of ["rabbit2", "rabbit3"]) await expect.poll(() => fleet.taints(name)).toEqual(HINTED);
  await shows(api, "rabbit1", { status: "Drained" });
  expect((await fleet.storage("rabbit2")).status?.status).toBe("Ready");

  await api.post(`/operations/${id}/cancel`, { targets: "rabbit2" });
  await expect.poll(() => fleet.taints("rabbit2")).toEqual([OWN_TAINT]);
  await carryOut(api, "undrain", "rabbit1");
  await expect.poll(() => fleet.taints("rabbit3")).toEqual(DRAINED);
  expect(await api.audit("source=outside")).toEqual([]);
});

test("spaces the starts of drains, across a restart too, and shows when they are due", async ({
  page,
  fleet,
  warrens,
}) => {
  await fleet.addRabbits(3);
  const first = await warrens.start(["--drain-buffer", "1h"], { ownProcess: true });
  await visit(page, first);
  await page.getByLabel("Select all 3 shown").check();
  const dialog = await openAction(page, "Drain");
  await expect(dialog.root).toContainText(/Now rabbit1Then rabbit2 in (59m|1h)Then rabbit3 in (1h 59m|2h)/);
  await dialog.confirm({ reason: "rolling", typed: "drain 3 rabbits" });
  await expect(dialog.root.getByRole("listitem")).toHaveText([
    /rabbit2 Waits for the drain buffer. Expected at/,
    /rabbit3 Waits/,
    /Donerabbit1/,
  ]);
  const [{ id }] = (await first.api.get("/operations")).operations;
  await first.kill("SIGKILL");

  const { api } = await warrens.start(["--drain-buffer", "5s"], { dataDir: first.dataDir });
  await reaches(api, id, "done");
  const added = async (name: string) => Date.parse(String((await fleet.node(name)).spec?.taints?.at(-1)?.timeAdded));
  const [one, two, three] = [await added("rabbit1"), await added("rabbit2"), await added("rabbit3")];
  expect(Math.min(two - one, three - two)).toBeGreaterThanOrEqual(5000);
});
