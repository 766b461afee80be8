import fs from "node:fs";
import { expect, type Page } from "@playwright/test";
import { test as base } from "../cluster/fixtures";
import { until } from "../cluster/processes";
import type { User } from "../cluster/rbac";
import type { Script } from "./script";
import { type Launch, TOKEN, Warren } from "./warren";

export { expect };

export const OWN_TAINT = "cray.nnf.node=true:NoSchedule";
export const STOPPED = ["cray.nnf.node.drain=true:NoSchedule", OWN_TAINT];
export const DRAINED = ["cray.nnf.node.drain=true:NoExecute", ...STOPPED];

/**
 * In seconds, for a deadline of Warren's, such as a settle time, where a spec must do something before it and then
 * wait for it to pass. On a busy machine a few requests can take most of this time. An `expect` waits longer than this.
 */
export const HEAD_START = 12;
export const inSeconds = (seconds: number) => new Date(Date.now() + seconds * 1000).toISOString();

interface Options {
  user?: User;
  kubeconfig?: string;
  /** Each Warren gets a new folder unless it is given another's. */
  dataDir?: string;
  env?: Launch["env"];
  /** False for a Warren that is not meant to get a full read of the cluster. */
  ready?: boolean;
  /** True for a Warren that the spec will `kill`. Killing a warm process would make the next spec warm up another. */
  ownProcess?: boolean;
}

interface Warrens {
  /** With no flags of the fixture's, and without waiting for anything. It gets a new process unless `warm` is true. */
  launch(launch: Launch, warm?: boolean): Warren;
  /**
   * On the test cluster, with `--settle 0s` and `--healthy-for 0s` unless the flags say otherwise. Where it can, it
   * runs in a warm process: one that has run Warren before, and so has nothing left to load.
   */
  start(flags?: string[], options?: Options): Promise<Warren & { dataDir: string }>;
}

export const test = base.extend<{ warrens: Warrens }>({
  warrens: async ({ cluster }, use, info) => {
    const all: Warren[] = [];
    function launch(given: Launch, warm = false) {
      const warren = new Warren(given, warm);
      all.push(warren);
      return warren;
    }
    await use({
      launch,
      async start(
        flags = [],
        { user = "operator", kubeconfig = cluster.kubeconfig(user), env, ready = true, ownProcess, ...options } = {},
      ) {
        const dataDir = options.dataDir ?? fs.mkdtempSync(`${cluster.dir}/warren-`);
        const usual = [
          "--kubeconfig",
          kubeconfig,
          "--data-dir",
          dataDir,
          "--port",
          "0",
          "--settle",
          "0s",
          "--healthy-for",
          "0s",
        ];
        // Node reads its own variables only as it starts, so a warm process can be given none but Warren's.
        const fitsWarmProcess = Object.entries(env ?? {}).every(([name, value]) => name.startsWith("WARREN_") && value);
        const warren = launch({ flags: [...usual, ...flags], env }, fitsWarmProcess && !ownProcess);
        await warren.listening();
        if (ready) await until("Warren to be ready", async () => (await fetch(`${warren.url}/readyz`)).ok);
        return Object.assign(warren, { dataDir });
      },
    });
    await Promise.all(all.map((warren) => (warren.warm && warren.url ? warren.stop() : warren.kill("SIGKILL"))));
    if (info.status !== info.expectedStatus) {
      for (const { stderr } of all) fs.appendFileSync(info.outputPath("warren.log"), stderr);
    }
  },
});

/**
 * Runs a spec on the demo's API in place of a real one. That is for a spec with so much data that a real API server would
 * spend far longer on it than Warren does, and for one in which the cluster only gives the pages something to show.
 */
export const onEmbeddedApi = test.extend({ embedded: true });

/** Signs in with the start-up link, and waits until the page is live, as it takes no clicks before that. */
export async function visit(page: Page, { url }: Warren, path = "/") {
  const streaming = page.waitForResponse((response) => response.url().endsWith("/api/v1/stream"));
  await page.goto(`${url}${path}${path.includes("?") ? "&" : "?"}token=${TOKEN}`);
  await streaming;
}

/** Waits until the fleet page has noted the time of this visit. "Since your last visit" will tell of what follows. */
export const visitHasBegun = (page: Page) =>
  expect.poll(() => page.evaluate(() => localStorage.getItem("warren.fleet-seen"))).not.toBeNull();

/**
 * Tells the page that its tab is hidden or shown, which a headless browser never does by itself. Use it to end a visit
 * at a known time. With `goto`, the old page would hear that it is hidden only after `goto` has returned.
 */
export const setHidden = (page: Page, hidden: boolean) =>
  page.evaluate((value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  }, hidden);

/** Resolves to the operation once it is in that state. */
export async function reaches(script: Script, id: string, state: string, timeout = 20_000) {
  await expect.poll(() => script.operation(id), { timeout, intervals: [50, 100, 250] }).toMatchObject({ state });
  return script.operation(id);
}

/** Starts an action and waits until it is done. */
export async function carryOut(script: Script, ...request: Parameters<Script["start"]>) {
  return reaches(script, await script.start(...request), "done");
}

/** Waits until Warren's view of a rabbit has caught up with a change. */
export function shows(script: Script, rabbit: string, fields: Record<string, unknown>) {
  return expect.poll(() => script.rabbit(rabbit), { intervals: [50, 100, 250] }).toMatchObject(fields);
}
