import { test as base } from "@playwright/test";
import { Fleet } from "./fleet";
import "./quick-tls.js";
import { startCluster, type TestCluster } from "./test-cluster";

type Fixtures = { embedded: boolean; cluster: TestCluster; fleet: Fleet };

export const test = base.extend<Fixtures, { workersCluster: TestCluster }>({
  /** True for the embedded API even where a real one is to be had. */
  embedded: [false, { option: true }],

  // One API server for each worker. Give this fixture no options: Playwright would start new workers, and so new API
  // servers, for each set of them.
  workersCluster: [
    async ({}, use) => {
      const cluster = await startCluster({ thrifty: true });
      await use(cluster);
      await cluster.stop();
    },
    { scope: "worker", timeout: 120_000 },
  ],

  cluster: async ({ embedded, workersCluster }, use) => {
    const cluster = embedded ? await startCluster({ embedded }) : workersCluster;
    await use(cluster);
    if (embedded) await cluster.stop();
  },

  fleet: async ({ cluster }, use) => {
    await cluster.reset();
    await use(new Fleet(cluster));
  },
});
