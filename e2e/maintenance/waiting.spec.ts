import { openAction } from "../support/dialog";
import {
  carryOut,
  DRAINED,
  expect,
  HEAD_START,
  OWN_TAINT,
  reaches,
  shows,
  STOPPED,
  test,
  visit,
} from "../support/fixtures";
import { codesOf, type Script } from "../support/script";

const waitsFor = (api: Script, id: string, waitingOn: string) =>
  expect.poll(() => api.operation(id)).toMatchObject({ state: "waiting", rabbits: [{ waitingOn }] });

test("disables a busy rabbit now, and drains it a settle time after its last job", async ({
  page,
  fleet,
  cluster,
  warrens,
}) => {
  await fleet.addRabbits(2);
  await cluster.startControllers(["storage", "kubelet", "eviction"]);
  const jobs = [
    await fleet.addJob({ id: 1, jobID: "fOne", rabbits: ["rabbit1"] }),
    await fleet.addJob({ id: 2, jobID: "fTwo", computes: fleet.computes("rabbit1") }),
  ];
  await fleet.addPersistent({ name: "shared", rabbits: ["rabbit1"] });
  const warren = await warrens.start(["--settle", "2s"]);
  await visit(page, warren, "/rabbits/rabbit1");
  const dialog = await openAction(page, "Drain");
  await dialog.confirm({ reason: "swap", typed: "rabbit1" });
  await dialog.close();

  await page.getByRole("link", { name: "Operations" }).click();
  const running = page.getByRole("region", { name: "Running and waiting" });
  await expect(running).toContainText(/Drain rabbit1 +swap by operator.*Waits for jobs fOne and fTwo\./);
  expect((await fleet.storage("rabbit1")).spec?.state).toBe("Disabled");
  await fleet.finishJob(jobs[0] ?? "");
  await expect(running).toContainText("Waits for job fTwo.");
  expect(await fleet.taints("rabbit1")).toEqual([OWN_TAINT]);

  const lastJobEnded = Date.now();
  await fleet.deleteJob(jobs[1] ?? "");
  await expect(page.getByRole("region", { name: "Safe to power off" })).toContainText(
    "rabbit1 Safe to power off, but that takes down the file system shared.",
  );
  expect(await fleet.taints("rabbit1")).toEqual(DRAINED);
  const [{ changes }] = await warren.api.audit("action=drain");
  expect(Date.parse(changes.at(-1).time)).toBeGreaterThan(lastJobEnded + 2000);
  const { metadata } = await cluster.client.get("workflows", { namespace: "default", name: jobs[0] ?? "" });
  expect(metadata.managedFields?.map(({ manager }) => manager)).not.toContain("warren");
});

test("backs out of a drain when a job lands on an idle rabbit during the settle time", async ({
  fleet,
  cluster,
  warrens,
}) => {
  await fleet.addRabbits(1);
  await cluster.startControllers(["storage"]);
  const { api } = await warrens.start(["--settle", `${HEAD_START}s`]);
  const id = await api.start("drain", "rabbit1");
  await waitsFor(api, id, "settle");
  const job = await fleet.addJob({ id: 1, rabbits: ["rabbit1"], state: "Setup" });
  await waitsFor(api, id, "jobs");
  expect(await fleet.taints("rabbit1")).toEqual([OWN_TAINT]);
  const { spec, metadata } = await fleet.storage("rabbit1");
  expect([spec?.state, metadata.annotations?.drain_date]).toEqual(["Disabled", undefined]);

  await fleet.finishJob(job);
  await reaches(api, id, "done");
  expect(await fleet.taints("rabbit1")).toEqual(DRAINED);
  const [entry, ...others] = await api.audit();
  expect(others).toEqual([]);
  expect(entry.changes.map(({ change }: { change: string }) => change.split(" ")[0]).join()).toBe(
    "Note,Add,Set,Lift,Clear,Note,Add",
  );
});

test("cancelling says what stays changed, and nothing follows", async ({ page, fleet, warrens }) => {
  await fleet.addRabbits(2);
  const job = await fleet.addJob({ id: 1, rabbits: ["rabbit1", "rabbit2"] });
  const warren = await warrens.start();
  const [first, second] = [await warren.api.start("drain", "rabbit1"), await warren.api.start("drain", "rabbit2")];
  await waitsFor(warren.api, first, "jobs");
  await visit(page, warren, "/operations");
  const card = page.getByRole("article", { name: "Drain rabbit1" });
  await card.getByRole("button", { name: "Cancel the rest" }).click();
  await expect(card).toContainText("Already done, and stays: Set the Storage to Disabled");
  await card.getByRole("button", { name: "Cancel it" }).click();
  await expect(card).toContainText(
    "operator cancelled it. It did not undo what it had done by then: Set the Storage to Disabled",
  );

  await fleet.finishJob(job);
  await reaches(warren.api, second, "done");
  expect([await fleet.taints("rabbit1"), (await fleet.storage("rabbit1")).spec?.state]).toEqual([
    [OWN_TAINT],
    "Disabled",
  ]);
  expect(await warren.api.audit("rabbit=rabbit1")).toMatchObject([
    { action: "drain", outcome: "cancelled" },
    { action: "cancel", actor: "operator" },
  ]);
});

