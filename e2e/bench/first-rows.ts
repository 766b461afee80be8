// How long a page takes to show its first rows in a browser with an empty cache.
import { setTimeout as sleep } from "node:timers/promises";
import { type Browser, chromium } from "@playwright/test";
import { findBrowser, findOnPath } from "../../scripts/browser.js";
import { OFFLINE } from "../playwright.config";
import { TOKEN, type Warren } from "../support/warren";
import { ms, report, sideBySide } from "./figures";

/** Gives the page `painted(test)`: the wall-clock time just after the first frame in which the test holds. */
const PAINTED = `window.painted = (test) => new Promise(function look(resolve) {
  const now = () => resolve(performance.timeOrigin + performance.now());
  requestAnimationFrame(() => test() ? scheduler.postTask(now, { priority: "user-blocking" }) : look(resolve));
});
window.firstRows = painted(() => document.querySelector("tbody a")).then((time) => time - performance.timeOrigin);`;

/** Opening or closing a window keeps both cores busy for a moment, which would be charged to whatever is timed next. */
const BROWSER_SETTLES = 1500;

/** The whole browser, as operators have it, and not the headless shell that the specs prefer, if there is one. */
export const launchBrowser = () =>
  chromium.launch({
    args: OFFLINE,
    executablePath: findOnPath("chromium", "chromium-browser") ?? findBrowser(),
  });

export async function openPage(browser: Browser, { url }: Warren, path = "/") {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.addInitScript(PAINTED);
  await sleep(BROWSER_SETTLES);
  const live = page.waitForResponse(/\/stream$/);
  await page.goto(`${url}${path}${path.includes("?") ? "&" : "?"}token=${TOKEN}`);
  await live;
  return page;
}

export async function timeToFirstRows(browser: Browser, warren: Warren, path = "/") {
  const page = await openPage(browser, warren, path);
  const time = await page.evaluate<number>("firstRows");
  await page.close();
  await sleep(BROWSER_SETTLES);
  return time;
}

export async function reportBesideFleetPage(what: string, warren: Warren, path: string) {
  const browser = await launchBrowser();
  const [ours, fleet] = await sideBySide(
    7,
    () => timeToFirstRows(browser, warren, path),
    () => timeToFirstRows(browser, warren),
  ).finally(() => browser.close());
  report(`${what}, to first rows`, ms(ours), `the fleet page ${ms(fleet)}: ratio ${(ours / fleet).toFixed(2)}`);
}
