// Every kind that Warren watches: where it lives, and the little that is kept of it. An object's managedFields alone
// can be half its size.
import { NOTE_KEYS } from "@/lib/rabbits/notes";
import { type Kind, type Objects, type ServersObject, workflowOf, type Writer } from "@/lib/rabbits/objects";
import { roleOf } from "./pod-roles";
import { DWS, type Metadata, NNF, type Raw } from "./raw";

export type Address = {
  group: string;
  /** For a built-in kind. The version of any other is found by discovery. */
  base?: string;
  namespace?: string;
  selectors?: Record<string, string>;
};

type Watched<K extends Kind> = Address & {
  /** A cluster works without its CRD, and then no such object can exist. */
  optional?: true;
  slim(raw: Raw[K]): Objects[K];
};

const NOTE_ANNOTATIONS = new Set<string>(Object.values(NOTE_KEYS).flatMap((keys) => Object.values(keys)));

const namespaced = ({ namespace, name }: Metadata) => `${namespace}/${name}`;
const versioned = ({ name, uid, resourceVersion, creationTimestamp }: Metadata) => ({
  key: name,
  uid,
  resourceVersion,
  created: creationTimestamp,
});
const namesIn = (items: { name?: string }[] = []) => items.flatMap(({ name }) => name || []);

function writerOf({ managedFields = [] }: Metadata, field: string): Writer | null {
  const owner = managedFields.findLast(({ fieldsV1 }) => fieldsV1?.["f:spec"]?.[`f:${field}`] !== undefined);
  return owner?.manager ? { manager: owner.manager, time: owner.time ?? null } : null;
}

function serversOwner(metadata: Metadata): ServersObject["owner"] {
  const { labels = {}, namespace } = metadata;
  const keyOf = (role: string) => {
    const name = labels[`${DWS}/${role}.name`];
    return name && `${labels[`${DWS}/${role}.namespace`] ?? namespace}/${name}`;
  };
  const [persistent, workflow] = [keyOf("persistentstorage"), keyOf("workflow")];
  if (persistent) return { kind: "persistent", key: persistent };
  if (workflow) return { kind: "workflow", key: workflow };
  const kind = labels[`${DWS}/owner.kind`] === "NnfSystemStorage" ? "system" : "other";
  return { kind, key: keyOf("owner") || namespaced(metadata) };
}

