// Builds the parts of what Warren remembers. None of them writes to the cluster.
import type { ClusterCache } from "@/lib/cluster/cache";
import type { Chance, Clock } from "@/lib/common/clock";
import type { Log } from "@/lib/common/log";
import type { Database } from "@/lib/store/database";
import { JobStore } from "@/lib/store/job-store";
import { ProblemStore } from "@/lib/store/problem-store";
import { Observer } from "./audit/observer/observer";
import { AuditRecord } from "./audit/record";
import { History } from "./history/history";
import { ComputeManagement } from "./jobs/flux/compute-management";
import { JobBoard, type JobPolicy } from "./jobs/job-board";

type Needs = {
  cache: ClusterCache;
  database: Database;
  clock: Clock;
  chance: Chance;
  log: Log;
  settings: JobPolicy;
};

export type RecordParts = {
  /** Who did what to which rabbit, and how it ended. */
  record: AuditRecord;
  /** Each rabbit's outages, and the times when Warren was not watching. */
  history: History;
  /** Compares each version of a rabbit with the one before, and writes what changed to `record` and `history`. */
  observer: Observer;
  /** The problems, open and closed, with their notes. */
  problems: ProblemStore;
  /** The jobs that there are now, which of them are stuck, and what Flux has reported. */
  jobs: JobBoard;
  /** Each job's states, errors and problems, which are kept after its Workflow is gone. */
  jobStore: JobStore;
  /** Whether a reporter is there to drain computes in Flux. */
  computeManagement: ComputeManagement;
};

export function buildRecord(needs: Needs): RecordParts {
  const { cache, database, clock } = needs;
  const record = new AuditRecord(database, clock);
  const history = new History(database, clock);
  const observer = new Observer({ database, record, history, clock, cachedRabbit: (name) => cache.rabbit(name) });
  const problems = new ProblemStore(database, clock);
  const jobs = new JobBoard({ ...needs, problems });
  const jobStore = new JobStore(database);
  const computeManagement = new ComputeManagement(database, clock);
  return { record, history, observer, problems, jobs, jobStore, computeManagement };
}
