import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "@playwright/test";
import { setHidden } from "../support/fixtures";
import { TOKEN } from "../support/warren";
import { alarm, test as base, DISABLE, expect, headline, IN_TIME } from "./fixtures";
import { hangUp, type Proxy, startProxy } from "./proxy";

const STREAM = /^GET \/api\/v1\/stream/;
const LOST = "This page has not heard from Warren since";

/** `link` is the network between the browser and a Warren with three rabbits. No fault here is the cluster's. */
const test = base.extend<{ link: Proxy }>({
  embedded: true,
  link: async ({ fleet, warrens }, use) => {
    await fleet.addRabbits(3);
    const link = await startProxy((await warrens.start()).url);
    await use(link);
    link.stop();
  },
});

async function open(page: Page, link: Proxy, path = "/") {
  await page.goto(`${link.url}${path}?token=${TOKEN}`);
  await expect.poll(() => link.open(STREAM).length).toBeGreaterThan(0);
}

test("a browser that wakes from sleep says that it is stale, then catches up", async ({ page, fleet, link }) => {
  await page.clock.install();
  await open(page, link);
  await fleet.patchStorage("rabbit1", DISABLE);
  await expect(headline(page)).toContainText("2 of 3");

  const reconnect = link.when(/./, hangUp);
  for (const stream of link.open(STREAM)) stream.silence();
  await fleet.patchStorage("rabbit2", DISABLE);
  // As in sleep, the clock moves on and no timer fires.
  await page.clock.setSystemTime(Date.now() + 3_600_000);
  await expect(alarm(page)).toContainText(LOST);
  await expect(headline(page)).toContainText("2 of 3");

  reconnect();
  await expect(headline(page)).toContainText("1 of 3", IN_TIME);
  await expect(alarm(page)).toBeHidden();
});

test("a browser that hears ever older news says that it is stale, then catches up", async ({ page, fleet, link }) => {
  link.when(
    STREAM,
    async (stream) => {
      const reply = await stream.forward();
      stream.response.writeHead(200, reply.headers);
      let pending = "";
      for await (const chunk of reply) {
        const events = (pending + chunk).split("\n\n");
        pending = events.pop() ?? "";
        for (const event of events) {
          stream.response.write(`${event}\n\n`);
          await sleep(1000);
        }
      }
    },
    1,
  );
  await open(page, link);
  const reconnect = link.when(STREAM, hangUp);
  // The link passes one event a second, so these keep it busy for over a minute. The page falls behind, but the stream
  // never falls silent.
  for (let change = 1; change <= 70; change++) {
    await fleet.patchStorageStatus("rabbit2", { capacity: change * 2 ** 40 });
    await sleep(20);
  }
  await fleet.patchStorage("rabbit1", DISABLE);
  await expect(alarm(page)).toContainText(LOST, IN_TIME);

  reconnect();
  await expect(headline(page)).toContainText("2 of 3", IN_TIME);
  await expect(alarm(page)).toBeHidden();
});

// A browser opens at most six connections to one server, so seven streams would stall it.
test("seven tabs share one stream, and go on when the tab that held it closes", async ({ context, fleet, link }) => {
  const tabs: Page[] = [];
  for (let count = 0; count < 7; count++) {
    const tab = await context.newPage();
    await open(tab, link);
    tabs.push(tab);
  }
  await fleet.patchStorage("rabbit1", DISABLE);
  for (const tab of tabs) await expect(headline(tab)).toContainText("2 of 3");
  expect(link.open(STREAM)).toHaveLength(1);

  await tabs.shift()?.close();
  await fleet.patchStorage("rabbit2", DISABLE);
  for (const tab of tabs) {
    await expect(headline(tab)).toContainText("1 of 3");
    await expect(alarm(tab)).toBeHidden();
  }
  expect(link.open(STREAM)).toHaveLength(1);
});

test("a hidden tab holds no stream, and catches up when it is shown", async ({ page, fleet, link }) => {
  await open(page, link);
  await setHidden(page, true);
  await expect.poll(() => link.open(STREAM).length).toBe(0);
  await fleet.patchStorage("rabbit1", DISABLE);
  await setHidden(page, false);
  await expect(headline(page)).toContainText("2 of 3");
});
