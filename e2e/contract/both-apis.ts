import { DWS } from "@/lib/demo/catalog";
import type { KubeObject } from "@/lib/demo/kinds";
import { test } from "../cluster/fixtures";

export const NODES = "/api/v1/nodes";
export const PODS = "/api/v1/namespaces/default/pods";
export const BUDGETS = "/apis/policy/v1/namespaces/default/poddisruptionbudgets";
export const LEASES = "/apis/coordination.k8s.io/v1/namespaces/default/leases";
export const STORAGES = `/apis/${DWS}/v1alpha7/namespaces/default/storages`;
export const DISABLE = { spec: { state: "Disabled" } };
export const TAINTS = [{ key: "example.com/a", effect: "NoSchedule" }];

export const namesIn = ({ items }: { items: KubeObject[] }) => items.map(({ metadata }) => metadata.name);
export const failure = (status: number, reason: string) => ({ status, reason });

/** Declares the tests twice, on three rabbits. */
export function onBothApis(declare: () => void) {
  for (const embedded of [true, false]) {
    test.describe(embedded ? "the embedded API" : "a real API server", () => {
      test.use({ embedded });
      test.beforeEach(async ({ cluster, fleet }) => {
        test.skip(!embedded && !cluster.real, "No real API server");
        await fleet.addRabbits(3, { labels: (_, index) => (index < 2 ? { row: `r${index}` } : {}) });
      });
      declare();
    });
  }
}
