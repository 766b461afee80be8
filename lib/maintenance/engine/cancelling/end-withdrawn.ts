// Fails the operations whose requester or approver is a service account that has been deleted. The engine would refuse
// their next write anyway, but until then they would keep their places in line, and be listed as work that is going to
// happen.
import type { ClusterCache } from "@/lib/cluster/cache";
import type { Cluster } from "@/lib/cluster/cluster";
import type { Chance, Clock } from "@/lib/common/clock";
import type { Log } from "@/lib/common/log";
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import { WorkQueue } from "@/lib/common/work-queue";
import type { OperationStore } from "@/lib/maintenance/operations/operation-store";
import type { Database } from "@/lib/store/database";
import { whyWithdrawn } from "./withdrawal";

type Needs = {
  cluster: Cluster;
  cache: ClusterCache;
  database: Database;
  operations: OperationStore;
  clock: Clock;
  chance: Chance;
  log: Log;
  settings: { readOnly: boolean };
};

const LOOK_EVERY = 10_000;

/** Returns a function that stops it. */
export function endWithdrawnOperations(needs: Needs): () => void {
  const { cluster, operations, database, cache, settings, clock, chance, log } = needs;
  const onError = (error: unknown) => log.warn({ err: error }, "an operation's accounts cannot be checked");

  async function look(id: string): Promise<number> {
    const steps = () => operations.stepsOf(id).filter(isUnfinished);
    const [first] = steps();
    if (!first) return Infinity;
    // Only with a live cache. Before the first full read, Warren has not checked that the record is this cluster's, and
    // another cluster's accounts would all seem to be gone.
    const message = cache.live && (await whyWithdrawn(cluster, first.operation));
    if (!message || queue.stopped) return LOOK_EVERY;
    database.transaction(() => steps().forEach((step) => operations.update(step.id, { state: "failed", message })));
    return Infinity;
  }

  const queue = new WorkQueue(look, { clock, chance, onError });
  if (!settings.readOnly) {
    for (const id of operations.underWayIds()) queue.wake(id, LOOK_EVERY);
    operations.on("operation", ({ id, caller }) => {
      if (caller?.subject) queue.wake(id, LOOK_EVERY);
    });
  }
  return () => void queue.stop();
}
