import { test as base } from "@playwright/test";
import { Fleet } from "./fleet";
import "./quick-tls.js";
import { startCluster, type TestCluster } from "./test-cluster";

type Fixtures = { embedded: boolean; cluster: TestCluster; fleet: Fleet };

export const test = base.extend<Fixtures, { workersCluster: TestCluster }>({
  /** True for the embedded API even where a real one is to be had. */
  embedded: [false, { option: true }],

  // Specs that differ in a fixture of this scope get workers of their own, and so start more API servers.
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
