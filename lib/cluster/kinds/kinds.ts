// Every kind that Warren watches: where it lives, and a `slim` function that keeps only the fields which Warren uses.
// That saves much memory: an object's managedFields alone can be half its size.
import { isWorking } from "@/lib/model/hardware/drives";
import { REASON_KEYS } from "@/lib/model/outages/reason-annotations";
import { type Drive, isBadCondition, type Kind, NNF_CONTROLLER, type Writer } from "@/lib/model/objects/objects";
import { WATCHED_FOR_JOBS } from "./job-kinds";
import { healthOf } from "./pod-health";
import { ownerOf } from "./pod-owner";
import { roleOf } from "./pod-roles";
import { DWS, type Metadata, NNF, type RawDrive } from "./raw";
import { namespaced, namesIn, type Watched } from "./watched";

const REASON_ANNOTATIONS = new Set<string>(Object.values(REASON_KEYS).flatMap((keys) => Object.values(keys)));

const versioned = ({ name, uid, resourceVersion, creationTimestamp }: Metadata) => ({
  key: name,
  uid,
  resourceVersion,
  created: creationTimestamp,
});

/** The field manager that owns the field at this path, by the object's managedFields. */
function writerOf({ managedFields = [] }: Metadata, ...path: string[]): Writer | null {
  const owner = managedFields.findLast(({ fieldsV1 }) =>
    path.reduce((fields, name) => fields?.[`f:${name}`], fieldsV1),
  );
  return owner?.manager ? { manager: owner.manager, time: owner.time ?? null } : null;
}

/** A Storage's labels, without the one that every rabbit has. */
function ownLabels({ labels = {} }: Metadata) {
  const { [`${DWS}/storage`]: _everyRabbits, ...own } = labels;
  return Object.keys(own).length > 0 ? own : undefined;
}

const isReady = ({ status }: { status?: string }) => status === "Ready";

const slimDrive = (drive: RawDrive, at: number): Drive => ({
  slot: drive.slot || `#${at + 1}`,
  status: drive.status || "Unknown",
  model: drive.model || undefined,
  serialNumber: drive.serialNumber || undefined,
  firmware: drive.firmwareVersion || undefined,
  capacity: drive.capacity || undefined,
  // NNF leaves a wear of 0 out.
  wearLevel: drive.wearLevel ?? (isReady(drive) ? 0 : undefined),
});

