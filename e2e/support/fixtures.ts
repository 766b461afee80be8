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
 * In seconds, for a deadline of Warren's that a spec must first get ahead of and then wait for. A busy machine needs
 * most of it for a few requests, and an `expect` still outlasts it.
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
}

interface Warrens {
  /** In a new process, with no flags of the fixture's, and without waiting for anything. */
  launch(launch: Launch): Warren;
  /** On the test cluster, with `--settle 0s` and `--healthy-for 0s` unless the flags say otherwise. */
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
        { user = "operator", kubeconfig = cluster.kubeconfig(user), env, ready = true, ...options } = {},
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
        // Node reads its own variables as it starts, and a warm process can only be given more of Warren's.
        const warm = Object.entries(env ?? {}).every(([name, value]) => name.startsWith("WARREN_") && value);
        const warren = launch({ flags: [...usual, ...flags], env }, warm);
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

/** For a spec with so much data that a real API server would spend far longer on it than Warren does. */
export const onEmbeddedApi = test.extend({ embedded: true });

/** Signs in with the start-up link, and waits until the page is live, as it takes no clicks before that. */
export async function visit(page: Page, { url }: Warren, path = "/") {
  const streaming = page.waitForResponse((response) => response.url().endsWith("/api/v1/stream"));
  await page.goto(`${url}${path}${path.includes("?") ? "&" : "?"}token=${TOKEN}`);
  await streaming;
}

/** Waits until the fleet page has read what it missed. Whatever happens from then on is news. */
export const visitHasBegun = (page: Page) =>
  expect.poll(() => page.evaluate(() => localStorage.getItem("warren.fleet-seen"))).not.toBeNull();

/**
 * As when its tab goes behind another, which a headless browser never does. Going to another page is no way to end a
 * visit at a known time: the old page is told so only after `goto` has returned.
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
