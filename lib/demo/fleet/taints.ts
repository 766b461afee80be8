import type { KubeClient } from "@/lib/demo/client/kube-client";
import type { Taint } from "@/lib/demo/kinds";

export const DRAIN_KEY = "cray.nnf.node.drain";
export const RABBIT_TAINT: Taint = { key: "cray.nnf.node", value: "true", effect: "NoSchedule" };

export const withBothEffects = (key: string, value?: string): Taint[] =>
  ["NoSchedule", "NoExecute"].map((effect) => ({ key, ...(value && { value }), effect }));

export function changeTaints(client: KubeClient, rabbit: string, change: (taints: Taint[]) => Taint[]) {
  return client.withFresh("nodes", { name: rabbit }, ({ metadata, spec }) =>
    client.patch("nodes", metadata, {
      metadata: { resourceVersion: metadata.resourceVersion },
      spec: { taints: change(spec?.taints ?? []) },
    }),
  );
}
