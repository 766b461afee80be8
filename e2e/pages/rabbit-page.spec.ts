import { expectAccessible } from "../support/accessibility";
import { expect, shows, test, visit } from "../support/fixtures";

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
  const warren = await warrens.start(["--link", "BMC=https://{rabbit}-bmc/?of={rabbit}"]);
  await visit(page, warren, "/rabbits/rabbit1");

  const section = (name: string) => page.getByRole("region", { name });
  await expect(section("Jobs and file systems").getByRole("listitem")).toHaveText([
    /^2 .*computesError: mount failed/,
    /^fStorage 4242 Running.*This rabbit is short of a drive\. for 3h 1 TiB/,
    /^fPersistent.*a file system/,
    /^shared persistent/,
    /^swap-space system storage/,
  ]);
  await expect(section("Pods and taints")).not.toContainText("cray.nnf.node");
  await expect(section("Pods and taints")).toContainText(/held Terminating.*finalizer example.com\/hold/);
  await expect(section("Computes").getByRole("listitem")).toHaveText([
    /^1001 job$/,
    ...Array(15).fill(/^10\d\d ready$/),
  ]);
  const slots = Array.from({ length: 18 }, (_, at) => new RegExp(`^${at + 1} \\d+%$`));
  await expect(section("Drives").getByRole("listitem")).toHaveText(
    Object.assign(slots, { 0: "1", 1: "2 dead", 12: "13" }),
  );
  await expect(page.getByRole("link", { name: "BMC" })).toHaveAttribute("href", "https://rabbit1-bmc/?of=rabbit1");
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
