import type { Logger } from "pino";
import type { Permissions } from "@/lib/access/permissions";
import type { Observer } from "@/lib/audit/observer";
import type { AuditRecord } from "@/lib/audit/record";
import type { ClusterCache } from "@/lib/cluster/cache";
import type { Resources } from "@/lib/cluster/resources";
import type { Settings } from "@/lib/settings/settings";
import type { Database } from "@/lib/store/database";
import type { Shelf } from "@/lib/store/shelf";
import type { OperationStore } from "./operation-store";

/** What the parts of the write path share. */
export type Services = {
  settings: Settings;
  resources: Resources;
  cache: ClusterCache;
  database: Database;
  record: AuditRecord;
  observer: Observer;
  permissions: Permissions;
  operations: OperationStore;
  /** Under "drain": when the last drain started. */
  lastStart: Shelf<number>;
  /** Under "rules": who paused them. */
  paused: Shelf<{ by: string; since: string }>;
  log: Logger;
};
