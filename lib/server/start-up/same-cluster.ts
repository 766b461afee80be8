// A record is about one cluster. Beside another with the same names, it would cancel its planned work as being about
// deleted rabbits, and fill with changes that nobody made.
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

/** Names repeat from one cluster to the next, and UIDs do not. One that is still there is enough. */
function isAnotherCluster(observer: Observer, { index }: ClusterCache): boolean {
  const known = observer.knownUids();
  const kinds = (["storages", "nodes"] as const).filter((kind) => index.readable.has(kind) && known[kind].length > 0);
  const found = new Set(kinds.flatMap((kind) => index.tables[kind].all().map(({ uid }) => uid)));
  return kinds.length > 0 && !kinds.some((kind) => known[kind].some((uid) => found.has(uid)));
}

/** `refuse` is called before anything else hears of the first full read. Whatever runs on after it spoils the record. */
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
