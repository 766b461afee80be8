import { setJobState } from "@/lib/demo/fleet/jobs";
import { minutesAgo } from "@/lib/demo/timestamps";
import { expectAccessible } from "../support/accessibility";
import { expect, onEmbeddedApi, shows, test, visit } from "../support/fixtures";

test("the morning after, a job is found by its id, its user and its rabbit, with all that happened to it", async ({
  fleet,
  cluster,
  warrens,
  page,
}) => {
  await fleet.addRabbits(2);
  const first = await warrens.start();
  const computes = fleet.computes("rabbit1");
  const job = await fleet.addJob({ id: 57, rabbits: ["rabbit1"], computes, user: 1005, since: minutesAgo(90) });
  const unseen = await fleet.addJob({ id: 2, rabbits: ["rabbit2"], state: "DataIn", message: "no such file" });
  await fleet.fence("rabbit1");
  await expect.poll(async () => (await first.api.get("/jobs/57")).problems).toMatchObject([{ rabbit: "rabbit1" }]);
  await first.stop();

  await fleet.deleteJob(unseen);
  const warren = await warrens.start([], { dataDir: first.dataDir });
  await shows(warren.api, "rabbit1", { activeJobs: [{ jobId: "fz" }] });
  for (const state of ["PostRun", "Teardown"]) await setJobState(cluster.client, job, state, true);
  await fleet.deleteJob(job);
  await expect
    .poll(async () => (await warren.api.get("/jobs?ended=true")).jobs)
    .toMatchObject([
      { jobId: "fz", endSeen: true, user: 1005, rabbits: "rabbit1", computes: 16, bytes: 2 ** 40 },
      { jobId: "f3", endSeen: false, lastError: { text: "no such file", state: "DataIn" } },
    ]);
  expect((await warren.api.get("/jobs")).jobs).toEqual([]);

  const main = page.getByRole("main");
  for (const search of ["id=0x39", "ended=true&user=1005", `ended=true&rabbit=${computes[3]}`]) {
    await visit(page, warren, `/jobs?${search}`);
    await expect(page.getByRole("row"), search).toHaveText([/Job/, /^fz.*1h 30m.*Fault on rabbit1/]);
  }
  await expectAccessible(page);
  await page.getByRole("link", { name: "fz", exact: true }).click();
  await expect(page.getByRole("region", { name: "Time in each state" }).getByRole("listitem")).toHaveText([
    /^Queued End not seen/,
    /^Allocating storage Not seen/,
    /^Copying data in Not seen/,
    /^Mounting 0s/,
    /^Running 1h 30m/,
    /^Unmounting \d+s/,
    /^Copying data out Skipped/,
    /^Freeing storage 0s/,
  ]);
  await expect(page.getByRole("region", { name: "What went wrong" })).toContainText(/Fault on rabbit1.*fenced/i);
  await expect(page.getByRole("region", { name: "Computes" })).toContainText(computes.join(""));
  await expectAccessible(page);
  await page.goto(`${warren.url}/jobs/2`);
  await expect(main).toContainText(/It ended while Warren was not watching, between .*no such file/);

  // The same name, and another job.
  await fleet.addJob({ id: 57, user: 1006 });
  await expect.poll(() => warren.api.get("/jobs/fz")).toMatchObject({ user: 1006, endedAt: null, namesakes: 1 });
  await visit(page, warren, "/jobs?ended=true&id=fz");
  await page.getByRole("link", { name: "fz", exact: true }).click();
  await expect(main).toContainText(/Job fzEnded.*1005/);

  const faults = {
    "?ended=true&stuck=true": "stuck: is only for jobs that have not ended",
    "?since=2026-03-01": "since: is only for jobs that have ended",
    "?ended=true&limit=1001": "at most 1,000",
    "?ended=true&cursor=x": "cursor",
    "?ended=true&rabbit=rabbit9": "No rabbit is called rabbit9",
    "/2/bundle": "has ended",
  };
  for (const [rest, cause] of Object.entries(faults))
    expect((await warren.api.send("GET", `/jobs${rest}`)).body.error.message).toContain(cause);
});

onEmbeddedApi(
  "a page reads the name in its address as it was written, whatever that holds",
  async ({ fleet, warrens, page }) => {
    await fleet.addRabbits(1);
    const warren = await warrens.start();
    for (const [path, title, words] of [
      ["/jobs/%25", "Job % ·", "belongs to the job %."],
      ["/jobs/%2541", "Job %41 ·", "belongs to the job %41."],
      ["/rabbits/%25", "% ·", "called %."],
    ] as const) {
      await visit(page, warren, path);
      await expect(page.getByRole("main")).toContainText(words);
      expect(await page.title()).toContain(title);
    }
  },
);