test("a newer request, or a contrary change by any tool, cancels a waiting step", async ({ fleet, warrens }) => {
  await fleet.addRabbits(4);
  const job = await fleet.addJob({ id: 1, rabbits: ["rabbit1", "rabbit2", "rabbit3", "rabbit4"] });
  const first = await warrens.start([], { ownProcess: true });
  const id = await first.api.start("drain", "rabbit[1-4]");
  await reaches(first.api, id, "waiting");

  expect(codesOf((await first.api.plan("restore", "rabbit1")).rabbits[0], "warning")).toEqual(["replaces-operation"]);
  await carryOut(first.api, "restore", "rabbit1");
  await fleet.patchStorage("rabbit2", { spec: { state: "Enabled" } });
  await shows(first.api, "rabbit2", { step: null });
  await first.kill("SIGKILL");
  await fleet.patchStorage("rabbit3", { spec: { state: "Enabled" } });
  await fleet.finishJob(job);

  const { api } = await warrens.start([], { dataDir: first.dataDir });
  expect((await reaches(api, id, "cancelled")).rabbits).toMatchObject([
    { state: "cancelled", message: expect.stringContaining("A newer restore by operator replaced it.") },
    {
      state: "cancelled",
      message: expect.stringContaining("An enable from outside Warren (kubectl-patch) cancelled it."),
    },
    { state: "cancelled" },
    { state: "done" },
  ]);
  for (const name of ["rabbit1", "rabbit2", "rabbit3"]) {
    expect([await fleet.taints(name), (await fleet.storage(name)).spec?.state]).toEqual([[OWN_TAINT], "Enabled"]);
  }
  expect(await fleet.taints("rabbit4")).toEqual(DRAINED);
});

test("a restart in the settle time starts that time again, and writes each taint once", async ({
  fleet,
  cluster,
  warrens,
}) => {
  await fleet.addRabbits(1);
  await cluster.startControllers(["storage"]);
  const first = await warrens.start(["--settle", "1h"], { ownProcess: true });
  const id = await first.api.start("drain", "rabbit1");
  await waitsFor(first.api, id, "settle");
  expect(await first.kill("SIGTERM")).toBe(0);
  expect(await fleet.taints("rabbit1")).toEqual(STOPPED);

  const restarted = Date.now();
  const { api } = await warrens.start(["--settle", "2s"], { dataDir: first.dataDir });
  await reaches(api, id, "done");
  expect(await fleet.taints("rabbit1")).toEqual(DRAINED);
  const entries = await api.audit();
  expect(entries).toMatchObject([{ outcome: "done", changes: [{}, {}, {}] }]);
  expect(Date.parse(entries[0].changes[2].time)).toBeGreaterThan(restarted + 2000);
});

test("stops and asks when a warning appears that nobody accepted", async ({ page, fleet, warrens }) => {
  await fleet.addRabbits(1);
  const job = await fleet.addJob({ id: 1, rabbits: ["rabbit1"] });
  const warren = await warrens.start();
  const id = await warren.api.start("drain", "rabbit1");
  await waitsFor(warren.api, id, "jobs");
  await fleet.addPersistent({ name: "new-one", rabbits: ["rabbit1"] });
  await fleet.finishJob(job);
  await reaches(warren.api, id, "needs-answer");
  expect((await warren.api.send("POST", `/operations/${id}/answer`, { acknowledge: [] })).status).toBe(400);

  await visit(page, warren);
  await expect(page.getByRole("region", { name: "Needs attention" })).toContainText(
    "The drain by operator needs an answer",
  );
  await page.getByRole("link", { name: "Operations" }).click();
  const goOn = page.getByRole("button", { name: "Go on with the drain" });
  await expect(goOn).toBeDisabled();
  expect(await fleet.taints("rabbit1")).toEqual([OWN_TAINT]);
  await page.getByLabel(/persistent file system new-one/).check();
  await goOn.click();
  await reaches(warren.api, id, "done");
  expect(await fleet.taints("rabbit1")).toEqual(DRAINED);
  expect(await warren.api.audit("action=answer")).toMatchObject([
    { actor: "operator", accepted: [{ code: "persistent-storage" }] },
  ]);
});
