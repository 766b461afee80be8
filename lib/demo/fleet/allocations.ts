// Creates the objects that claim space on rabbits: Servers, persistent file systems and system storage.
import { DWS } from "@/lib/demo/catalog";
import type { KubeClient } from "@/lib/demo/client/kube-client";
import type { Labels, Metadata } from "@/lib/demo/kinds";
import { inDefault } from "./rabbits";

interface Allocation {
  name: string;
  labels: Labels;
  rabbits: string[];
  /** DWS's word for what the space is for: a file system type, or a Lustre target. */
  purpose: string;
  tebibytes: number;
}

/** The labels by which DWS ties one object to another. */
export function linkLabels(role: string, { name, namespace = "default", uid }: Metadata): Labels {
  return {
    [`${DWS}/${role}.name`]: name,
    [`${DWS}/${role}.namespace`]: namespace,
    ...(uid && { [`${DWS}/${role}.uid`]: uid }),
  };
}

export const ownerLabels = (kind: string, owner: Metadata) => ({
  ...linkLabels("owner", owner),
  [`${DWS}/owner.kind`]: kind,
});

export async function addServers(client: KubeClient, { name, labels, rabbits, purpose: label, tebibytes }: Allocation) {
  const allocationSize = tebibytes * 2 ** 40;
  const wanted = rabbits.map((rabbit) => ({ name: rabbit, allocationCount: 1 }));
  const granted = Object.fromEntries(rabbits.map((rabbit) => [rabbit, { allocationSize, ready: true }]));
  await client.create("servers", {
    metadata: { ...inDefault(name), labels },
    spec: { allocationSets: [{ label, allocationSize, storage: wanted }] },
    status: { ready: true, allocationSets: [{ label, storage: granted }] },
  });
}

export interface PersistentOptions {
  name: string;
  rabbits: string[];
  /** Names of Workflows. */
  consumers?: string[];
  /** The Workflow that is still creating the file system. */
  madeBy?: string;
}

export async function addPersistent(client: KubeClient, { name, rabbits, consumers = [], madeBy }: PersistentOptions) {
  const { metadata } = await client.create("persistentstorageinstances", {
    metadata: { ...inDefault(name), labels: madeBy ? ownerLabels("DirectiveBreakdown", inDefault(`${madeBy}-0`)) : {} },
    spec: {
      name,
      state: "Active",
      fsType: "lustre",
      userID: 1001,
      dwDirective: `#DW create_persistent name=${name} type=lustre capacity=${4 * rabbits.length}TiB`,
      consumerReferences: consumers.map((workflow) => ({ kind: "Workflow", ...inDefault(`${workflow}-0`) })),
    },
    status: { state: madeBy ? "Creating" : "Active", servers: { kind: "Servers", ...inDefault(name) } },
  });
  const labels = {
    ...linkLabels("persistentstorage", inDefault(name)),
    ...ownerLabels("PersistentStorageInstance", metadata),
  };
  await addServers(client, { name, labels, rabbits, purpose: "ost", tebibytes: 4 });
}

export async function addSystemStorage(client: KubeClient, { name, rabbits }: { name: string; rabbits: string[] }) {
  await client.create("nnfsystemstorages", {
    metadata: inDefault(name),
    spec: { type: "raw", capacity: 2 ** 40, storageProfile: { kind: "NnfStorageProfile", ...inDefault("default") } },
    status: { ready: true },
  });
  const labels = ownerLabels("NnfSystemStorage", inDefault(name));
  await addServers(client, { name, labels, rabbits, purpose: "system-storage", tebibytes: 1 });
}
