import { defineConfig } from "@playwright/test";
import { findBrowser } from "../scripts/browser.js";

export const OFFLINE = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
];
/** A spec's page is closed so soon that optimizing its scripts would cost more time than it saves. */
const SHORT_LIVED = "--js-flags=--no-opt --no-maglev --single-threaded";

export default defineConfig({
  testDir: ".",
  testMatch: "*.spec.ts",
  outputDir: "../test-results",
  globalSetup: "./cluster/global-setup.ts",
  // The suite is timed on two cores. More than half of a worker's time goes on waiting for one of Warren's own deadlines,
  // so it takes this many to keep both busy. Files start in the order of their paths: artifacts/ has the longest spec.
  workers: 5,
  fullyParallel: true,
  retries: 0,
  forbidOnly: Boolean(process.env.CI),
  reporter: [["list"], ["./support/skips-reporter.ts"]],
  // These end a spec that hangs, and say nothing of speed. Beside the others, a spec takes five times as long as alone.
  timeout: 300_000,
  expect: { timeout: 20_000 },
  use: {
    launchOptions: {
      executablePath: findBrowser(),
      args: [...OFFLINE, SHORT_LIVED],
    },
  },
});
