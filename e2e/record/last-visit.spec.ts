import { expectAccessible } from "../support/accessibility";
import { carryOut, expect, reaches, setHidden, shows, test, visit, visitHasBegun } from "../support/fixtures";

test("since the last visit, a colleague's plan, cordon and acknowledged fault are told, by the server's clock", async ({
  page,
  fleet,
  warrens,
}) => {
  await fleet.addRabbits(3);
  const warren = await warrens.start();
  const { api } = warren;
  await page.clock.setSystemTime(Date.now() + 3 * 3_600_000);
  await visit(page, warren);
  await visitHasBegun(page);
  await setHidden(page, true);
  await api.start("drain", "rabbit1", {
    reason: "PM window",
    notBefore: new Date(Date.now() + 86_400_000).toISOString(),
  });
  await carryOut(api, "cordon", "rabbit2", { reason: "kubelet" });
  await fleet.failDrive("rabbit3", 3);
  await shows(api, "rabbit3", { problems: { length: 1 } });
  await api.post("/problems/rabbit3:failed-drive/ack", { note: "ordered" });
  await setHidden(page, false);

  const news = page.getByRole("region", { name: "Since your last visit" });
  await expect(news.getByRole("listitem")).toHaveText([
    /^rabbit3 The drive in slot 3/,
    "rabbit1 The drain is planned or under way: “PM window”, by operator",
    "rabbit2 Cordoned: “kubelet”, by operator",
    /^rabbit3 The drive .* Acknowledged: “ordered”, by operator$/,
  ]);
  await expectAccessible(page);
  await news.getByRole("button", { name: "Dismiss" }).click();
  await setHidden(page, true);
  await fleet.changeDrive("rabbit3", 3, { status: "Ready", health: "OK" });
  await shows(api, "rabbit3", { problems: [] });
  await setHidden(page, false);
  await expect(news.getByRole("listitem")).toHaveText([/^rabbit3 The drive .* It is mended$/]);
});

test("the digest tells of a drain that was asked for before its period, and ended in it", async ({
  fleet,
  cluster,
  warrens,
}) => {
  await fleet.addRabbits(1);
  await cluster.startControllers(["storage", "kubelet", "eviction"]);
  const job = await fleet.addJob({ id: 1, rabbits: ["rabbit1"] });
  const { api } = await warrens.start();
  const drain = await api.start("drain", "rabbit1", { reason: "swap" });
  await shows(api, "rabbit1", { disabled: true });
  const { until } = await api.get("/digest");
  await fleet.finishJob(job);
  await reaches(api, drain, "done");
  const { lines } = await api.get(`/digest?since=${until}`);
  expect(lines).toMatchObject([{ name: "rabbit1", text: "Drained: “swap”", by: "operator" }]);
});
