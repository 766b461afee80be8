// The watched kinds that describe jobs and their storage.
import { present, unique } from "@/lib/common/collections";
import { type JobObjects, type ServersObject, workflowOf } from "@/lib/model/objects/job-objects";
import { tidyText } from "@/lib/model/outages/notes-text";
import type { JobRaw, ResourceError } from "./job-raw";
import { DWS, type Metadata, NNF } from "./raw";
import { namespaced, namesIn, type Watched } from "./watched";

const MOST_DIRECTIVES = 50;
const LONGEST_ID = 100;
const LONGEST_ERROR = 2000;
const FLUX_FINALIZER = "flux-framework.readthedocs.io/workflow";

export const errorText = (error: ResourceError | undefined) =>
  error &&
  tidyText(
    unique(present([error.userMessage, error.debugMessage])).join(": ") || "An error with no message",
    LONGEST_ERROR,
  ) + (error.severity ? ` (${tidyText(error.severity)})` : "");

function driversMessage({ state, drivers = [], message }: NonNullable<JobRaw["workflows"]["status"]>) {
  const waiting = drivers.filter(({ watchState, completed }) => watchState === state && !completed);
  return tidyText(unique(present(waiting.map((driver) => driver.message))).join("; ") || message || "") || undefined;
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

export const WATCHED_FOR_JOBS: { [K in keyof JobObjects]: Watched<K> } = {
  workflows: {
    group: DWS,
    slim: ({ metadata, spec, status }) => ({
      key: namespaced(metadata),
      name: metadata.name,
      // JSON.parse has already rounded an integer past 2^53, and a wrong id is worse than the Workflow's name.
      jobId:
        typeof spec?.jobID === "string" || Number.isSafeInteger(spec?.jobID)
          ? tidyText(String(spec?.jobID), LONGEST_ID)
          : metadata.name,
      user: spec?.userID ?? null,
      state: status?.state ?? "Proposal",
      ready: status?.ready ?? false,
      since: status?.desiredStateChange ?? metadata.creationTimestamp,
      error:
        status?.status === "Error" || status?.status === "TransientCondition"
          ? tidyText(
              unique(present([status.message, ...(status.drivers ?? []).map(({ error }) => error)])).join(": ") ||
                status.status,
              LONGEST_ERROR,
            )
          : null,
      manager: spec?.wlmID,
      askedFor: spec?.desiredState === (status?.state ?? "Proposal") ? undefined : spec?.desiredState,
      readySince: status?.ready ? status.readyChange : undefined,
      deletedAt: metadata.deletionTimestamp,
      keptByFlux: metadata.deletionTimestamp !== undefined && metadata.finalizers?.join() === FLUX_FINALIZER,
      waitsFor: status && !status.ready ? driversMessage(status) : undefined,
      directives: spec?.dwDirectives?.slice(0, MOST_DIRECTIVES).map((directive) => tidyText(directive)),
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
        unready: unique([
          ...wanted.filter((rabbit) => !used.has(rabbit)),
          // Releases of DWS before `ready` give only the size.
          ...reported.flatMap(([rabbit, { ready, allocationSize }]) => ((ready ?? allocationSize) ? [] : rabbit)),
        ]),
        updatedAt: status?.lastUpdate,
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
    slim({ metadata, spec, status }) {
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
        user: spec?.userID,
        state: status?.state,
        error: errorText(status?.error),
      };
    },
  },

  nnfsystemstorages: {
    group: NNF,
    optional: true,
    slim: ({ metadata, status }) => ({
      key: namespaced(metadata),
      name: metadata.name,
      ready: status?.ready ?? false,
      error: errorText(status?.error),
    }),
  },
};
