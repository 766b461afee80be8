// The fields that Warren reads, as the API server sends them. They are the same in every served version of the CRDs.
import type { Taint, Toleration } from "@/lib/rabbits/objects";

export const DWS = "dataworkflowservices.github.io";
export const NNF = "nnf.cray.hpe.com";

type Strings = Record<string, string>;
type Reference = { kind?: string; namespace?: string; name?: string };
type Named = { name?: string; status?: string };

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
  managedFields?: { manager?: string; time?: string; fieldsV1?: { "f:spec"?: Record<string, unknown> } }[];
};

type Shape<Spec, Status = unknown> = { metadata: Metadata; spec?: Spec; status?: Status };
type PodSpec = { nodeName?: string; schedulerName?: string; nodeSelector?: Strings; tolerations?: Toleration[] };
type Conditions = { type: string; status: string; lastTransitionTime?: string | null }[];

export type Raw = {
  storages: Shape<
    { state?: string; mode?: string },
    {
      status?: string;
      rebootRequired?: boolean;
      capacity?: number;
      access?: { computes?: Named[] };
      devices?: {
        slot?: string;
        status?: string;
        model?: string;
        serialNumber?: string;
        capacity?: number;
        wearLevel?: number;
      }[];
    }
  >;
  nodes: Shape<
    { taints?: Taint[]; unschedulable?: boolean },
    { conditions?: Conditions; nodeInfo?: { bootID?: string } }
  >;
  pods: Shape<PodSpec, { phase?: string; conditions?: Conditions }>;
  daemonsets: Shape<{ template?: { metadata?: { labels?: Strings }; spec?: PodSpec } }>;
  workflows: Shape<
    { jobID?: string | number; userID?: number },
    { state?: string; ready?: boolean; status?: string; message?: string; desiredStateChange?: string }
  >;
  servers: Shape<
    { allocationSets?: { storage?: Named[] }[] },
    { allocationSets?: { storage?: Record<string, { allocationSize?: number }> }[] }
  >;
  computes: Shape<unknown> & { data?: Named[] };
  persistentstorageinstances: Shape<{ fsType?: string; consumerReferences?: Reference[] }>;
  systemconfigurations: Shape<{ storageNodes?: { name?: string; computesAccess?: Named[] }[] }>;
  nnfnodes: Shape<{ pod?: string }, { status?: string; fenced?: boolean; capacityAllocated?: number }>;
};
