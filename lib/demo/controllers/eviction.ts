import { tolerates } from "@/lib/model/pods/tolerations";
import type { Node, Pod } from "@/lib/demo/kinds";
import type { Controller } from "./controller";

/** For each taint only the first matching toleration counts, as in Kubernetes. */
function secondsTolerated(pod: Pod, node: Node | undefined) {
  const seconds = (node?.spec?.taints ?? [])
    .filter(({ effect }) => effect === "NoExecute")
    .map((taint) => pod.spec.tolerations?.find((toleration) => tolerates(toleration, taint)))
    .map((toleration) => (toleration ? (toleration.tolerationSeconds ?? Infinity) : 0));
  return Math.min(...seconds);
}

/** Stands in for Kubernetes' taint eviction controller, which deletes the pods that a NoExecute taint drives off. */
export const evictionController: Controller = async ({ client, mirror }) => {
  const [pods, nodes] = await Promise.all([mirror("pods"), mirror("nodes")]);
  let taintedSince = new Map<string | undefined, number>();

  return function* () {
    const earlier = taintedSince;
    taintedSince = new Map();
    for (const pod of pods.values()) {
      const seconds = secondsTolerated(pod, nodes.get(pod.spec.nodeName ?? ""));
      if (seconds === Infinity || pod.metadata.deletionTimestamp) continue;
      const since = earlier.get(pod.metadata.uid) ?? Date.now();
      taintedSince.set(pod.metadata.uid, since);
      if (Date.now() >= since + seconds * 1000) yield client.delete("pods", pod.metadata);
    }
  };
};
