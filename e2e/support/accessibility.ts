import fs from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, type Page } from "@playwright/test";
import type Axe from "axe-core";

declare const axe: typeof Axe;
const AXE = fs.readFileSync(fileURLToPath(import.meta.resolve("axe-core/axe.min.js")), "utf8");

/** Dark and light differ in their colours alone, so only the rules about colour run twice. */
const SCANS = [
  ["dark", { runOnly: ["color-contrast", "link-in-text-block"] }],
  ["light", {}],
] satisfies ["dark" | "light", Axe.RunOptions][];

/** Scans the page as it is now, in dark and in light. */
export async function expectAccessible(page: Page) {
  // After a link is followed, Next streams the title in a moment after the page.
  await expect(page).toHaveTitle(/Warren$/);
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(AXE);
  for (const [colorScheme, rules] of SCANS) {
    await page.emulateMedia({ colorScheme });
    const found = await page.evaluate(async (rules) => {
      const { violations } = await axe.run({ ...rules, resultTypes: ["violations"], selectors: false });
      return violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}\n${node.failureSummary}`));
    }, rules);
    expect(found, `${page.url()} in ${colorScheme}`).toEqual([]);
  }
}
