import { belongsOn, daemonPod } from "@/lib/demo/fleet/workloads";
import type { Controller } from "./controller";

/** Stands in for Kubernetes' DaemonSet controller. It only creates missing pods. */
export const daemonSetController: Controller = async ({ client, mirror }) => {
  const [daemonSets, pods, nodes] = await Promise.all([mirror("daemonsets"), mirror("pods"), mirror("nodes")]);
  const controllerManager = client.as("kube-controller-manager");

  return function* () {
    for (const daemonSet of daemonSets.values()) {
      // A Terminating pod still counts, so its replacement comes only once it is gone.
      const occupied = new Set(
        [...pods.values()]
          .filter(({ metadata }) => metadata.ownerReferences?.some(({ uid }) => uid === daemonSet.metadata.uid))
          .map(({ spec }) => spec.nodeName),
      );
      for (const [name, node] of nodes) {
        if (!occupied.has(name) && belongsOn(daemonSet, node)) {
          yield controllerManager.create("pods", daemonPod(daemonSet, name));
        }
      }
    }
  };
};
