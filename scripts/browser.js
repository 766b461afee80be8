// Finds a browser for the tests, gets one if there is none, or stops with the command that would help.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import path from "node:path";
import { chromium } from "@playwright/test";

const BROWSERS = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
/** On a new machine, automatic updates often hold apt's locks for the first minutes. */
const APT_GET = "apt-get -q -o DPkg::Lock::Timeout=300";
// That option does not cover the lock on the package lists. If the update meets it, another update is fetching the same
// lists, so the install is still worth trying.
const APT = `${APT_GET} update; ${APT_GET} install -y --no-install-recommends chromium-headless-shell fonts-liberation`;

/** @param {string[]} names */
export function findOnPath(...names) {
  const folders = (process.env.PATH ?? "").split(path.delimiter).filter(Boolean);
  return names.flatMap((name) => folders.map((folder) => path.join(folder, name))).find((file) => existsSync(file));
}

export const findBrowser = () =>
  process.env.WARREN_TEST_CHROMIUM ||
  findOnPath(...BROWSERS) ||
  [chromium.executablePath()].find((file) => existsSync(file));

/** @param {string} line */
const run = (line) =>
  spawnSync(line, { shell: true, stdio: ["ignore", 2, 2], env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" } });

/** A browser that Playwright has downloaded can be there and still not start, for lack of a system library. */
const starts = (browser = findBrowser()) => browser !== undefined && spawnSync(browser, ["--version"]).status === 0;

export function requireBrowser() {
  const hasApt = findOnPath("apt-get") !== undefined;
  const isRoot = process.getuid?.() === 0;
  if (!findBrowser() && hasApt && (isRoot || process.env.CI)) run(isRoot ? APT : `sudo -n sh -c '${APT}'`);
  if (!findBrowser()) run("npx playwright install --no-shell chromium");
  if (starts()) return;
  const help = process.env.WARREN_TEST_CHROMIUM
    ? "unset WARREN_TEST_CHROMIUM"
    : hasApt
      ? `sudo sh -c '${APT}'`
      : "npx playwright install --with-deps --no-shell chromium";
  console.error(
    `The tests need Chromium, and ${findBrowser() ?? "none"} can${findBrowser() ? "not" : ""} be started. Run:\n  ${help}`,
  );
  process.exit(1);
}
