// Refuses to use a record with a cluster other than the one that it is about. Even if the rabbits had the same names,
// Warren would take them for deleted and cancel their planned work, and would record changes that nobody made.
import type { ClusterCache } from "@/lib/cluster/cache";
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import type { OperationStore } from "@/lib/maintenance/operations/operation-store";
import type { Observer } from "@/lib/record/audit/observer/observer";
import type { AuditRecord } from "@/lib/record/audit/record";
import type { Settings } from "@/lib/server/settings/settings";
import type { Database } from "@/lib/store/database";

type Needs = {
  cache: ClusterCache;
  database: Database;
  record: AuditRecord;
  observer: Observer;
  operations: OperationStore;
  clusterName: string;
  settings: Pick<Settings, "adoptCluster">;
};

/**
 * Compares UIDs, since names repeat between clusters. One known Storage or Node that still exists proves it the same.
 */
function isAnotherCluster(observer: Observer, { index }: ClusterCache): boolean {
  const known = observer.knownUids();
  const kinds = (["storages", "nodes"] as const).filter((kind) => index.readable.has(kind) && known[kind].length > 0);
  const found = new Set(kinds.flatMap((kind) => index.tables[kind].all().map(({ uid }) => uid)));
  return kinds.length > 0 && !kinds.some((kind) => known[kind].some((uid) => found.has(uid)));
}

/**
 * Checks at the first full read, before any other listener hears of that read. On a mismatch it calls `refuse`, which
 * must end the process, since the other listeners would write the wrong cluster's state to the record. With
 * --adopt-cluster it takes the new cluster as the record's own instead.
 */
export function requireSameCluster(needs: Needs, refuse: (message: string) => void): void {
  const { cache, settings, database, observer, operations, record, clusterName } = needs;
  cache.prependListener("status", function check() {
    if (!cache.ready) return;
    cache.off("status", check);
    if (!isAnotherCluster(observer, cache)) return;
    if (!settings.adoptCluster) {
      return refuse(
        `The record in ${database.file} is about another cluster: ${clusterName} has none of its Storages and Nodes. Nothing was changed. Check --kubeconfig and --data-dir. If the cluster has been rebuilt, start once with --adopt-cluster, which cancels the unfinished operations.`,
      );
    }
    database.transaction(() => {
      observer.forgetAll();
      for (const { id } of operations.active().filter(isUnfinished))
        operations.update(id, { state: "cancelled", message: "The cluster has been rebuilt since it was requested." });
      const message = `The record is about the rebuilt ${clusterName} from now on.`;
      record.add({ source: "warren", action: "adopt-cluster", rabbit: "", outcome: "done", message });
    });
  });
}
