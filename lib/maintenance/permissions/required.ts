// Which Kubernetes permissions a person needs for each thing that they can do in Warren.
import { WATCHED } from "@/lib/cluster/kinds/kinds";
import type { Permission } from "@/lib/cluster/rights";
import { unique } from "@/lib/common/collections";
import { DESCRIPTORS, takesOut } from "@/lib/maintenance/actions/actions";
import { type Change, targetOf } from "@/lib/maintenance/actions/changes";
import type { Action } from "@/lib/model/actions/names";
import type { Kind } from "@/lib/model/objects/objects";
import { terminatingPods } from "@/lib/model/pods/pods";
import type { DrainPolicy, Rabbit } from "@/lib/model/rabbits/rabbit";

/** No API server serves this group. It exists only in RBAC rules. */
const WARREN_GROUP = "warren.nnf";

function on(verb: string, resource: Kind, rest: Partial<Permission> = {}): Permission {
  const { group, namespace } = WATCHED[resource];
  return { verb, group, resource, namespace, ...rest };
}

export const TO_VIEW = (["storages", "nodes", "pods", "workflows"] as const).map((kind) => on("list", kind));
export const TO_DISABLE_ANY = on("patch", "storages");
export const TO_OVERRIDE: Permission = { verb: "override", group: WARREN_GROUP, resource: "limits" };
export const TO_PAUSE_RULES: Permission = { verb: "pause", group: WARREN_GROUP, resource: "rules" };
export const TO_REPORT_FLUX: Permission = { verb: "report", group: WARREN_GROUP, resource: "flux" };
export const TO_MANAGE_COMPUTES: Permission = { verb: "manage", group: WARREN_GROUP, resource: "computes" };

/** The right to have a worker run this command. A role can be limited to some commands by `resourceNames`. */
export const toRun = (name: string): Permission => ({ verb: "run", group: WARREN_GROUP, resource: "commands", name });

export const toReadLog = ({ namespace, name }: { namespace?: string; name?: string }) =>
  on("get", "pods", { subresource: "log", namespace, name });

export function neededForChange(change: Change, rabbit: string): Permission {
  if (!("pod" in change)) return on("patch", targetOf(change), { name: rabbit });
  const { namespace, name } = change.pod;
  return change.kind === "evict"
    ? on("create", "pods", { subresource: "eviction", namespace, name })
    : on("delete", "pods", { namespace, name });
}

/** The settings that change what an action may come to write, and so which rights it takes. */
export type RightsPolicy = Pick<DrainPolicy, "drainScope" | "managedNamespaces"> & {
  usePreferredNoScheduleTaint: boolean;
};

/** The rights for all that the action may come to write on this rabbit, and not only for what its preview shows. */
export function neededForAction(
  action: Action,
  rabbit: Pick<Rabbit, "name" | "pods">,
  settings: RightsPolicy,
): Permission[] {
  const marks = settings.usePreferredNoScheduleTaint && takesOut(action);
  return unique([...DESCRIPTORS[action].writes, ...(marks ? (["nodes"] as const) : [])]).flatMap((writes) => {
    if (writes === "storages" || writes === "nodes") return on("patch", writes, { name: rabbit.name });
    if (writes === "evictions") {
      const namespaces = settings.drainScope === "namespaces" ? settings.managedNamespaces : [];
      return namespaces.map((namespace) => on("create", "pods", { subresource: "eviction", namespace }));
    }
    const pods = terminatingPods(rabbit);
    // Where no pod is known, only the right to delete any pod is sure to cover those that the request is about.
    return pods.length === 0
      ? on("delete", "pods")
      : pods.map(({ namespace, name }) => on("delete", "pods", { namespace, name }));
  });
}
