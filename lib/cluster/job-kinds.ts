// The watched kinds that describe jobs and their storage.
import { type JobObjects, type ServersObject, workflowOf } from "@/lib/rabbits/job-objects";
import { DWS, type Metadata } from "./raw";
import { namespaced, namesIn, type Watched } from "./watched";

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

export const WATCHED_FOR_JOBS: { [K in keyof JobObjects]: Watched<K> } = {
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
};
