import type { NodeObject } from "@/lib/model/objects/objects";

type Place = Pick<NodeObject, "labels" | "taints">;

/**
 * A rabbit stays in its cabinet when its Node is deleted, so it keeps its groups in limits, selectors and the map. The
 * labels of --label come on top, and hold also for a Node that Warren has never seen.
 */
export const placeWithoutNode = (lastNode: Place | undefined, given: Place["labels"] | undefined): Place => ({
  labels: { ...lastNode?.labels, ...given },
  taints: lastNode?.taints ?? [],
});
