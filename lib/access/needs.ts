// The Kubernetes permissions that each thing in Warren calls for.
import { RESOURCES } from "@/lib/cluster/resources";
import type { Permission } from "@/lib/cluster/reviews";
import { present } from "@/lib/common/collections";
import { type Action, takesOut } from "@/lib/maintenance/actions";
import { type Change, targetOf } from "@/lib/maintenance/changes";
import type { Kind } from "@/lib/rabbits/objects";
import { terminatingPods } from "@/lib/rabbits/pods";
import type { Rabbit } from "@/lib/rabbits/rabbit";
import type { Settings } from "@/lib/settings/settings";

/** No API server serves this group. It exists only in RBAC rules. */
const WARREN_GROUP = "warren.nnf";

function on(verb: string, resource: Kind, rest: Partial<Permission> = {}): Permission {
  const { group, namespace } = RESOURCES[resource];
  return { verb, group, resource, namespace, ...rest };
}

export const TO_VIEW = (["storages", "nodes", "pods", "workflows"] as const).map((kind) => on("list", kind));
export const TO_OVERRIDE: Permission = { verb: "override", group: WARREN_GROUP, resource: "limits" };
export const TO_PAUSE_RULES: Permission = { verb: "pause", group: WARREN_GROUP, resource: "rules" };

export function neededForChange(change: Change, rabbit: string): Permission {
  if (!("pod" in change)) return on("patch", targetOf(change), { name: rabbit });
  const { namespace, name } = change.pod;
  return change.kind === "evict"
    ? on("create", "pods", { subresource: "eviction", namespace, name })
    : on("delete", "pods", { namespace, name });
}

/** Everything that the action may come to write, as a waiting step can take another way than its preview did. */
export function neededForAction(action: Action, rabbit: Rabbit, settings: Settings): Permission[] {
  if (action === "clear-pods") {
    return terminatingPods(rabbit).map(({ namespace, name }) => on("delete", "pods", { namespace, name }));
  }
  const hints = settings.usePreferredNoScheduleTaint && takesOut(action);
  const evictsFrom = action === "drain" && settings.drainScope === "namespaces" ? settings.managedNamespaces : [];
  return present([
    !["cordon", "uncordon", "drain-csi"].includes(action) && on("patch", "storages", { name: rabbit.name }),
    (hints || !["disable", "enable"].includes(action)) && on("patch", "nodes", { name: rabbit.name }),
    ...evictsFrom.map((namespace) => on("create", "pods", { subresource: "eviction", namespace })),
  ]);
}
