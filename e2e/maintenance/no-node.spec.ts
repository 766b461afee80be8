import { expect, shows, test } from "../support/fixtures";

test("a rabbit with no Node keeps its labels, and fills its group's limit", async ({ fleet, warrens }) => {
  await fleet.addRabbits(4);
  await fleet.client.patch("nodes", { name: "rabbit3" }, { metadata: { labels: { row: "b" } } });
  await fleet.deleteNode("rabbit1");
  const labels = ["rack=a:rabbit[1-2]", "pdu=7:rabbit1"].flatMap((label) => ["--label", label]);
  const limits = ["1,rack", "1,pdu"].flatMap((limit) => ["--max-simultaneous-cordon-for-labels", limit]);
  const { api } = await warrens.start([...labels, ...limits]);
  await shows(api, "rabbit1", { states: ["no-node"], labels: { rack: "a", pdu: "7" } });
  expect((await api.plan("disable", "rabbit[2,4]")).rabbits).toMatchObject([{ verdict: "wait" }, { verdict: "go" }]);

  await fleet.deleteNode("rabbit3");
  await shows(api, "rabbit3", { states: ["no-node"], labels: { row: "b" } });
  expect((await api.get("/problems")).problems).not.toContainEqual(expect.objectContaining({ code: "set-up" }));
});
