// Whether the wall's memory grows with what it has shown.
import { setTimeout as sleep } from "node:timers/promises";
import type { CDPSession } from "@playwright/test";
import { report } from "./figures";
import { launchBrowser, openPage } from "./first-rows";
import type { Lab } from "./lab";

const [ROUNDS, CHANGES_A_ROUND] = [4, 1000];

async function held(session: CDPSession) {
  await session.send("HeapProfiler.collectGarbage");
  const [{ usedSize }, { nodes }] = [
    await session.send("Runtime.getHeapUsage"),
    await session.send("Memory.getDOMCounters"),
  ];
  return `${(usedSize / 2 ** 20).toFixed(1)} MiB and ${nodes} nodes`;
}

export async function wall(lab: Lab) {
  const browser = await launchBrowser();
  await lab
    .withWarren(async (warren) => {
      const page = await openPage(browser, warren, "/wall");
      const session = await page.context().newCDPSession(page);
      for (let round = 1; round <= ROUNDS; round++) {
        for (let change = 0; change < CHANGES_A_ROUND; change++) {
          const state = Math.floor(change / 10) % 2 === 0 ? "Disabled" : "Enabled";
          await lab.fleet.patchStorage(lab.idle[change % 10] ?? "", { spec: { state } });
          await sleep(20);
        }
        await sleep(3000);
        report(
          `The wall's page after ${round * CHANGES_A_ROUND} changes`,
          await held(session),
          "after a garbage collection",
        );
      }
    })
    .finally(() => browser.close());
}
