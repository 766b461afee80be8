import type { NodeObject } from "@/lib/model/objects/objects";

type Place = Pick<NodeObject, "labels" | "taints">;

/**
 * The labels and taints to use for a rabbit that has no Node. It is still in its cabinet, so it keeps those of its last
 * Node, and stays in its groups for limits, selectors and the map. The labels `given` with --label override those, and
 * apply even if Warren has never seen the Node.
 */
export const placeWithoutNode = (lastNode: Place | undefined, given: Place["labels"] | undefined): Place => ({
  labels: { ...lastNode?.labels, ...given },
  taints: lastNode?.taints ?? [],
});
