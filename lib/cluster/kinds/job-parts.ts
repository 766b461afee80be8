// The kinds of which a job has one object for each node. There are too many to watch, so they are listed on demand.
import { tidyText } from "@/lib/model/outages/tidy-text";
import { errorText, linkedKey, nnfText } from "./job-kinds";
import type { JobPartRaw } from "./job-raw";
import { DWS, NNF } from "./raw";
import type { Address } from "./watched";

export const WORKFLOW_LABEL = `${DWS}/workflow.name`;

export type Mount = {
  node: string;
  wanted: "mount" | "unmount";
  /** "silent" is a node that has never answered, and "asked" one that has, but not yet to this request. */
  stage: "silent" | "asked" | "begun" | "done";
  error?: string;
};

export type NodeStorage = {
  rabbit: string;
  /** The key of its NnfStorage, which is also that of its Servers. */
  owner?: string;
  workflow?: string;
  pickedUp: boolean;
  ready: boolean;
  deleting: boolean;
  health?: string;
  /**
   * These three are known of block storage only. The lists name the nodes that the rabbit has yet to attach or detach.
   */
  bytes?: number;
  toAttach?: string[];
  toDetach?: string[];
  error?: string;
};

export type Copy = {
  /** Null for a copy of a Lustre file system, which many rabbits share. */
  rabbit: string | null;
  /** The Workflow state that waits for this copy, such as DataIn. */
  belongsTo?: string;
  started: boolean;
  /** Null until it has ended. */
  outcome: string | null;
  percent?: number;
  /** Its command has printed something. One that prints nothing cannot be told from one that hangs. */
  reports: boolean;
  /** When it was last known to be alive. */
  heardAt: number;
  error?: string;
};

export type Parts = {
  directivebreakdowns: { directive: string; ready: boolean; error?: string };
  clientmounts: Mount;
  nnfnodeblockstorages: NodeStorage;
  nnfnodestorages: NodeStorage;
  nnfdatamovements: Copy;
  nnfstorages: { error?: string };
  /** All the mounts of one directive, on the computes or on the rabbits. */
  nnfaccesses: Pick<Mount, "wanted" | "error">;
};
export type PartKind = keyof Parts;

export type JobPartReader = {
  listParts<K extends PartKind>(kind: K, labelSelector: string): Promise<Parts[K][]>;
};

/** `spec.node` is free text, and ends up in commands that people copy, so it is used only if it is a host name. */
const HOST_NAME = /^[a-z\d][a-z\d.-]{0,252}$/;

const slimNodeStorage = ({ metadata, status }: JobPartRaw["nnfnodestorages"]): NodeStorage => ({
  rabbit: metadata.namespace ?? "",
  owner: linkedKey(metadata, "owner", "default"),
  workflow: linkedKey(metadata, "workflow", "default"),
  pickedUp: Boolean(metadata.finalizers?.length),
  ready: status?.ready ?? false,
  deleting: metadata.deletionTimestamp !== undefined,
  health: status?.health,
  error: errorText(status?.error),
});

const wantedOf = ({ metadata, spec }: JobPartRaw["clientmounts" | "nnfaccesses"]) =>
  spec?.desiredState === "mounted" && !metadata.deletionTimestamp ? "mount" : "unmount";

function mountStage({ metadata, spec, status }: JobPartRaw["clientmounts"]): Mount["stage"] {
  if (!status?.mounts?.length) return "silent";
  // For a deleted ClientMount, the node unmounts and then removes its finalizer, and reports nothing in between.
  if (metadata.deletionTimestamp) return "begun";
  if (status.mounts.some(({ state }) => state !== spec?.desiredState)) return "asked";
  return status.mounts.every(({ ready }) => ready) ? "done" : "begun";
}

export const JOB_PARTS: { [K in PartKind]: Address & { slim(raw: JobPartRaw[K]): Parts[K] } } = {
  directivebreakdowns: {
    group: DWS,
    slim: ({ metadata, spec, status }) => ({
      directive: tidyText(spec?.directive ?? metadata.name),
      ready: status?.ready ?? false,
      error: errorText(status?.error),
    }),
  },

  clientmounts: {
    group: DWS,
    slim(raw) {
      const { metadata, spec, status } = raw;
      return {
        node: spec?.node && HOST_NAME.test(spec.node) ? spec.node : (metadata.namespace ?? ""),
        wanted: wantedOf(raw),
        stage: mountStage(raw),
        error: errorText(status?.error),
      };
    },
  },

  nnfnodeblockstorages: {
    group: NNF,
    slim(raw) {
      const made = raw.status?.allocations ?? [];
      const accesses = (raw.spec?.allocations ?? []).map(({ access: wanted = [] }, at) => ({
        wanted,
        had: Object.keys(made[at]?.accesses ?? {}),
      }));
      const lacking = (names: string[], others: string[]) => names.filter((name) => !others.includes(name));
      return {
        ...slimNodeStorage(raw),
        bytes:
          made.length > 0 ? made.reduce((sum, { capacityAllocated = 0 }) => sum + capacityAllocated, 0) : undefined,
        toAttach: accesses.flatMap(({ wanted, had }) => lacking(wanted, had)),
        toDetach: accesses.flatMap(({ wanted, had }) => lacking(had, wanted)),
      };
    },
  },
  nnfnodestorages: { group: NNF, slim: slimNodeStorage },
  nnfstorages: { group: NNF, slim: ({ status }) => ({ error: errorText(status?.error) }) },
  nnfaccesses: { group: NNF, slim: (raw) => ({ wanted: wantedOf(raw), error: errorText(raw.status?.error) }) },

  nnfdatamovements: {
    group: NNF,
    slim({ metadata, status = {} }) {
      const outcome = status.state === "Finished" ? (status.status ?? "Invalid") : null;
      const heard = status.endTime ?? status.commandStatus?.lastMessageTime ?? status.startTime;
      return {
        rabbit: metadata.namespace === "nnf-dm-system" ? null : (metadata.namespace ?? null),
        belongsTo: metadata.labels?.[`${NNF}/teardown_state`],
        started: status.state !== undefined,
        outcome,
        reports: status.commandStatus?.lastMessageTime !== undefined,
        percent: status.commandStatus?.progress,
        heardAt: Date.parse(heard ?? metadata.creationTimestamp),
        error: (outcome && nnfText(status.message ?? "")) || errorText(status.error),
      };
    },
  },
};
