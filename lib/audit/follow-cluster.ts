import type { Logger } from "pino";
import type { ClusterCache } from "@/lib/cluster/cache";
import type { Clock } from "@/lib/common/clock";
import type { Database } from "@/lib/store/database";
import type { Observer } from "./observer";

type Parts = { cache: ClusterCache; observer: Observer; database: Database; clock: Clock; log: Pick<Logger, "error"> };

const HEARTBEAT = 10_000;

/** Shows the observer every Storage and Node that the cache sees. Returns a function that stops it. */
export function followCluster({ cache, observer, database, clock, log }: Parts): () => void {
  // At start, after the record has failed, and when Nodes become readable again, every rabbit must be looked at.
  let behind = true;
  let nodesReadable = false;

  function attempt(work: () => void) {
    try {
      work();
    } catch (error) {
      behind = true;
      log.error({ err: error }, "outside changes cannot be recorded at the moment");
    }
  }

  function catchUp() {
    if (!cache.live) return;
    database.transaction(() => {
      if (behind)
        for (const name of new Set([...cache.index.names(), ...observer.names()]))
          observer.observe(cache.index, name, "list");
      const watchers = cache.watchers.filter(({ kind }) => kind === "storages" || kind === "nodes");
      observer.markWatchedUntil(Math.min(...watchers.map(({ lastContact }) => lastContact)));
    });
    behind = false;
  }

  cache.on("object", ({ name, via }) => behind || attempt(() => observer.observe(cache.index, name, via)));
  cache.on("status", () => {
    behind ||= !nodesReadable && cache.index.readable.has("nodes");
    nodesReadable = cache.index.readable.has("nodes");
    if (behind) attempt(catchUp);
  });
  let stop = clock.after(HEARTBEAT, function beat() {
    stop = clock.after(HEARTBEAT, beat);
    attempt(catchUp);
  });
  return () => stop();
}
