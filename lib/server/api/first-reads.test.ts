import { expect, test } from "vitest";
import { sleep } from "@/lib/common/clock";
import { startJobReads } from "@/lib/record/jobs/start-jobs";
import { Feed } from "@/lib/server/live/feed";
import { ago, workflow } from "@/lib/model/rabbits/builders.test-support";
import { openDesk } from "@/lib/server/start-up/desk.test-support";
import { ENDPOINTS } from "./endpoints";

test.each([
  ["jobs", { jobs: [{ stuck: true }] }],
  ["problems", { problems: [{ code: "job-stuck" }] }],
  ["clusters", { clusters: [{ lines: [{ code: "job-stuck" }] }] }],
])("just after a start, %s waits for the read that shows a job to be stuck", async (name, reply) => {
  const unmounting = workflow("fluxjob-1", { state: "PostRun", ready: false, since: ago(5400) });
  const desk = await openDesk({}, { more: { workflows: [unmounting] } });
  const jobReads = await startJobReads(desk, { listParts: () => sleep(desk.clock, 500).then(() => []) });
  const [feed, peers] = [new Feed(desk), { summaries: () => [] }];
  const asked = ENDPOINTS[name].run({ ...desk, jobReads, feed, peers }, {}, { headers: new Headers() });
  await desk.pass(2000);
  expect(await asked).toMatchObject(reply);
});
