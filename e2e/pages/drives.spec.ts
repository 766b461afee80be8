import fs from "node:fs";
import { expectAccessible } from "../support/accessibility";
import { openAction } from "../support/dialog";
import { expect, onEmbeddedApi, test, visit } from "../support/fixtures";

test("the Drives page sums up, filters, exports and acts on the fleet's drives", async ({ page, fleet, warrens }) => {
  await fleet.addRabbits(20);
  await fleet.setFirmware("rabbit2", "1TCRS103");
  await fleet.setFirmware("rabbit10", "1TCRS103");
  await fleet.changeDrive("rabbit4", 9, { wearLevel: 97, serialNumber: "=WORN" });
  for (const slot of [2, 3]) await fleet.failDrive("rabbit5", slot);
  const warren = await warrens.start();

  const drives = async (query: string) => (await warren.api.get(`/drives?${query}`)).drives;
  expect(await drives("")).toHaveLength(320);
  expect(await drives("firmware=1tcrs103&rabbit=RABBIT[1-2]")).toHaveLength(16);
  expect(await drives("status=offline;+failed")).toMatchObject([{ slot: "2" }, { slot: "3" }]);
  expect(await drives("sort=wear&limit=1")).toEqual([
    {
      rabbit: "rabbit4",
      slot: "9",
      status: "Ready",
      serial: "=WORN",
      model: "NVMe SSD 1.92TB",
      firmware: "1TCRS104",
      wear: 97,
      seen: true,
    },
  ]);
  expect(await drives("rabbit=node1001&limit=1")).toMatchObject([{ rabbit: "rabbit1" }]);
  for (const [query, cause] of [
    ["status=broken", "status: needs one or more of Ready"],
    ["rabbit=rabbit[1-", "never closed"],
    ["rabbit=rabbit99", "No rabbit is called rabbit99"],
    ["limit=many", "limit: needs a whole number"],
  ] as const) {
    const refusal = { status: 400, body: { error: { message: expect.stringContaining(cause) } } };
    expect(await warren.api.send("GET", `/drives?${query}`)).toMatchObject(refusal);
  }

  await visit(page, warren, "/drives");
  const answer = (name: string) => page.getByRole("region", { name });
  await expect(answer("Firmware")).toContainText("1TCRS10332 drives in 2 rabbits");
  await expect(page.locator("tbody tr")).toHaveText([/^rabbit5.*2Offline/, /^rabbit5.*3Offline/, /^rabbit4.*97%/]);
  await expect(page.getByText("rabbit5: 14 drives, none to spare")).toBeVisible();
  await expectAccessible(page);
  await answer("Wear").getByRole("link", { name: "1 drive worn 90 to 99%" }).click();
  await expect(page.locator("tbody tr")).toHaveText([/^rabbit4.*97%/]);
  await page.getByLabel("Worn at least").fill("much");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("main").getByRole("alert")).toHaveText("“Worn at least” needs a whole number.");
  await page.getByLabel("Worn at least").fill("98%");
  await page.getByRole("button", { name: "Filter", exact: true }).click();
  await expect(page.getByText("No drive matches the filter.")).toBeVisible();
  await page.getByRole("link", { name: "Clear the filter" }).click();
  await expect(page.getByRole("table")).toBeVisible();
  await page.keyboard.press("End");
  await expect(page.locator('tr[aria-rowindex="321"] td')).toContainText(["rabbit20", "18"]);
  expect(await page.locator("tbody tr").count()).toBeLessThan(60);

  await page.getByLabel("Rabbits", { exact: true }).fill("rabbit99");
  await page.getByRole("button", { name: "Filter", exact: true }).click();
  await expect(page.getByRole("main").getByRole("alert")).toContainText("No rabbit is called rabbit99");
  await page.goBack();
  await page.getByLabel("Serial number").fill("worn");
  await page.keyboard.press("Enter");
  await expect(page.locator("main output")).toHaveText("1 drive in 1 rabbit");
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Export CSV").click()]);
  expect(fs.readFileSync(await download.path(), "utf8")).toBe(
    "\uFEFFrabbit,slot,status,serial,model,firmware,wear\nrabbit4,9,Ready,'=WORN,NVMe SSD 1.92TB,1TCRS104,97\n",
  );

  await answer("Firmware").getByRole("link", { name: "1TCRS103" }).click();
  await page.getByLabel("Select all 2 rabbits shown").check();
  await (await openAction(page, "Disable")).confirm({ reason: "old firmware", typed: "disable 2 rabbits" });
  await expect.poll(() => fleet.disabled()).toEqual(["rabbit10", "rabbit2"]);
  await fleet.setFirmware("rabbit2", "1TCRS104");
  await expect(page.locator("main output")).toHaveText("16 drives in 1 rabbit");
});

onEmbeddedApi("a Shift-click takes in the rows that were never fetched", async ({ page, fleet, warrens }) => {
  await fleet.addRabbits(32);
  await visit(page, await warrens.start(), "/drives?show=all");
  await page.getByLabel("Select rabbit1", { exact: true }).first().click();
  await page.evaluate(() => scrollTo(0, document.body.scrollHeight));
  await page
    .getByLabel("Select rabbit32")
    .last()
    .click({ modifiers: ["Shift"] });
  await expect(page.getByRole("region", { name: "Selection" })).toContainText("32 selected");
});

test("the page, the CSV and the API all say that a silent rabbit's drives are as last reported", async ({
  page,
  fleet,
  warrens,
}) => {
  await fleet.addRabbits(2);
  await fleet.powerOff("rabbit2");
  const warren = await warrens.start();
  await visit(page, warren, "/drives");
  await expect(page.getByText("No drive is dead, or worn 90% or more, as last reported.")).toBeVisible();
  await page.getByRole("link", { name: "16 not reporting" }).click();
  await expect(page.locator("main output")).toHaveText("16 drives in 1 rabbit, not reporting");
  await expect(page.locator("tbody tr").first()).toContainText(/rabbit2.*Was Ready/);
  const csv = await (await warren.api.fetch("/api/v1/drives.csv")).text();
  expect([csv.match(/^rabbit1,\d+,Ready,/gm), csv.match(/^rabbit2,\d+,Was Ready,/gm)]).toMatchObject([
    { length: 16 },
    { length: 16 },
  ]);
  expect((await warren.api.get("/drives?rabbit=rabbit2&limit=1")).drives).toMatchObject([
    { status: "Ready", seen: false },
  ]);
});
