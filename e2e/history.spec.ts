import fs from "node:fs";
import { expectAccessible } from "./support/accessibility";
import { carryOut, expect, setHidden, test, visit, visitHasBegun } from "./support/fixtures";

test("keeps outages and gaps across a restart, and tells them on three pages", async ({ page, fleet, warrens }) => {
  await fleet.addRabbits(3);
  const first = await warrens.start();
  await visit(page, first);
  await visitHasBegun(page);
  await setHidden(page, true);
  await page.goto("about:blank");
  await carryOut(first.api, "disable", "rabbit[1-2]", { reason: "fan swap" });
  await expect.poll(async () => (await first.api.get("/report")).rabbits).toHaveLength(2);
  await carryOut(first.api, "enable", "rabbit2");
  await expect
    .poll(async () => (await first.api.get("/timeline?rabbit=rabbit2")).spans.at(-1).state)
    .toBe("in-service");

  await visit(page, first);
  const news = page.getByRole("region", { name: "Since your last visit" });
  await expect(news.getByRole("list", { name: "Began" })).toContainText(
    "rabbit1 Went out of service: “fan swap”, by operator",
  );
  await expect(news.getByRole("list", { name: "Ended" })).toContainText("rabbit2 Went out and came back, by operator");
  await news.getByRole("link", { name: "rabbit1" }).click();
  await expect(page.getByRole("main").getByRole("listitem")).toHaveText([/rabbit1 disable.*fan swap/]);
  await page.goBack();
  await news.getByRole("button", { name: "Dismiss" }).click();
  await expect(news).toBeHidden();

  await first.stop();
  const stopped = Date.now();
  await fleet.powerOff("rabbit3");
  const started = Date.now();
  const warren = await warrens.start([], { dataDir: first.dataDir });
  const { api } = warren;
  await expect.poll(async () => (await api.get("/report")).rabbits).toHaveLength(3);
  const { historyBegins } = await api.get("/report");
  const { seconds, causes, rabbits, since, until } = await api.get(`/report?since=${historyBegins}`);
  expect(seconds.inService + seconds.out + seconds.unknown).toBeCloseTo(
    (3 * (Date.parse(until) - Date.parse(since))) / 1000,
  );
  expect(seconds.unknown).toBeGreaterThan((3 * (started - stopped)) / 1000);
  expect(causes.map(({ cause }) => cause).sort()).toEqual(["disabled", "offline"]);
  expect(rabbits.map(({ outages }) => outages)).toEqual([1, 1, 1]);

  await visit(page, warren, "/rabbits/rabbit1");
  await expect(page.getByRole("list", { name: "Latest outages" }).getByRole("listitem")).toHaveText([
    /Disabled for .*, by operator: fan swap \(still out\)$/,
  ]);

  await visit(page, warren, "/report");
  await expect(page.getByText(/^Availability was .* on 3 rabbits/)).toBeVisible();
  await expect(page.locator(".recharts-bar-rectangle path").first()).toBeVisible();
  await expectAccessible(page);
  const [file] = await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name: "CSV" }).click()]);
  expect(fs.readFileSync(await file.path(), "utf8")).toMatch(/\nrabbit,rabbit1,[\d.]+,[\d.]+,1,Disabled,fan swap,/);

  await page.getByLabel("From").fill("2099-01-01T00:00");
  await page.getByRole("button", { name: "Show" }).click();
  await expect(page.getByRole("main").getByRole("alert")).toContainText("The period begins in the future");
  for (const [query, cause] of [
    ["since=2026-03-02&until=2026-03-01", /must end after it begins/],
    ["since=yesterday", /since: needs an ISO date/],
    ["until=2026-02-30", /until: needs an ISO date/],
    ["since=2026-03-01T08:00", /with a zone/],
  ] as const) {
    const { status, body } = await api.send("GET", `/report.csv?${query}`);
    expect([status, body.error.message]).toEqual([400, expect.stringMatching(cause)]);
  }
});
