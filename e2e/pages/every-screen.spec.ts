import { expectAccessible } from "../support/accessibility";
import { expect, test, visit } from "../support/fixtures";

test("every screen of the demo is accessible, fits a phone and loads nothing from elsewhere", async ({
  page,
  warrens,
}) => {
  const warren = warrens.launch({
    flags: ["--demo", "--port", "0", "--max-simultaneous-cordon-for-labels", "2,cabinet"],
  });
  await warren.listening();
  const faults: string[] = [];
  page.on("pageerror", ({ message }) => faults.push(message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(warren.url) || faults.push(request.url()));
  await expect.poll(async () => (await warren.api.fetch("/readyz")).status).toBe(200);
  await warren.api.start("drain", "rabbit[217-224]");

  await page.setViewportSize({ width: 375, height: 700 });
  for (const [path, text] of Object.entries({
    "/": "rabbits in service",
    "/rabbits/rabbit217": "Last 30 days",
    "/operations": "Waits for a slot",
    "/problems": "Closed problems",
    "/pods": "overdue",
    "/taint-check?taint=a=b:NoExecute": "Evicts",
    "/audit": "rabbit[217-224]",
  })) {
    await visit(page, warren, path);
    await expect(page.getByRole("main")).toContainText(text);
    await expectAccessible(page);
    expect(await page.evaluate(() => document.documentElement.scrollWidth), path).toBe(375);
  }
  await page.getByRole("button", { name: "More pages" }).click();
  await expectAccessible(page);
  await page.getByRole("menuitem", { name: "Taint check" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Taint check");
  expect(faults).toEqual([]);
});
