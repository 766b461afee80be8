// The only requests that change a rabbit.
import type { Raw } from "@/lib/cluster/raw";
import type { Resources } from "@/lib/cluster/resources";
import { SLIM } from "@/lib/cluster/slim";
import type { Write } from "@/lib/maintenance/changes";
import type { ObjectIndex } from "@/lib/rabbits/object-index";
import type { Rabbit } from "@/lib/rabbits/rabbit";

const PATCH_OPTIONS = { fieldManager: "warren", fieldValidation: "Strict" };

/** The version that a write is conditional on. A pod is pinned by its UID instead. */
export const versionFor = ({ storage, node }: Rabbit, on: Write["on"]) =>
  (on === "storages" ? storage.resourceVersion : on === "nodes" ? node?.resourceVersion : undefined) ?? "";

/** Brings `index` up to date with the reply. */
export async function sendWrite(resources: Resources, write: Write, rabbit: Rabbit, index: ObjectIndex): Promise<void> {
  const { api } = resources;
  if (write.on === "pods") {
    const { namespace, name, uid } = write.pod;
    const path = `/api/v1/namespaces/${namespace}/pods/${name}`;
    const pod = index.tables.pods.get(`${namespace}/${name}`);
    if (write.how === "evict") {
      const eviction = { apiVersion: "policy/v1", kind: "Eviction", metadata: { namespace, name } };
      await api.write("POST", `${path}/eviction`, { ...eviction, deleteOptions: { preconditions: { uid } } });
      if (pod) index.put("pods", { ...pod, graceEnds: new Date().toISOString() });
    } else {
      await api.write("DELETE", path, { gracePeriodSeconds: 0, preconditions: { uid } });
      if (pod) index.remove("pods", pod.key);
    }
    return;
  }

  const metadata = { resourceVersion: versionFor(rabbit, write.on) };
  // An empty version would make the patch unconditional.
  if (!metadata.resourceVersion) throw new Error(`${rabbit.name} has no object in ${write.on} to patch`);
  async function patch<K extends "storages" | "nodes">(kind: K, body: object) {
    const reply = await resources.at(kind, (path) =>
      api.write<Raw[K]>("PATCH", `${path}/${rabbit.name}`, body, PATCH_OPTIONS),
    );
    index.put(kind, SLIM[kind](reply));
  }

  if (write.on === "storages") {
    const spec = write.state && { state: write.state };
    return patch("storages", { metadata: { ...metadata, annotations: write.annotations }, spec });
  }
  const spec = "taints" in write ? { taints: write.taints } : { unschedulable: write.unschedulable };
  return patch("nodes", { metadata, spec });
}
