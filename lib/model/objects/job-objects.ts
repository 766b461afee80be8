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
  /** Tells it from an earlier Workflow of the same name, as Slurm's numbers come round again. */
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
  /** What the drivers of this state say that they wait for. */
  waitsFor?: string;
  directives?: string[];
  /** The keys of the persistent file systems that its Teardown destroys. Nothing but its directives shows that sooner. */
  destroys?: string[];
};

export type ServersObject = Keyed & {
  owner: { kind: "workflow" | "persistent" | "system" | "other"; key: string };
  /** Bytes in use, by rabbit. */
  allocations: Record<string, number>;
  /** The rabbits of which NNF reports that they hold none of it, as opposed to reporting nothing. */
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

/** NNF names what a job's directive makes after the Workflow and the directive's index. */
export const workflowOf = (key: string) => key.replace(/-\d+$/, "");

export const isDegraded = ({ state }: FileSystemObject) => state === "Degraded";
