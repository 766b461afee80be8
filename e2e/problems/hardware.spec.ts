import { expect, shows, test, visit } from "../support/fixtures";

const TIB = 2 ** 40;

test("a healthy rabbit needs no attention, and each fault of its hardware has its own words", async ({
  page,
  fleet,
  warrens,
}) => {
  await fleet.addRabbits(2);
  await fleet.patchNnfStatus("rabbit1", { capacity: 10 * TIB, capacityAllocated: 17 * TIB });
  await fleet.addJob({ id: 1, rabbits: ["rabbit1"], tebibytes: 3 });
  const warren = await warrens.start(["--flux-marks-computes", "badrabbit"]);
  expect((await warren.api.get("/rabbits")).rabbits).toMatchObject([
    { attention: [], inService: true, capacity: 27 * TIB, allocated: 3 * TIB },
    { attention: [], inService: true, allocated: 0 },
  ]);
  await visit(page, warren, "/rabbits/rabbit1");
  const section = (name: string) => page.getByRole("region", { name });
  await expect(section("Drives")).toContainText("3 TiB of 27 TiB used");
  await expect(section("Drives")).toContainText("16 of 16 ready");
  await expect(section("Drives").getByTitle(/^Slot (1|13): empty$/)).toHaveCount(2);

  await fleet.changeDrive("rabbit1", 7, { serialNumber: "DEAD7" });
  await fleet.failDrive("rabbit1", 7);
  await fleet.fenceCompute("rabbit1", "node1003");
  await expect(page.getByText("The drive in slot 7 is dead")).toBeVisible();
  await expect(page.getByRole("main")).toContainText("Serial number: DEAD7.");
  await expect(page.getByRole("main")).toContainText(/fencing has cut node1003 off.*response file.*xargs -r rm/);
  await expect(section("Drives").getByTitle("Slot 7: Offline, DEAD7")).toContainText("dead");

  await fleet.changeDrive("rabbit1", 7, { serialNumber: undefined });
  await expect(section("Drives")).toContainText("Slots 1, 7 and 13 hold 1 dead drive");
  for (const slot of [2, 3]) await fleet.failDrive("rabbit1", slot);
  await shows(warren.api, "rabbit1", { status: "Ready", inService: false, computesAffected: 16 });
  await expect(page.getByText("Allocations fail below 14 drives, and Flux keeps sending it jobs")).toBeVisible();
});

test("a pod with a finalizer is not offered for clearing, and old answers say that they are stale", async ({
  page,
  fleet,
  cluster,
  warrens,
}) => {
  await fleet.addRabbits(2);
  await fleet.addPod("rabbit1", { namespace: "tools", name: "held", finalizers: ["example.com/hold"] });
  await fleet.addPod("rabbit2", { namespace: "tools", name: "plain" });
  for (const name of ["held", "plain"]) await fleet.terminatePod("tools", name, 1);
  for (const name of ["rabbit1", "rabbit2"]) await fleet.powerOff(name);
  const warren = await warrens.start();
  await visit(page, warren, "/pods");
  await expect(page.getByRole("button", { name: /^Clear pods/ })).toHaveAccessibleName("Clear pods on rabbit2");

  const routes = ["/pods", "/drives", "/taint-check?taint=a:NoExecute"];
  const replies = () => Promise.all(routes.map((route) => warren.api.get(route)));
  expect(await replies()).toMatchObject([{ stale: false }, { stale: false }, { stale: false, checked: 2 }]);
  await cluster.stopApiServer();
  await expect.poll(replies).toMatchObject(routes.map(() => ({ stale: true })));
});

test("a page comes with its rows, so that they need no second request", async ({ fleet, warrens }) => {
  await fleet.addRabbits(2);
  await fleet.changeDrive("rabbit1", 9, { serialNumber: "S9DRAWN" });
  await fleet.addJob({ id: 7, rabbits: ["rabbit1"] });
  const { api } = await warrens.start();
  const [{ workflow: id }] = (await api.get("/jobs")).jobs;
  for (const [path, word] of [
    ["/drives?show=all", "S9DRAWN"],
    ["/drives?rabbit=rabbit1&serial=", "S9DRAWN"],
    ["/rabbits/rabbit1", "S9DRAWN"],
    ["/jobs", "fluxjob-7"],
    ["/jobs?state=", "fluxjob-7"],
    [`/jobs/${encodeURIComponent(id)}`, "fluxjob-7"],
  ])
    expect(await (await api.fetch(path)).text(), path).toContain(word);
});
