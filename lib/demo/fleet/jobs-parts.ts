// The objects that NNF makes for a job on each of its rabbits and computes, with the statuses that the job waits for.
import { ignoring } from "@/lib/demo/api-error";
import type { KubeClient } from "@/lib/demo/client/kube-client";
import { microTimestamp } from "@/lib/demo/timestamps";
import { linkLabels, ownerLabels } from "./allocations";
import { inDefault } from "./rabbits";

const labelsOf = (workflow: string) => linkLabels("workflow", inDefault(workflow));

export const nnfError = (userMessage: string, debugMessage: string) => ({
  userMessage,
  debugMessage,
  severity: "Major",
  type: "Internal",
});

/** Adds a ClientMount. With no `status`, it looks as if the node has never answered. */
export async function addMount(
  client: KubeClient,
  workflow: string,
  node: string,
  desiredState: string,
  status?: object,
) {
  await client.create("namespaces", { metadata: { name: node } }).catch(ignoring(409));
  const mount = {
    mountPath: "/mnt/nnf/scratch",
    options: "",
    setPermissions: false,
    targetType: "directory",
    type: "xfs",
  };
  await client.create("clientmounts", {
    metadata: {
      name: `default-${workflow}-0-computes`,
      namespace: node,
      labels: { ...labelsOf(workflow), ...ownerLabels("NnfAccess", inDefault(`${workflow}-0-computes`)) },
    },
    spec: { node, desiredState, mounts: [{ ...mount, device: { type: "reference" } }] },
    status,
  });
}

export const mountStatus = (state: string, ready: boolean) => ({ allReady: ready, mounts: [{ state, ready }] });

export function addCopy(client: KubeClient, workflow: string, rabbit: string, status: object) {
  const metadata = { name: `${workflow}-1-0`, namespace: rabbit, labels: labelsOf(workflow) };
  return client.create("nnfdatamovements", { metadata, spec: {}, status });
}

export const runningCopy = (progress: number, heard: Date) => ({
  state: "Running",
  commandStatus: { progress, lastMessageTime: microTimestamp(heard) },
});

type NodeStorage = { workflow: string; rabbit: string; owner?: string; status?: object };

/**
 * A rabbit adds its finalizer as soon as it starts work on such an object. One with no status stands for an object that
 * the rabbit has not started on, so it gets no finalizer.
 */
function nodeStorage({ workflow, rabbit, owner = `${workflow}-0`, status }: NodeStorage, finalizer: string) {
  const labels = { ...labelsOf(workflow), ...ownerLabels("NnfStorage", inDefault(owner)) };
  const finalizers = status ? [`nnf.cray.hpe.com/${finalizer}`] : undefined;
  return { metadata: { name: `default-${owner}-0-0`, namespace: rabbit, labels, finalizers }, status };
}

export const addBlockStorage = (client: KubeClient, storage: NodeStorage) =>
  client.create("nnfnodeblockstorages", {
    ...nodeStorage(storage, "nnf_node_block_storage"),
    spec: { sharedAllocation: false },
  });

export const addNodeStorage = (client: KubeClient, storage: NodeStorage) =>
  client.create("nnfnodestorages", {
    ...nodeStorage(storage, "nnf_node_storage"),
    spec: { count: 1, userID: 1001, groupID: 1001, sharedAllocation: false },
  });

export function addBreakdown(client: KubeClient, workflow: string, directive: string, status: object) {
  const metadata = { ...inDefault(`${workflow}-0`), labels: labelsOf(workflow) };
  return client.create("directivebreakdowns", { metadata, spec: { directive, userID: 1001 }, status });
}

/** Makes the job's Servers say that these rabbits hold none of its storage: not yet, or no longer. */
export async function reportEmpty(client: KubeClient, workflow: string, rabbits: string[], name = `${workflow}-0`) {
  const servers = inDefault(name);
  const [set] = (await client.get("servers", servers)).spec?.allocationSets ?? [];
  const storage = set?.storage.map(({ name: rabbit }) => {
    const ready = !rabbits.includes(rabbit);
    return [rabbit, { allocationSize: ready ? set.allocationSize : 0, ready }] as const;
  });
  await client.patchStatus("servers", servers, {
    allocationSets: [{ label: set?.label, storage: Object.fromEntries(storage ?? []) }],
  });
}
