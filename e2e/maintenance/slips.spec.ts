// What a hasty hand or a failing network does to the pages.
import { actionDialog, openAction } from "../support/dialog";
import { carryOut, expect, test, visit } from "../support/fixtures";
import { entering, submitToken } from "../team/browser";

test.use({ timezoneId: "Asia/Kolkata" });

test("a range follows the order shown, a double tap acts once, and a lost server leaves the last view", async ({
  page,
  fleet,
  cluster,
  warrens,
}) => {
  await fleet.addRabbits(5);
  await cluster.startControllers(["storage"]);
  for (const [name, wearLevel] of Object.entries({ rabbit5: 99, rabbit1: 98, rabbit3: 97 }))
    await fleet.changeDrive(name, 9, { wearLevel });
  const warren = await warrens.start();
  const { api } = warren;

  await test.step("Shift-click on Drives", async () => {
    await visit(page, warren, "/drives?sort=wear");
    const boxes = page.getByRole("checkbox", { name: /^Select rabbit/ });
    await boxes.nth(0).click();
    await boxes.nth(1).click({ modifiers: ["Shift"] });
    await expect(page.getByRole("region", { name: "Selection" })).toContainText("2 selected rabbit[1,5]");
  });

  await test.step("a start time that has passed is named in the viewer's zone", async () => {
    const dialog = await openAction(page, "Drain");
    await dialog.root.getByRole("button", { name: "Plan it for later" }).click();
    await dialog.root.getByLabel("Start time").fill("2025-03-03T02:00");
    await dialog.root.getByRole("button", { name: "Preview" }).click();
    await expect(dialog.root.getByRole("alert")).toContainText(/Mar 3 2025, 02:00, has passed/);
  });

  await test.step("Resume", async () => {
    const id = await api.start("disable", "rabbit2", { notBefore: new Date(Date.now() + 7_200_000).toISOString() });
    await api.post(`/operations/${id}/pause`);
    await visit(page, warren, `/operations/${id}`);
    await expect(page.getByRole("region", { name: "Coming up" })).toContainText("It is paused");
    await expect(page.getByRole("region", { name: "Coming up" })).not.toContainText("It starts");
    await page.getByRole("button", { name: "Resume" }).dblclick({ delay: 150 });
    await expect(page.getByRole("button", { name: "Pause" })).toBeEnabled();
    expect(await api.audit("action=pause")).toHaveLength(1);
    expect(await api.operation(id)).toMatchObject({ paused: null });
  });

  await test.step("Audit's filter", async () => {
    await carryOut(api, "disable", "rabbit4");
    await visit(page, warren, "/audit");
    const text = page.getByLabel("Text", { exact: true });
    await text.fill("rabbit4");
    await text.press("Enter");
    await expect(page.getByRole("main").getByRole("listitem")).toHaveCount(1);
    await expect(text).toBeFocused();
    await page.getByLabel("Person").fill("typed, and never applied");
    await page.getByRole("link", { name: "Clear" }).click();
    await expect(page.getByLabel("Person")).toHaveValue("");
    await expect(text).toHaveValue("");

    const asked: string[] = [];
    page.on("request", (request) => /audit(\.csv|\?limit=1$)/.test(request.url()) && asked.push(request.url()));
    await page.getByLabel("From", { exact: true }).pressSequentially("0303");
    await page.getByRole("link", { name: "CSV" }).click();
    await expect(page.getByLabel("From", { exact: true })).toBeFocused();
    expect(asked).toEqual([]);
  });

  await test.step("Clusters", async () => {
    await visit(page, warren, "/clusters");
    await expect(page.getByRole("main")).toContainText("of 5 rabbits in service");
    await page.route("**/api/v1/clusters", (route) => route.abort());
    await expect(page.getByText("Warren does not answer. This is the last view.")).toBeVisible();
    await expect(page.getByRole("main")).toContainText("of 5 rabbits in service");
  });

  await test.step("a page that cannot be drawn", async () => {
    await page.route("**/api/v1/pods", (route) => route.fulfill({ json: { pods: 1 } }));
    await page.goto(`${warren.url}/pods`);
    await expect(page.getByRole("heading")).toHaveText("This page has failed");
  });
});

test("one person's draft does not open for the next", async ({ page, context, fleet, cluster, warrens }) => {
  test.skip(!cluster.real, "needs token reviews");
  await fleet.addRabbits(1);
  const warren = await warrens.start(["--auth", "cluster"], { user: "admin" });
  await page.goto(`${warren.url}/rabbits/rabbit1`);
  await entering(page, () => submitToken(page, cluster.tokens.operator));
  const dialog = await openAction(page, "Disable");
  await context.clearCookies();
  await dialog.confirm({ reason: "fan noise" });
  await dialog.root.getByRole("button", { name: "Sign in again" }).click();
  await entering(page, () => submitToken(page, cluster.tokens.admin));
  await expect.poll(() => page.evaluate(() => sessionStorage.length)).toBe(0);
  await expect(actionDialog(page).root).toBeHidden();
});
