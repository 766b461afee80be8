// Storage that has outlived its owner. Nothing frees it by itself.
import type { NodeStorage } from "@/lib/cluster/kinds/job-parts";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import type { Leftover } from "@/lib/model/jobs/jobs";
import type { ObjectIndex } from "@/lib/model/objects/object-index";
import { nameIn } from "@/lib/model/objects/objects";

const OWNER_KINDS = ["workflows", "servers", "persistentstorageinstances"] as const;
export const canTellOwners = ({ readable }: ObjectIndex) => OWNER_KINDS.every((kind) => readable.has(kind));

export function leftoverServers({ readable, tables }: ObjectIndex): Leftover[] {
  if (!readable.has("servers")) return [];
  return tables.servers.all().flatMap(({ owner: { kind, key }, allocations }) => {
    if (kind !== "workflow" && kind !== "persistent") return [];
    const owners = kind === "workflow" ? "workflows" : "persistentstorageinstances";
    if (!readable.has(owners) || tables[owners].get(key)) return [];
    return Object.entries(allocations).flatMap(([rabbit, bytes]) =>
      bytes > 0 ? { rabbit, kind, name: nameIn(key), bytes } : [],
    );
  });
}

/**
 * The Workflow's label alone cannot tell: a persistent file system's storage keeps the labels of the job that made it,
 * long after that job is gone.
 */
export function hasOwner({ tables }: ObjectIndex, { owner = "", workflow = "" }: NodeStorage): boolean {
  return Boolean(
    tables.workflows.get(workflow) ??
    tables.servers.get(owner) ??
    tables.persistentstorageinstances.get(owner) ??
    tables.servers.tagged(`workflow/${workflow}`)[0],
  );
}

/** The size is unknown if that of any part is. */
export const totalOf = (leftovers: Leftover[]) => ({
  rabbits: compressHostlist(leftovers.map(({ rabbit }) => rabbit)),
  bytes: leftovers.reduce<number | null>((sum, { bytes }) => (sum === null || bytes === null ? null : sum + bytes), 0),
});
