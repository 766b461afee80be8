import type { Logger } from "pino";
import { Permissions } from "@/lib/maintenance/permissions/permissions";
import { Observer } from "@/lib/record/audit/observer/observer";
import { AuditRecord } from "@/lib/record/audit/record";
import { ClusterCache } from "@/lib/cluster/cache";
import { FreshReads } from "@/lib/cluster/fresh-read";
import type { Surroundings } from "@/lib/cluster/watcher";
import { History } from "@/lib/record/history/history";
import { ComputeManagement } from "@/lib/record/jobs/flux/compute-management";
import { JobBoard } from "@/lib/record/jobs/job-board";
import { OperationStore } from "@/lib/maintenance/operations/operation-store";
import type { Settings } from "@/lib/server/settings/settings";
import { Workers } from "@/lib/maintenance/operations/workers";
import { ComputeDrainStore } from "@/lib/store/compute-drain-store";
import type { Database } from "@/lib/store/database";
import { JobStore } from "@/lib/store/job-store";
import { ProblemStore } from "@/lib/store/problem-store";
import { StoredMap } from "@/lib/store/stored-map";
import { Memories } from "./memory/memories";

/** All that Warren takes from outside itself. The simulation gives its own of each. */
export type Given = Surroundings & {
  settings: Settings;
  clusterName: string;
  database: Database;
  log: Pick<Logger, "info" | "warn" | "error">;
};

export function createServices(given: Given) {
  const { cluster, clock, database, settings } = given;
  const record = new AuditRecord(database, clock);
  const cache = new ClusterCache(given);
  const operations = new OperationStore(database, record, clock);
  const history = new History(database, clock);
  const observer = new Observer({ database, record, history, clock, cachedRabbit: (name) => cache.rabbit(name) });
  const problems = new ProblemStore(database, clock);
  const jobs = new JobBoard({ ...given, cache, problems });
  const computeDrains = new ComputeDrainStore(database, clock);
  const computeManagement = new ComputeManagement(database, clock);
  const known = { cache, operations, observer, history, jobs, problems, computeDrains, computeManagement };
  return {
    ...given,
    ...known,
    record,
    jobStore: new JobStore(database),
    workers: new Workers(clock),
    reads: new FreshReads(cluster, clock, cache.index),
    permissions: new Permissions(cluster, clock),
    memories: new Memories({ ...known, clock, policy: settings }),
    /** Under "rules": who paused them. */
    paused: new StoredMap<{ by: string; since: string }>(database, "paused"),
  };
}

/** What the parts of Warren share. */
export type Services = ReturnType<typeof createServices>;
