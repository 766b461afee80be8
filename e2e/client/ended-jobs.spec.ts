import { pastJob } from "@/lib/demo/ended-jobs";
import { Database } from "@/lib/store/database";
import { writeEndedJob } from "@/lib/store/ended-job-rows";
import { shows } from "../support/fixtures";
import { expect, test } from "./shell";

test("lists the jobs that have ended, and tells how one ended", async ({ fleet, cluster, warrens, shellFor }) => {
  await fleet.addRabbits(2);
  const dataDir = `${cluster.dir}/with-ended-jobs`;
  const database = new Database(dataDir);
  database.transaction(() => {
    for (let serial = 1; serial <= 1001; serial++) {
      const rabbit = { name: serial === 1001 ? "retired1" : "rabbit1", computes: [] };
      writeEndedJob(database, pastJob(serial, [rabbit], Date.now() - serial * 60_000));
    }
  });
  database.close();
  const job = await fleet.addJob({ id: 57, rabbits: ["rabbit2"], state: "DataOut", message: "quota\u001b[2J" });
  const warren = await warrens.start([], { dataDir });
  await shows(warren.api, "rabbit2", { activeJobs: [{ jobId: "fz" }] });
  await fleet.deleteJob(job);
  await shows(warren.api, "rabbit2", { activeJobs: [] });
  await expect.poll(async () => (await warren.api.get("/jobs")).total).toBe(0);
  const sh = shellFor(warren);

  expect((await sh("warren jobs --ended --user 1001")).out).toMatch(
    /^JOB .*\nfz +1001 +\w{3} \w{3} \d+, \d\d:\d\d +\? +1 TiB +rabbit2 +Error while copying data out\n$/,
  );
  expect((await sh("warren job 57")).out).toMatch(/^Job fz of user 1001 .*\nEnded .*Running +- +not seen.*quota\n/s);
  expect((await sh("warren jobs --ended")).err).toContain("More jobs match than these 100.");
  expect((await sh("warren jobs --ended -o hostlist")).out).toBe("rabbit[1-2],retired1\n");
  expect(await sh("warren jobs --ended --stuck")).toMatchObject({
    code: 2,
    err: expect.stringContaining("--stuck is only for jobs that have not ended"),
  });
});