export const WATCHED: { [K in Kind]: Watched<K> } = {
  storages: {
    group: DWS,
    namespace: "default",
    selectors: { labelSelector: `${DWS}/storage=Rabbit` },
    slim: ({ metadata, spec, status }) => ({
      ...versioned(metadata),
      annotations: Object.fromEntries(
        Object.entries(metadata.annotations ?? {}).filter(([key]) => REASON_ANNOTATIONS.has(key)),
      ),
      labels: ownLabels(metadata),
      disabled: spec?.state === "Disabled",
      testing: spec?.mode === "Testing",
      stateWriter: writerOf(metadata, "spec", "state"),
      annotationWriters: Object.fromEntries(
        [...REASON_ANNOTATIONS]
          .filter((key) => metadata.annotations?.[key] !== undefined)
          .map((key) => [key, writerOf(metadata, "metadata", "annotations", key)]),
      ),
      status: status?.status || "Unknown",
      rebootRequired: status?.rebootRequired ?? false,
      computes: (status?.access?.computes ?? []).flatMap(({ name, status }) =>
        name ? { name, status: status || "Unknown" } : [],
      ),
      drives: (status?.devices ?? []).map(slimDrive),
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
      conditions: (status?.conditions ?? []).map(({ type, status, lastTransitionTime, reason, message }) => ({
        type,
        status,
        since: lastTransitionTime ?? null,
        ...(isBadCondition({ type, status }) && { reason, message }),
      })),
      bootId: status?.nodeInfo?.bootID || null,
      taintsWriter: writerOf(metadata, "spec", "taints"),
      cordonWriter: writerOf(metadata, "spec", "unschedulable"),
    }),
  },

  pods: {
    group: "",
    base: "/api/v1",
    slim: ({ metadata, spec, status }) => ({
      key: namespaced(metadata),
      uid: metadata.uid,
      namespace: metadata.namespace ?? "",
      name: metadata.name,
      node: spec?.nodeName ?? "",
      role: roleOf(metadata.labels, metadata.namespace),
      owner: ownerOf(metadata),
      scheduler: spec?.schedulerName ?? "default-scheduler",
      tolerations: spec?.tolerations ?? [],
      phase: status?.phase ?? "Pending",
      ready: status?.conditions?.some(({ type, status }) => type === "Ready" && status === "True") ?? false,
      graceEnds: metadata.deletionTimestamp ?? null,
      finalizers: metadata.finalizers ?? [],
      ...healthOf({ metadata, spec, status }),
    }),
  },

  daemonsets: {
    group: "apps",
    base: "/apis/apps/v1",
    slim: ({ metadata, spec }) => ({
      key: namespaced(metadata),
      role: roleOf(spec?.template?.metadata?.labels, metadata.namespace),
      nodeSelector: spec?.template?.spec?.nodeSelector ?? {},
      affinity:
        spec?.template?.spec?.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms,
      tolerations: spec?.template?.spec?.tolerations ?? [],
    }),
  },

  deployments: {
    group: "apps",
    base: "/apis/apps/v1",
    namespace: NNF_CONTROLLER.namespace,
    only: NNF_CONTROLLER.name,
    selectors: { fieldSelector: `metadata.name=${NNF_CONTROLLER.name}` },
    slim: ({ metadata, spec, status }) => ({
      key: namespaced(metadata),
      wanted: spec?.replicas ?? 1,
      ready: status?.readyReplicas ?? 0,
      downSince:
        status?.conditions?.find(({ type, status }) => type === "Available" && status === "False")
          ?.lastTransitionTime ?? null,
    }),
  },

  ...WATCHED_FOR_JOBS,

  systemconfigurations: {
    group: DWS,
    optional: true,
    slim: ({ metadata, spec }) => ({
      key: namespaced(metadata),
      computes: new Map(spec?.storageNodes?.map(({ name = "", computesAccess }) => [name, namesIn(computesAccess)])),
    }),
  },

  systemstatuses: {
    group: DWS,
    optional: true,
    slim: ({ metadata, data }) => ({
      key: namespaced(metadata),
      disabled: new Set(
        Object.entries(data?.nodes ?? {}).flatMap(([name, state]) => (state === "Disabled" ? name : [])),
      ),
    }),
  },

  nnfnodes: {
    group: NNF,
    selectors: { fieldSelector: "metadata.name=nnf-nlc" },
    slim: ({ metadata, spec, status }) => ({
      key: metadata.namespace ?? "",
      resourceVersion: metadata.resourceVersion ?? "",
      status: status?.status || "Starting",
      pod: spec?.pod || null,
      fenced: status?.fenced ?? false,
      // The total. NNF's `capacity` is only the space that was free when the rabbit last counted, so add what was
      // allocated then.
      capacity: (status?.capacity ?? 0) + (status?.capacityAllocated ?? 0) || null,
      readyDrives: status?.drives?.filter(isReady).length ?? null,
      workingDrives: status?.drives?.length ? status.drives.map(slimDrive).filter(isWorking).length : null,
      // The first server is the rabbit itself, and a port with no compute has no hostname.
      readyLinks: status?.servers?.slice(1).filter((server) => server.hostname && isReady(server)).length ?? null,
      lostDrives: (status?.drives ?? []).map(slimDrive).filter((drive) => !isReady(drive) && drive.serialNumber),
    }),
  },
};

export const KINDS = Object.keys(WATCHED) as Kind[];
