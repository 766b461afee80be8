// Every right that Warren's own account needs under given settings. The chart's role grants these, which a test checks.
import { toReadLog } from "@/lib/maintenance/permissions/required";
import { JOB_PARTS } from "@/lib/cluster/kinds/job-parts";
import { KINDS, WATCHED } from "@/lib/cluster/kinds/kinds";
import { LEASE_NAME } from "@/lib/cluster/lease";
import type { Permission } from "@/lib/cluster/rights";
import { present } from "@/lib/common/collections";
import { TO_READ_RELEASE } from "@/lib/server/evidence/release";
import type { Kind } from "@/lib/model/objects/objects";
import type { Settings } from "@/lib/server/settings/settings";

/**
 * The rights for one purpose. `purpose` completes "Warren lacks the rights to". Without `vital` rights, Warren would
 * look healthy, but sign-ins or actions would fail or hang.
 */
export type Need = { purpose: string; vital?: true; rights: Permission[] };

const on = (verb: string, resource: Kind): Permission => {
  const { group, namespace, only: name } = WATCHED[resource];
  return { verb, group, resource, namespace, name };
};

export function needsOf(settings: Settings): Need[] {
  const { readOnly, auth, limits, drainScope, managedNamespaces, leaseNamespace: namespace } = settings;
  const lease = { group: "coordination.k8s.io", resource: "leases", namespace };
  return present<Need>([
    auth === "cluster" && {
      purpose: "sign anyone in",
      vital: true,
      rights: [
        { verb: "create", group: "authentication.k8s.io", resource: "tokenreviews" },
        { verb: "create", group: "authorization.k8s.io", resource: "subjectaccessreviews" },
      ],
    },
    !readOnly &&
      limits.length > 0 && {
        purpose: "take a rabbit out under its limits",
        vital: true,
        rights: [
          { ...lease, verb: "create" },
          ...["get", "update"].map((verb) => ({ ...lease, verb, name: LEASE_NAME })),
        ],
      },
    { purpose: "see the whole fleet", rights: KINDS.flatMap((kind) => [on("list", kind), on("watch", kind)]) },
    !readOnly && {
      purpose: "carry out every action",
      rights: [
        ...(["storages", "nodes", "nnfnodes", "workflows"] as const).map((kind) => on("get", kind)),
        on("patch", "storages"),
        on("patch", "nodes"),
        on("delete", "pods"),
        ...(drainScope === "namespaces" ? managedNamespaces : []).map((one) => ({
          ...on("create", "pods"),
          subresource: "eviction",
          namespace: one,
        })),
        ...(auth === "cluster" ? [{ verb: "create", group: "", resource: "events", namespace: "default" }] : []),
      ],
    },
    {
      purpose: "explain stuck jobs",
      rights: Object.entries(JOB_PARTS).map(([resource, { group }]) => ({ verb: "list", group, resource })),
    },
    {
      purpose: "show Events, logs and NNF's release",
      rights: [{ verb: "list", group: "", resource: "events" }, toReadLog({}), TO_READ_RELEASE],
    },
  ]);
}

export const rightInWords = ({ verb, group, resource, subresource, namespace }: Permission) =>
  `${verb} ${resource}${group && `.${group}`}${subresource ? `/${subresource}` : ""}${namespace ? ` in ${namespace}` : ""}`;
