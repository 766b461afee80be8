// What Warren keeps of the objects that describe jobs and their storage.

/** "namespace/name". */
type Keyed = { key: string };

export type WorkflowObject = Keyed & {
  name: string;
  jobId: string;
  user: number | null;
  state: string;
  ready: boolean;
  since: string;
  error: string | null;
  /** Tells it from an earlier Workflow of the same name, as Slurm reuses its job numbers. */
  uid?: string;
  createdAt?: string;
  /** `spec.wlmID`, such as "flux". */
  manager?: string;
  /** The state that the workload manager has asked for, while DWS has not begun it. */
  askedFor?: string;
  readySince?: string;
  deletedAt?: string;
  /** It is deleted, and only Flux's finalizer is left. */
  keptByFlux?: boolean;
  /** What the drivers (`status.drivers`) of the current state say they are waiting for. */
  waitsFor?: string;
  directives?: string[];
  /**
   * The keys of the persistent file systems that its Teardown will destroy. They are read from its directives, as no
   * other object shows this before Teardown.
   */
  destroys?: string[];
};

export type ServersObject = Keyed & {
  owner: { kind: "workflow" | "persistent" | "system" | "other"; key: string };
  /** Bytes in use, by rabbit. */
  allocations: Record<string, number>;
  /** The rabbits for which NNF reports an allocation of 0 bytes, as opposed to reporting nothing. */
  empty: string[];
  /** The rabbits that have been asked to make their part of it, and have not finished. */
  unready?: string[];
  /** When NNF last reported a change to it. */
  updatedAt?: string;
};

export type FileSystemObject = Keyed & {
  name: string;
  fsType: string;
  /** The keys of the Workflows that use it. */
  workflows: string[];
  /** The keys of the NnfStorages that use it as their Lustre MGS. Each is a job's or another file system's. */
  mgsFor: string[];
  /** The key of the Workflow that is making or destroying it. */
  changedBy?: string;
  user?: number;
  /** Creating, Active, Degraded or Destroying. */
  state?: string;
  error?: string;
};

export type JobObjects = {
  workflows: WorkflowObject;
  servers: ServersObject;
  computes: Keyed & { hosts: string[] };
  persistentstorageinstances: FileSystemObject;
  /** Storage that the site keeps on its rabbits for itself, such as that of lvmlockd. */
  nnfsystemstorages: Keyed & { name: string; ready: boolean; error?: string };
};

/** The Workflow's key, from that of an object made for one of its directives, which NNF names `<workflow>-<index>`. */
export const workflowOf = (key: string) => key.replace(/-\d+$/, "");

export const isDegraded = ({ state }: FileSystemObject) => state === "Degraded";
