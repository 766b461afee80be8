// What Warren keeps of each Kubernetes object. Times are ISO 8601 strings.
import type * as z from "zod";
import type { JobObjects } from "./job-objects";
import type {
  conditionSchema,
  driveSchema,
  linkSchema,
  podHealthSchema,
  podRoleSchema,
  taintSchema,
  tolerationSchema,
} from "./object-schemas";

export type Taint = z.infer<typeof taintSchema>;
export type Toleration = z.infer<typeof tolerationSchema>;
export type Condition = z.infer<typeof conditionSchema>;
export type Link = z.infer<typeof linkSchema>;
export type Drive = z.infer<typeof driveSchema>;

/** The field manager that owns a field, and when that manager last wrote the object. */
export type Writer = { manager: string; time: string | null };

export type PodRole = z.infer<typeof podRoleSchema>;

/** `key` is "namespace/name", or the rabbit's name for the kinds that a rabbit has one of. */
type Keyed = { key: string };
type Versioned = Keyed & { uid: string; resourceVersion: string; created: string };

export type StorageObject = Versioned & {
  labels?: Record<string, string>;
  annotations: Record<string, string>;
  disabled: boolean;
  testing: boolean;
  stateWriter: Writer | null;
  /** Who last wrote each annotation, by the annotation's key. */
  annotationWriters: Record<string, Writer | null>;
  status: string;
  rebootRequired: boolean;
  computes: Link[];
  /** Every slot, the empty ones too. Use hardware/drives.ts to tell an empty slot from a dead drive. */
  drives: Drive[];
};

export const HOSTNAME_LABEL = "kubernetes.io/hostname";

export type NodeObject = Versioned & {
  labels: Record<string, string>;
  taints: Taint[];
  cordoned: boolean;
  conditions: Condition[];
  /** Changes at each boot, and at nothing else. */
  bootId: string | null;
  taintsWriter: Writer | null;
  cordonWriter: Writer | null;
};

export type PodHealth = z.infer<typeof podHealthSchema>;

export type PodObject = Keyed &
  PodHealth & {
    uid: string;
    namespace: string;
    name: string;
    node: string;
    role: PodRole;
    owner: { kind: string; name: string } | null;
    scheduler: string;
    tolerations: Toleration[];
    phase: string;
    ready: boolean;
    /** `deletionTimestamp`, which is the end of the grace period. */
    graceEnds: string | null;
    finalizers: string[];
  };

export type NnfNodeObject = Keyed & {
  resourceVersion: string;
  status: string;
  /** The nnf-node-manager pod that last started on the rabbit. */
  pod: string | null;
  fenced: boolean;
  /** The total, in bytes. */
  capacity: number | null;
  /** The drives that are not Ready, with their model, serial number and firmware, which the Storage leaves blank. */
  lostDrives: Drive[];
  /** These three counts change a moment before the Storage's lists do. Null when the rabbit has not reported them. */
  readyDrives: number | null;
  readyLinks: number | null;
  /** The drives that are Ready or Starting. */
  workingDrives: number | null;
};

export type NodeRequirement = { key: string; operator: string; values?: string[] };
export type NodeTerm = { matchExpressions?: NodeRequirement[]; matchFields?: NodeRequirement[] };

export type DaemonSetObject = Keyed & {
  role: PodRole;
  nodeSelector: Record<string, string>;
  /** The terms of its required node affinity, if it has one. */
  affinity?: NodeTerm[];
  tolerations: Toleration[];
};

/** The Deployment that takes every job through its states, and that writes every Storage's status. */
export const NNF_CONTROLLER = { namespace: "nnf-system", name: "nnf-controller-manager" };

export type ControllerObject = Keyed & {
  /** How many pods it is set to have, and how many of them are ready. */
  wanted: number;
  ready: number;
  /** When it ceased to be available. */
  downSince: string | null;
};

export type Objects = JobObjects & {
  deployments: ControllerObject;
  storages: StorageObject;
  nodes: NodeObject;
  pods: PodObject;
  daemonsets: DaemonSetObject;
  systemconfigurations: Keyed & { computes: Map<string, string[]> };
  /** `disabled` has the computes that Flux has offline, or has drained for a failed unmount. */
  systemstatuses: Keyed & { disabled: ReadonlySet<string> };
  nnfnodes: NnfNodeObject;
};
export type Kind = keyof Objects;

/** The name in a "namespace/name" key. */
export const nameIn = (key: string) => key.slice(key.indexOf("/") + 1);

/** Ready is the only condition that should be True. The kubelet's others, and node-problem-detector's, name a fault. */
export const isBadCondition = ({ type, status }: Pick<Condition, "type" | "status">) =>
  type === "Ready" ? status !== "True" : status === "True";

export const readyCondition = (node: NodeObject) => node.conditions.find(({ type }) => type === "Ready");
export const isNodeReady = (node: NodeObject) => readyCondition(node)?.status === "True";

/** Compares two `resourceVersion`s of the same object. */
export const isNewer = (version: string | undefined, than: string) => BigInt(version ?? 0) > BigInt(than);
