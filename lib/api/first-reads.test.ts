import { expect, test } from "vitest";
import { sleep } from "@/lib/common/clock";
import { startJobReads } from "@/lib/jobs/start-jobs";
import { Feed } from "@/lib/live/feed";
import { ago, workflow } from "@/lib/model/rabbits/builders.test-support";
import { ProblemWatch } from "@/lib/problems/problem-watch";
import { openDesk } from "@/lib/requests/desk.test-support";
import { ENDPOINTS } from "./endpoints";

test.each([
  ["jobs", { jobs: [{ stuck: true }] }],
  ["problems", { problems: [{ code: "job-stuck" }] }],
  ["clusters", { clusters: [{ lines: [{ code: "job-stuck" }] }] }],
])("just after a start, %s waits for the read that shows a job to be stuck", async (name, reply) => {
  const unmounting = workflow("fluxjob-1", { state: "PostRun", ready: false, since: ago(5400) });
  const { services, pass } = await openDesk({}, { more: { workflows: [unmounting] } });
  const jobReads = await startJobReads(services, { listParts: () => sleep(services.clock, 500).then(() => []) });
  const problemWatch = new ProblemWatch(services);
  const [feed, peers] = [new Feed(services, problemWatch), { summaries: () => [] }];
  const asked = ENDPOINTS[name].run({ services, jobReads, problemWatch, feed, peers, headers: new Headers() }, {});
  await pass(2000);
  expect(await asked).toMatchObject(reply);
});
