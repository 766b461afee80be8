// What must be read fresh before a write. A guard that looks at anything more must have it added here.
import { unique } from "@/lib/common/collections";
import { JOB_KINDS } from "@/lib/rabbits/jobs";
import type { Kind } from "@/lib/rabbits/objects";
import type { DrainPolicy } from "@/lib/rabbits/rabbit";
import type { Action } from "./actions";

/** What each action's stages and guards read, beyond the Storage and the Node. */
const KINDS_OF: Record<Action, Kind[]> = {
  disable: ["servers"],
  enable: ["nnfnodes"],
  drain: [...JOB_KINDS, "pods"],
  undrain: [],
  restore: ["nnfnodes", "pods", "daemonsets"],
  "drain-csi": [...JOB_KINDS, "pods"],
  cordon: [],
  uncordon: [],
  "clear-pods": ["pods"],
};

export function freshNeeds(actions: Action[], { drainScope }: DrainPolicy) {
  const readingPods = actions.filter((action) => KINDS_OF[action].includes("pods"));
  return {
    kinds: unique(actions.flatMap((action) => KINDS_OF[action])),
    // A drain by taint is meant to evict them, so no decision of it turns on them.
    withoutNnfWorkers: drainScope === "node" && readingPods.every((action) => action === "drain"),
  };
}
