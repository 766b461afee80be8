// The shapes of the Kubernetes objects that the demo's API and controllers read and write.
export interface Identity {
  name: string;
  namespace?: string;
}

export interface OwnerReference {
  apiVersion: string;
  kind: string;
  name: string;
  uid?: string;
  controller?: boolean;
}

export interface ManagedFieldsEntry {
  manager: string;
  operation: "Update";
  apiVersion: string;
  time: string;
  fieldsType: "FieldsV1";
  fieldsV1: Record<string, unknown>;
  subresource?: string;
}

export type Labels = Record<string, string>;

export interface Metadata extends Identity {
  uid?: string;
  resourceVersion?: string;
  generation?: number;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  deletionGracePeriodSeconds?: number;
  labels?: Labels;
  annotations?: Labels;
  finalizers?: string[];
  ownerReferences?: OwnerReference[];
  managedFields?: ManagedFieldsEntry[];
}

/** Names only the fields that the demo reads. Objects carry many more. */
type Open<Fields> = Fields & Record<string, unknown>;
export type KubeObject<Fields = unknown> = Open<{ metadata: Metadata } & Fields>;

export interface Taint {
  key: string;
  value?: string;
  effect: string;
  timeAdded?: string;
}

export interface Toleration {
  key?: string;
  operator?: string;
  value?: string;
  effect?: string;
  tolerationSeconds?: number;
}

export type Condition = Open<{ type: string; status: string }>;

export type PodSpec = Open<{
  nodeName?: string;
  nodeSelector?: Labels;
  tolerations?: Toleration[];
  terminationGracePeriodSeconds?: number;
}>;

export interface LabelSelector {
  matchLabels?: Labels;
  matchExpressions?: { key: string; operator: string; values?: string[] }[];
}

export type Node = KubeObject<{ spec?: Open<{ taints?: Taint[] }>; status?: Open<{ conditions?: Condition[] }> }>;
export type Pod = KubeObject<{ spec: PodSpec; status?: Open<{ phase?: string; conditions?: Condition[] }> }>;
export type DaemonSet = KubeObject<{ spec: Open<{ template: { metadata: { labels: Labels }; spec: PodSpec } }> }>;
export type PodDisruptionBudget = KubeObject<{
  spec?: Open<{ selector?: LabelSelector }>;
  status?: Open<{ disruptionsAllowed?: number }>;
}>;

export type StorageStatus = Open<{
  status?: string;
  message?: string;
  rebootRequired?: boolean;
  access?: Open<{ computes?: { name: string; status: string }[] }>;
}>;
export type Storage = KubeObject<{ spec: { state: string; mode: string }; status?: StorageStatus }>;

export type NnfNodeStatus = Open<{
  status: string;
  fenced?: boolean;
  capacity: number;
  capacityAllocated?: number;
  servers?: Open<{ hostname?: string; status: string }>[];
  drives?: Open<{ slot: string; status: string }>[];
}>;
export type NnfNode = KubeObject<{ status?: NnfNodeStatus }>;

export type Workflow = KubeObject<{
  spec: Open<{ dwDirectives: string[] }>;
  status?: Open<{ state: string; ready: boolean; status?: string }>;
}>;
export type Servers = KubeObject<{
  spec?: { allocationSets?: Open<{ allocationSize: number; storage: Open<{ name: string }>[] }>[] };
}>;

interface Kinds {
  nodes: Node;
  pods: Pod;
  daemonsets: DaemonSet;
  poddisruptionbudgets: PodDisruptionBudget;
  storages: Storage;
  nnfnodes: NnfNode;
  workflows: Workflow;
  servers: Servers;
}

export type ObjectOf<Plural> = Plural extends keyof Kinds ? Kinds[Plural] : KubeObject;

export interface WatchEvent<Subject = KubeObject> {
  type: "ADDED" | "MODIFIED" | "DELETED" | "ERROR";
  object: Subject;
}

export const keyOf = ({ namespace, name }: Identity) => (namespace ? `${namespace}/${name}` : name);

export const isReady = (subject: Node | Pod | undefined) =>
  subject?.status?.conditions?.some(({ type, status }) => type === "Ready" && status === "True") ?? false;

export const hasFinished = ({ status }: Pod) => status?.phase === "Succeeded" || status?.phase === "Failed";
