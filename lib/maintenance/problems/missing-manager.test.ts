import { expect, test } from "vitest";
import { pod } from "@/lib/model/rabbits/builders.test-support";
import { followCluster } from "@/lib/record/audit/observer/follow-cluster";
import { Feed } from "@/lib/server/live/feed";
import { openDesk } from "@/lib/server/start-up/desk.test-support";

test.each([
  [55, { inService: true, attention: [] }],
  [65, { inService: false, attention: [{ code: "nnf-not-running", urgent: true }] }],
])("the row of a rabbit whose node manager has been gone for %i s, with no change since", async (seconds, row) => {
  const desk = await openDesk();
  followCluster(desk);
  const feed = new Feed(desk);
  await desk.pass(60_000);
  // The cluster in memory deletes nothing. A pod that is on another node is just as gone from rabbit1.
  desk.put("pods", pod("node-manager", { node: "elsewhere" }));
  await desk.pass(seconds * 1000);
  expect(feed.row("rabbit1")).toMatchObject({ status: "Ready", ...row });
});
