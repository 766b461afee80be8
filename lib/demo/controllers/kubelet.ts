import { runningStatus } from "@/lib/demo/fleet/workloads";
import { hasFinished, isReady } from "@/lib/demo/kinds";
import type { Controller } from "./controller";

/** Stands in for the kubelets of Ready Nodes: it starts new pods, and finishes deleting those that are Terminating. */
export const kubeletController: Controller = async ({ client, mirror }) => {
  const [pods, nodes] = await Promise.all([mirror("pods"), mirror("nodes")]);
  const kubelet = client.as("kubelet");

  return function* () {
    for (const pod of pods.values()) {
      const { metadata, spec } = pod;
      if (!isReady(nodes.get(spec.nodeName ?? ""))) continue;
      if (metadata.deletionTimestamp) {
        if (!metadata.finalizers) yield kubelet.delete("pods", metadata, 0);
      } else if (!isReady(pod) && !hasFinished(pod) && !pod.status?.containerStatuses) {
        // A pod with container statuses was put into a crash loop on purpose, and stays in it.
        yield kubelet.patchStatus("pods", metadata, runningStatus());
      }
    }
  };
};
