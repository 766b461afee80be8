import type { PodObject, Taint } from "./objects";

export type PodName = Pick<PodObject, "namespace" | "name" | "uid">;

/** One request of Warren's that changes an object in the cluster. A null annotation removes that key. */
export type Write =
  | { on: "storages"; annotations: Record<string, string | null>; state?: "Enabled" | "Disabled" }
  | { on: "nodes"; taints: Taint[] }
  | { on: "nodes"; unschedulable: boolean }
  | { on: "pods"; how: "evict" | "delete-pod"; pod: PodName };
