import { setTimeout as sleep } from "node:timers/promises";
import type { Browser, Page } from "@playwright/test";
import type { Warren } from "../support/warren";
import { median, ms, percentile, repeat, report, sideBySide, timed } from "./figures";
import { launchBrowser, openPage, timeToFirstRows } from "./first-rows";
import type { Lab } from "./lab";

async function firstRows(lab: Lab, browser: Browser, warren: Warren) {
  const load = () => timeToFirstRows(browser, warren);
  const [ours, kubectl] = await sideBySide(7, load, () => timed(() => lab.kubectl("get", "storages")));
  report(
    "Browser, empty cache, to first rows",
    ms(ours),
    `kubectl get storages ${ms(kubectl)}: ratio ${(ours / kubectl).toFixed(2)}`,
  );
}

async function changeToScreen({ fleet, idle }: Lab, page: Page) {
  const patches: number[] = [];
  const times = await repeat(60, async (round) => {
    const [name, state] = [idle[round >> 1] ?? "", round % 2 === 0 ? "Disabled" : "Enabled"];
    // Looked up once: in every frame, a search through a large map would be timed along with the page.
    const shown = page.evaluate<number>(`{
      const [cell, table] = ['[data-rabbit="${name}"]', "#rabbits tbody"].map((selector) => document.querySelector(selector));
      const disabled = () => [cell.ariaLabel.includes("Disabled"), /^${name}\\D.*Disabled|^${name}Disabled/.test(table.rows[0].textContent)];
      painted(() => disabled().every((is) => is === ${state === "Disabled"}));
    }`);
    await sleep(200);
    const sent = Date.now();
    patches.push(await timed(() => fleet.patchStorage(name, { spec: { state } })));
    return (await shown) - sent;
  });
  report(
    "Cluster change to table and map",
    ms(median(times)),
    `95th percentile ${ms(percentile(times, 0.95))}; the patch alone ${ms(median(patches))}`,
  );
}

async function interactions(page: Page) {
  const acts: Record<string, [event: string, act: (round: number) => Promise<void>]> = {
    Filter: ["input", (round) => page.getByRole("searchbox").fill(round % 2 === 0 ? `rabbit${round / 2 + 1}` : "")],
    Sort: [
      "click",
      (round) =>
        page
          .locator("th button")
          .nth(round % 2 === 0 ? 3 : 0)
          .click(),
    ],
    "Select one": [
      "click",
      (round) =>
        page
          .locator("tbody input")
          .nth(round % 4)
          .click(),
    ],
    "Select all": ["click", () => page.locator("thead input").click()],
  };
  for (const [name, [event, act]] of Object.entries(acts)) {
    const times = await repeat(12, async (round) => {
      await page.evaluate(`void (window.took = new Promise((resolve) => addEventListener("${event}", () => {
        const heard = performance.timeOrigin + performance.now();
        painted(() => true).then((time) => resolve(time - heard));
      }, { once: true, capture: true })))`);
      await act(round);
      await sleep(500);
      return page.evaluate<number>("took");
    });
    report(`${name}, to the table's next frame`, ms(median(times)), `slowest of 12: ${ms(Math.max(...times))}`);
  }
}

export async function screens(lab: Lab) {
  const browser = await launchBrowser();
  await lab
    .withWarren(async (warren) => {
      await firstRows(lab, browser, warren);
      const page = await openPage(browser, warren);
      await sleep(3000);
      await changeToScreen(lab, page);
      await interactions(page);
    })
    .finally(() => browser.close());
}
