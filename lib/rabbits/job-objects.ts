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
};

export type ServersObject = Keyed & {
  owner: { kind: "workflow" | "persistent" | "system" | "other"; key: string };
  /** Bytes in use, by rabbit. */
  allocations: Record<string, number>;
  /** The rabbits of which NNF reports that they hold none of it, as opposed to reporting nothing. */
  empty: string[];
};

export type FileSystemObject = Keyed & {
  name: string;
  fsType: string;
  /** The keys of the Workflows that use it. */
  workflows: string[];
  /** The keys of the NnfStorages that use it as their Lustre MGS. Each is a job's or another file system's. */
  mgsFor: string[];
};

export type JobObjects = {
  workflows: WorkflowObject;
  servers: ServersObject;
  computes: Keyed & { hosts: string[] };
  persistentstorageinstances: FileSystemObject;
};

/** NNF names what a job's directive makes after the Workflow and the directive's index. */
export const workflowOf = (key: string) => key.replace(/-\d+$/, "");
