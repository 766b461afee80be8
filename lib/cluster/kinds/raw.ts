// The fields that Warren reads, as the API server sends them. They are the same in every served version of the CRDs.
import type { NodeTerm, Taint, Toleration } from "@/lib/model/objects/objects";

export const DWS = "dataworkflowservices.github.io";
export const NNF = "nnf.cray.hpe.com";

type Strings = Record<string, string>;
export type Named = { name?: string; status?: string };

/** The fields that a manager owns, as a tree of "f:NAME". */
export type Fields = { [field: string]: Fields | undefined };

export type Metadata = {
  name: string;
  namespace?: string;
  uid: string;
  resourceVersion: string;
  creationTimestamp: string;
  deletionTimestamp?: string;
  labels?: Strings;
  annotations?: Strings;
  finalizers?: string[];
  ownerReferences?: { kind: string; name: string; controller?: boolean }[];
  managedFields?: { manager?: string; time?: string; fieldsV1?: Fields }[];
};

export type Shape<Spec, Status = unknown> = { metadata: Metadata; spec?: Spec; status?: Status };
type PodSpec = {
  nodeName?: string;
  schedulerName?: string;
  nodeSelector?: Strings;
  affinity?: { nodeAffinity?: { requiredDuringSchedulingIgnoredDuringExecution?: { nodeSelectorTerms?: NodeTerm[] } } };
  tolerations?: Toleration[];
  containers?: { name: string; image?: string }[];
};
type Conditions = {
  type: string;
  status: string;
  lastTransitionTime?: string | null;
  reason?: string;
  message?: string;
}[];
type ContainerState = {
  waiting?: { reason?: string; message?: string };
  terminated?: { reason?: string; exitCode: number; finishedAt?: string | null };
};
export type ContainerStatus = {
  name: string;
  restartCount?: number;
  state?: ContainerState;
  lastState?: ContainerState;
};

export type RawDrive = {
  slot?: string;
  status?: string;
  model?: string;
  serialNumber?: string;
  firmwareVersion?: string;
  capacity?: number;
  wearLevel?: number;
};

export type RabbitRaw = {
  storages: Shape<
    { state?: string; mode?: string },
    {
      status?: string;
      rebootRequired?: boolean;
      access?: { computes?: Named[] };
      devices?: RawDrive[];
    }
  >;
  nodes: Shape<
    { taints?: Taint[]; unschedulable?: boolean },
    { conditions?: Conditions; nodeInfo?: { bootID?: string } }
  >;
  pods: Shape<
    PodSpec,
    {
      phase?: string;
      reason?: string;
      conditions?: Conditions;
      initContainerStatuses?: ContainerStatus[];
      containerStatuses?: ContainerStatus[];
    }
  >;
  daemonsets: Shape<{ template?: { metadata?: { labels?: Strings }; spec?: PodSpec } }>;
  deployments: Shape<{ replicas?: number }, { readyReplicas?: number; conditions?: Conditions }>;
  systemconfigurations: Shape<{ storageNodes?: { name?: string; computesAccess?: Named[] }[] }>;
  nnfnodes: Shape<
    { pod?: string },
    {
      status?: string;
      fenced?: boolean;
      capacity?: number;
      capacityAllocated?: number;
      drives?: RawDrive[];
      servers?: { hostname?: string; status?: string }[];
    }
  >;
};
