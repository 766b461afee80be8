import { expectAccessible } from "../support/accessibility";
import { expect, onEmbeddedApi, visit } from "../support/fixtures";

onEmbeddedApi(
  "a page of the manual leads to the contents, and those to each section",
  async ({ page, fleet, warrens }) => {
    await fleet.addRabbits(1);
    await visit(page, await warrens.start(), "/manual/hardware");
    await page.getByRole("link", { name: "Contents" }).click();
    await expect(page.getByRole("heading", { level: 1 })).toHaveText("Manual");
    await expectAccessible(page);
    await page.getByRole("link", { name: "Deadlines and back-off" }).click();
    await expect(page.getByRole("heading", { name: "Deadlines and back-off" })).toBeInViewport();
  },
);