export const WATCHED: { [K in Kind]: Watched<K> } = {
  storages: {
    group: DWS,
    namespace: "default",
    selectors: { labelSelector: `${DWS}/storage=Rabbit` },
    slim: ({ metadata, spec, status }) => ({
      ...versioned(metadata),
      annotations: Object.fromEntries(
        Object.entries(metadata.annotations ?? {}).filter(([key]) => NOTE_ANNOTATIONS.has(key)),
      ),
      disabled: spec?.state === "Disabled",
      testing: spec?.mode === "Testing",
      stateWriter: writerOf(metadata, "state"),
      status: status?.status || "Unknown",
      rebootRequired: status?.rebootRequired ?? false,
      capacity: status?.capacity || null,
      computes: (status?.access?.computes ?? []).flatMap(({ name, status }) =>
        name ? { name, status: status || "Unknown" } : [],
      ),
      drives: (status?.devices ?? []).map(({ slot, status, model, serialNumber, capacity, wearLevel }, at) => ({
        slot: slot || `#${at + 1}`,
        status: status || "Unknown",
        model,
        serialNumber,
        capacity,
        wearLevel,
      })),
    }),
  },

  nodes: {
    group: "",
    base: "/api/v1",
    slim: ({ metadata, spec, status }) => ({
      ...versioned(metadata),
      labels: metadata.labels ?? {},
      taints: spec?.taints ?? [],
      cordoned: spec?.unschedulable ?? false,
      conditions: (status?.conditions ?? []).map(({ type, status, lastTransitionTime }) => ({
        type,
        status,
        since: lastTransitionTime ?? null,
      })),
      bootId: status?.nodeInfo?.bootID || null,
      taintsWriter: writerOf(metadata, "taints"),
      cordonWriter: writerOf(metadata, "unschedulable"),
    }),
  },

  pods: {
    group: "",
    base: "/api/v1",
    slim({ metadata, spec, status }) {
      const owner = metadata.ownerReferences?.find(({ controller }) => controller) ?? metadata.ownerReferences?.[0];
      return {
        key: namespaced(metadata),
        uid: metadata.uid,
        namespace: metadata.namespace ?? "",
        name: metadata.name,
        node: spec?.nodeName ?? "",
        role: roleOf(metadata.labels, metadata.namespace),
        owner: owner ? { kind: owner.kind, name: owner.name } : null,
        scheduler: spec?.schedulerName ?? "default-scheduler",
        tolerations: spec?.tolerations ?? [],
        phase: status?.phase ?? "Pending",
        ready: status?.conditions?.some(({ type, status }) => type === "Ready" && status === "True") ?? false,
        graceEnds: metadata.deletionTimestamp ?? null,
        finalizers: metadata.finalizers ?? [],
      };
    },
  },

  daemonsets: {
    group: "apps",
    base: "/apis/apps/v1",
    slim: ({ metadata, spec }) => ({
      key: namespaced(metadata),
      role: roleOf(spec?.template?.metadata?.labels, metadata.namespace),
      nodeSelector: spec?.template?.spec?.nodeSelector ?? {},
      tolerations: spec?.template?.spec?.tolerations ?? [],
    }),
  },

  workflows: {
    group: DWS,
    slim: ({ metadata, spec, status }) => ({
      key: namespaced(metadata),
      name: metadata.name,
      // JSON.parse has already rounded an integer past 2^53, and a wrong id is worse than the Workflow's name.
      jobId: typeof spec?.jobID === "string" || Number.isSafeInteger(spec?.jobID) ? String(spec?.jobID) : metadata.name,
      user: spec?.userID ?? null,
      state: status?.state ?? "Proposal",
      ready: status?.ready ?? false,
      since: status?.desiredStateChange ?? metadata.creationTimestamp,
      error:
        status?.status === "Error" || status?.status === "TransientCondition" ? status.message || status.status : null,
    }),
  },

  servers: {
    group: DWS,
    slim({ metadata, spec, status }) {
      const wanted = spec?.allocationSets?.flatMap(({ storage }) => namesIn(storage)) ?? [];
      const reported = status?.allocationSets?.flatMap(({ storage }) => Object.entries(storage ?? {})) ?? [];
      const used = new Map<string, number>();
      for (const [rabbit, { allocationSize = 0 }] of reported)
        used.set(rabbit, (used.get(rabbit) ?? 0) + allocationSize);
      return {
        key: namespaced(metadata),
        owner: serversOwner(metadata),
        allocations: Object.fromEntries([...wanted.map((rabbit) => [rabbit, 0] as const), ...used]),
        empty: [...used].flatMap(([rabbit, bytes]) => (bytes === 0 ? rabbit : [])),
      };
    },
  },

  computes: {
    group: DWS,
    slim: ({ metadata, data }) => ({ key: namespaced(metadata), hosts: namesIn(data) }),
  },

  persistentstorageinstances: {
    group: DWS,
    optional: true,
    slim({ metadata, spec }) {
      const consumers = (wanted: string) =>
        (spec?.consumerReferences ?? [])
          .filter(({ kind }) => kind === wanted)
          .map(({ namespace = metadata.namespace, name = "" }) => `${namespace}/${name}`);
      return {
        key: namespaced(metadata),
        name: metadata.name,
        fsType: spec?.fsType ?? "",
        workflows: consumers("Workflow").map(workflowOf),
        mgsFor: consumers("NnfStorage"),
      };
    },
  },

  systemconfigurations: {
    group: DWS,
    optional: true,
    slim: ({ metadata, spec }) => ({
      key: namespaced(metadata),
      computes: new Map(spec?.storageNodes?.map(({ name = "", computesAccess }) => [name, namesIn(computesAccess)])),
    }),
  },

  nnfnodes: {
    group: NNF,
    selectors: { fieldSelector: "metadata.name=nnf-nlc" },
    slim: ({ metadata, spec, status }) => ({
      key: metadata.namespace ?? "",
      status: status?.status || "Starting",
      pod: spec?.pod || null,
      fenced: status?.fenced ?? false,
      allocated: status ? (status.capacityAllocated ?? 0) : null,
    }),
  },
};

export const KINDS = Object.keys(WATCHED) as Kind[];
