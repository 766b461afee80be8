// The watched kinds that describe jobs and their storage.
import { present, unique } from "@/lib/common/collections";
import { withoutEscapeCodes } from "@/lib/common/escape-codes";
import { type JobObjects, type ServersObject, workflowOf } from "@/lib/model/objects/job-objects";
import { tidyText } from "@/lib/model/outages/tidy-text";
import type { JobRaw, ResourceError } from "./job-raw";
import { DWS, type Metadata, NNF } from "./raw";
import { namespaced, namesIn, type Watched } from "./watched";

const MOST_DIRECTIVES = 50;
const LONGEST_ID = 100;
const LONGEST_ERROR = 2000;
const FLUX_FINALIZER = "flux-framework.readthedocs.io/workflow";

/** NNF's messages can quote the output of a command, colours and all. */
export const nnfText = (text: string) => tidyText(withoutEscapeCodes(text), LONGEST_ERROR);

export const errorText = (error: ResourceError | undefined) =>
  error &&
  nnfText(unique(present([error.userMessage, error.debugMessage])).join(": ") || "An error with no message") +
    (error.severity ? ` (${tidyText(error.severity)})` : "");

/** What a Workflow that is not ready waits for. An error that NNF keeps retrying shows only in `status.drivers`. */
function driversMessage({ state, drivers = [], message }: NonNullable<JobRaw["workflows"]["status"]>) {
  const waiting = drivers.filter(({ watchState, completed }) => watchState === state && !completed);
  const said = waiting.map((driver) => unique(present([driver.message, driver.error])).join(": "));
  return nnfText(unique(present(said)).join("; ") || message || "") || undefined;
}

/** The key of the object that these labels point to, from DWS's labels `ROLE.name` and `ROLE.namespace`. */
export function linkedKey({ labels = {}, namespace }: Metadata, role: string, otherwiseIn = namespace) {
  const name = labels[`${DWS}/${role}.name`];
  return name && `${labels[`${DWS}/${role}.namespace`] ?? otherwiseIn}/${name}`;
}

const ownerKindOf = ({ labels }: Metadata) => labels?.[`${DWS}/owner.kind`];

function serversOwner(metadata: Metadata): ServersObject["owner"] {
  const persistent = linkedKey(metadata, "persistentstorage");
  const workflow = linkedKey(metadata, "workflow");
  if (persistent) return { kind: "persistent", key: persistent };
  if (workflow) return { kind: "workflow", key: workflow };
  const kind = ownerKindOf(metadata) === "NnfSystemStorage" ? "system" : "other";
  return { kind, key: linkedKey(metadata, "owner") || namespaced(metadata) };
}

/**
 * The Workflow that is making or destroying this persistent file system. One that makes it owns it through a
 * DirectiveBreakdown, and one that destroys it owns it directly.
 */
function changerOf(metadata: Metadata): string | undefined {
  const kind = ownerKindOf(metadata);
  const owner = linkedKey(metadata, "owner");
  if (!owner) return undefined;
  if (kind === "Workflow") return owner;
  return kind === "DirectiveBreakdown" ? workflowOf(owner) : undefined;
}

/** The keys of the persistent file systems that the Workflow's directives destroy. */
const destroyedBy = ({ metadata, spec }: JobRaw["workflows"]) =>
  spec?.dwDirectives?.flatMap((directive) => {
    const [, name] = /^#DW\s+destroy_persistent\s+(?:\S+\s+)*?name=(\S+)/.exec(directive.trim()) ?? [];
    return name ? `${metadata.namespace}/${name}` : [];
  });

/** NNF asks all rabbits for their block storage at once. It then makes Lustre's targets in this order, and OST0 last. */
const LUSTRE_TURNS: Record<string, number> = { mgt: 1, mgtmdt: 1, mdt: 2, ost: 3 };

/**
 * The rabbits that hold up a Servers' set-up: those that have not reported, and of those that are not ready, the ones
 * whose turn comes first. None if it has no status yet, as NNF has then not asked any rabbit.
 */
function rabbitsAwaited({ spec, status }: JobRaw["servers"]): string[] {
  if (!status?.allocationSets?.length) return [];
  const sets = spec?.allocationSets ?? [];
  const [firstOst] = namesIn(sets.find(({ label }) => label === "ost")?.storage);
  const reported = status.allocationSets.flatMap(({ label = "", storage }) =>
    Object.entries(storage ?? {}).map(([rabbit, part]) => ({ rabbit, label, ...part })),
  );
  // Older releases of DWS have no `ready`, so there a size stands for it.
  const waiting = reported.flatMap(({ rabbit, label, ready, allocationSize }) => {
    const turn = allocationSize ? (LUSTRE_TURNS[label] ?? 0) + Number(label === "ost" && rabbit === firstOst) : 0;
    return (ready ?? allocationSize) ? [] : { rabbit, turn };
  });
  const first = waiting.reduce((least, { turn }) => Math.min(least, turn), Infinity);
  const heard = new Set(reported.map(({ rabbit }) => rabbit));
  return unique([
    ...sets.flatMap(({ storage }) => namesIn(storage)).filter((rabbit) => !heard.has(rabbit)),
    ...waiting.flatMap(({ rabbit, turn }) => (turn === first ? rabbit : [])),
  ]);
}

export const WATCHED_FOR_JOBS: { [K in keyof JobObjects]: Watched<K> } = {
  workflows: {
    group: DWS,
    slim: ({ metadata, spec, status }) => ({
      key: namespaced(metadata),
      name: metadata.name,
      uid: metadata.uid,
      createdAt: metadata.creationTimestamp,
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
          ? nnfText(
              unique(present([status.message, ...(status.drivers ?? []).map(({ error }) => error)])).join(": ") ||
                status.status,
            )
          : null,
      manager: spec?.wlmID,
      askedFor: spec?.desiredState === (status?.state ?? "Proposal") ? undefined : spec?.desiredState,
      readySince: status?.ready ? status.readyChange : undefined,
      deletedAt: metadata.deletionTimestamp,
      keptByFlux: metadata.deletionTimestamp !== undefined && metadata.finalizers?.join() === FLUX_FINALIZER,
      waitsFor: status && !status.ready ? driversMessage(status) : undefined,
      directives: spec?.dwDirectives?.slice(0, MOST_DIRECTIVES).map((directive) => tidyText(directive)),
      destroys: destroyedBy({ metadata, spec }),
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
        unready: rabbitsAwaited({ metadata, spec, status }),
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
        changedBy: changerOf(metadata),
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
