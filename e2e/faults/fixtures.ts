import type { Page } from "@playwright/test";
import { KINDS } from "@/lib/cluster/kinds/kinds";
import { test as base, expect } from "../support/fixtures";
import type { Script } from "../support/script";
import { type Proxy, startProxy } from "./proxy";

export { expect };

/** Warren promises to be right, or to say that it is stale, within this. */
export const IN_TIME = { timeout: 30_000 };
export const DISABLE = { spec: { state: "Disabled" } };

export const test = base.extend<{ apiProxy: Proxy & { kubeconfig: string } }>({
  apiProxy: async ({ cluster }, use) => {
    const apiProxy = await startProxy(cluster.server, cluster.caFile);
    await use({ ...apiProxy, kubeconfig: cluster.kubeconfig("operator", { server: apiProxy.url }) });
    apiProxy.stop();
  },
});

/** Warren is ready once it has its lists. A fault that is meant for its watches must wait until those are open too. */
export async function watching({ open }: Proxy) {
  const answered = () => open(/watch=true/).filter(({ response }) => response.headersSent).length;
  await expect.poll(answered, { intervals: [20] }).toBe(KINDS.length);
}

export const alarm = (page: Page) => page.getByRole("main").getByRole("alert");
export const headline = (page: Page) => page.getByRole("heading", { level: 1 });

export const overview = (script: Script) =>
  expect.poll(() => script.get("/overview"), { ...IN_TIME, intervals: [100] });

/** The whole record, oldest first, as "source action rabbit outcome". */
export function record(script: Script) {
  const lines = async () =>
    (await script.audit()).map(({ source, action, rabbit, outcome }) => `${source} ${action} ${rabbit} ${outcome}`);
  return expect.poll(lines, { ...IN_TIME, intervals: [100] });
}
