import { expectAccessible } from "./support/accessibility";
import { expect, shows, test, visit } from "./support/fixtures";

test("shows a rabbit's jobs by every link, and its storage, taints, pods and hardware", async ({
  page,
  fleet,
  warrens,
}) => {
  await fleet.addRabbits(2);
  const since = new Date(Date.now() - 3 * 3_600_000);
  await fleet.addJob({ id: "18014398509481985", jobID: "fStorage", rabbits: ["rabbit1"], user: 4242, since });
  await fleet.addJob({
    id: 2,
    name: "bb2",
    jobID: 2,
    computes: fleet.computes("rabbit1").slice(0, 1),
    state: "Setup",
    message: "mount failed",
  });
  const consumer = await fleet.addJob({ id: 3, jobID: "fPersistent", computes: fleet.computes("rabbit2") });
  await fleet.finishJob(await fleet.addJob({ id: 4, jobID: "fFinished", rabbits: ["rabbit1"] }));
  await fleet.addPersistent({ name: "shared", rabbits: ["rabbit1"], consumers: [consumer] });
  await fleet.addSystemStorage({ name: "swap-space", rabbits: ["rabbit1"] });
  await fleet.addPod("rabbit1", { namespace: "tools", name: "held", finalizers: ["example.com/hold"] });
  await fleet.terminatePod("tools", "held", 1);
  await fleet.failDrive("rabbit1", 2);
  const warren = await warrens.start();
  await visit(page, warren, "/rabbits/rabbit1");

  const section = (name: string) => page.getByRole("region", { name });
  await expect(section("Jobs").locator("tbody tr")).toHaveText([
    /2bb2.*Setup.*Error: mount failed.*computes/,
    /fStoragefluxjob-18014398509481985.*4242.*RunningPreRunThis rabbit is short of a drive\.3h.*storage \(1 TiB\)/,
    /fPersistent.*persistent file system/,
  ]);
  await expect(section("Persistent and system storage").locator("tbody tr")).toHaveText([
    /sharedPersistent/,
    /swap-spaceSystem storage/,
  ]);
  await expect(section("Taints")).toBeHidden();
  await expect(section("Pods")).toContainText(/heldTerminating, \d+s overdue.*finalizer example.com\/hold/);
  await expect(section("Computes")).toContainText("16 of 16 links are Ready");
  await expect(section("Drives")).toContainText(/15 of 16 are Ready.*Offline.*Slots 1 and 13 are empty/);
  await shows(warren.api, "RABBIT1", {
    jobCount: 3,
    terminatingCount: 1,
    jobs: [{ workflow: "bb2", jobId: "2", state: "Setup" }, {}, {}],
  });
  await expectAccessible(page);

  await visit(page, warren, "/rabbits/node1020");
  await expect(page.getByRole("main")).toContainText(
    "No rabbit is called node1020 (a compute of rabbit2). See rabbit2.",
  );
});
