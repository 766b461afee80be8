import fs from "node:fs";
import { expectAccessible } from "../support/accessibility";
import { carryOut, expect, setHidden, test, visit, visitHasBegun } from "../support/fixtures";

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
  await expect(page.getByRole("main").getByRole("listitem")).toHaveText([/Disable rabbit1 Done.*fan swap/]);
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
  await page.getByRole("button", { name: "1 outage" }).click();
  await expect(page.getByRole("list", { name: "Latest outages" }).getByRole("listitem")).toHaveText([
    /Disabled for .*, by operator: fan swap \(still out\)$/,
  ]);

  await visit(page, warren, "/report");
  await expect(page.getByRole("main")).toContainText(/Warren watched only < 1% of this period.*% of the time watched/);
  await expect(page.getByRole("region", { name: "Out most often" }).getByRole("link")).toHaveCount(3);
  await expect(page.getByRole("region", { name: "Time lost" })).toContainText(/Unknown.*Disabled < 0.1/);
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

test("reports a failed drive with its model and firmware, and how long it took to mend", async ({
  page,
  fleet,
  warrens,
}) => {
  await fleet.addRabbits(2);
  const warren = await warrens.start();
  const { api } = warren;
  const [{ model, firmware, serial: serialNumber }] = (await api.get("/drives?rabbit=rabbit2")).drives.filter(
    ({ slot }) => slot === "4",
  );
  await fleet.changeDrive("rabbit2", 4, { status: "Offline", health: "Critical" });
  await expect.poll(async () => (await api.get("/report")).problems).toMatchObject([{ code: "failed-drive", open: 1 }]);
  await fleet.changeDrive("rabbit2", 4, {
    status: "Ready",
    health: "OK",
    serialNumber: "NEW4",
    firmwareVersion: "106",
  });
  await expect
    .poll(() => api.get("/report"))
    .toMatchObject({
      problems: [{ count: 1, open: 0, mended: 1, medianSecondsToMend: expect.any(Number) }],
      drives: [{ model, firmware, count: 1, inFleet: 31, failures: [{ rabbit: "rabbit2", slot: "4", serialNumber }] }],
    });

  await visit(page, warren, "/report");
  for (const [region, row] of [
    ["Faults", /rabbit2.*slot 4/],
    ["Failed drives", serialNumber],
  ]) {
    await page.getByRole("region", { name: region }).getByRole("button", { name: "1" }).click();
    await expect(page.getByRole("dialog").locator("tbody tr")).toContainText([row]);
    await expectAccessible(page);
    await page.keyboard.press("Escape");
  }
});

test("the demo's month is whole at its first start, and its past roll is one line", async ({ page, warrens }) => {
  const warren = warrens.launch({ flags: ["--demo", "--demo-rabbits", "32", "--port", "0"] });
  await warren.listening();
  const { api } = warren;
  await expect.poll(async () => (await api.fetch("/readyz")).ok).toBe(true);
  const since = new Date(Date.now() - 30 * 86_400_000).toISOString();
  const { seconds, problems, drives, space, until } = await api.get(`/report?since=${since}`);
  expect(seconds.unknown).toBe(0);
  expect(problems.filter(({ mended }) => mended > 0)).toHaveLength(5);
  expect(drives.map(({ firmware }) => firmware).sort()).toEqual(["1TCRS103", "1TCRS104"]);
  expect(space.series.map((step) => step.since)).toEqual([
    since,
    ...space.series.slice(0, -1).map((step) => step.until),
  ]);
  expect(Date.parse(until) - Date.parse(space.series.at(-1).until)).toBeLessThan(60_000);

  await visit(page, warren, "/report");
  await expect(page.getByRole("region", { name: "Space used" })).toContainText("Peak");
  await expectAccessible(page);
  await visit(page, warren, "/audit");
  const roll = page.getByRole("main").getByRole("listitem").filter({ hasText: "Drive firmware 1TCRS104" });
  await expect(roll).toHaveCount(1);
  await roll.getByRole("button", { name: "Roll" }).click();
  await roll.getByRole("button", { name: /^Firmware changed \d+/ }).click();
  await expect(roll.getByRole("listitem").first()).toContainText("from 1TCRS103 to 1TCRS104");
  await expectAccessible(page);
  await roll.getByRole("link", { name: "The operation" }).click();
  await expect(page.getByRole("main")).toContainText("Drive firmware 1TCRS104");
});
