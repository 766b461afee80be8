import { isDeepStrictEqual } from "node:util";
import { nnfNodeOf, RABBIT_LABEL } from "@/lib/demo/fleet/rabbits";
import { keyOf, type NnfNode, type Node, type Storage } from "@/lib/demo/kinds";
import type { Controller } from "./controller";
import { liftsFence, storageStatus } from "./storage-status";

/** Stands in for nnf-sos's Storage controller, which works out a Storage's status from its NnfNode and its Node. */
export const storageController: Controller = async ({ client, mirror }) => {
  const [storages, nnfNodes, nodes] = await Promise.all([mirror("storages"), mirror("nnfnodes"), mirror("nodes")]);
  const nnfSos = client.as("manager");
  // Working out every status again on each pass is too slow for thousands of rabbits.
  const upToDateWith = new WeakMap<Storage, { nnfNode?: NnfNode; node?: Node }>();

  return function* () {
    for (const storage of storages.values()) {
      const { name, labels } = storage.metadata;
      const nnfNode = nnfNodes.get(keyOf(nnfNodeOf(name)));
      const node = nodes.get(name);
      const last = upToDateWith.get(storage);
      const isUnchanged = last && last.nnfNode === nnfNode && last.node === node;
      if (labels?.[RABBIT_LABEL] !== "Rabbit" || isUnchanged) continue;

      const status = storageStatus(storage, nnfNode?.status, node);
      if (nnfNode && liftsFence(storage, nnfNode.status)) {
        yield nnfSos.patchStatus("nnfnodes", nnfNode.metadata, { fenced: null });
      } else if (isDeepStrictEqual(status, storage.status)) upToDateWith.set(storage, { nnfNode, node });
      else yield nnfSos.replaceStatus("storages", { ...storage, status });
    }
  };
};
