import { test as base } from "@playwright/test";
import { Fleet } from "./fleet";
import { startCluster, type TestCluster } from "./test-cluster";

export const test = base.extend<{ fleet: Fleet }, { cluster: TestCluster; embedded: boolean }>({
  /** Overridden to get the embedded API even where a real one is to be had. */
  embedded: [false, { scope: "worker", option: true }],

  cluster: [
    async ({ embedded }, use) => {
      const cluster = await startCluster({ embedded });
      await use(cluster);
      await cluster.stop();
    },
    { scope: "worker", timeout: 120_000 },
  ],

  fleet: async ({ cluster }, use) => {
    await cluster.reset();
    await use(new Fleet(cluster));
  },
});
