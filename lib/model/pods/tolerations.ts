import type { Taint, Toleration } from "@/lib/model/objects/objects";

/** Kubernetes' own rule: an empty key or effect matches any, and the operator defaults to Equal. */
export function tolerates(toleration: Toleration, taint: Taint): boolean {
  if (toleration.effect && toleration.effect !== taint.effect) return false;
  if (toleration.key && toleration.key !== taint.key) return false;
  if (toleration.operator === "Exists") return true;
  return (toleration.operator || "Equal") === "Equal" && (toleration.value ?? "") === (taint.value ?? "");
}

/**
 * How long a running pod stays under these taints: 0 is evicted at once, Infinity never.
 * The eviction controller takes the first toleration that matches each taint, not the most generous.
 */
export function secondsUntilEvicted(tolerations: Toleration[], taints: Taint[]): number {
  const stays = taints
    .filter(({ effect }) => effect === "NoExecute")
    .map((taint) => {
      const match = tolerations.find((toleration) => tolerates(toleration, taint));
      return match ? Math.max(0, match.tolerationSeconds ?? Infinity) : 0;
    });
  return Math.min(...stays);
}

/** The taints that keep a new pod with these tolerations off the node. */
export function keptOffBy(tolerations: Toleration[], taints: Taint[]): Taint[] {
  return taints.filter(
    (taint) => taint.effect !== "PreferNoSchedule" && !tolerations.some((toleration) => tolerates(toleration, taint)),
  );
}
