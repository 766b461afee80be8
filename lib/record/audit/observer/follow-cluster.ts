// Passes the cache's changes to the observer. It also writes the heartbeat: the stored time until which Warren is known
// to have been watching, from which a restart tells how long the gap was.
import type { ClusterCache } from "@/lib/cluster/cache";
import type { Chance, Clock } from "@/lib/common/clock";
import type { Log } from "@/lib/common/log";
import { WorkQueue } from "@/lib/common/work-queue";
import type { History } from "@/lib/record/history/history";
import { type Context, statesOf } from "@/lib/model/rabbits/condition";
import type { Database } from "@/lib/store/database";
import type { ProblemStore } from "@/lib/store/problem-store";
import type { Observer } from "./observer";

type Needs = {
  cache: ClusterCache;
  observer: Observer;
  history: History;
  memories: { contextOf(name: string): Context };
  problems: Pick<ProblemStore, "on">;
  database: Database;
  clock: Clock;
  chance: Chance;
  log: Log;
};

const HEARTBEAT = 5000;
/** So that a burst of changes to a rabbit's pods and jobs has its states worked out only once. */
const CATCH_UP_AT_MOST_EVERY = 100;

/** Call this before the cache starts. Returns a function that stops following. */
export function followCluster(needs: Needs): () => void {
  const { cache, observer, history, memories, problems, database, clock, chance, log } = needs;
  // True while changes may have been missed: at start, after a failed write to the record, and when Nodes become
  // readable again. Every rabbit must then be compared with its last sighting.
  let behind = true;
  let nodesReadable = false;
  let nextBeat = 0;
  const touched = new Set<string>();

  function onError(error: unknown) {
    behind = true;
    log.error({ err: error }, "outside changes and outages cannot be recorded at the moment");
  }

  function attempt(work: () => void) {
    try {
      work();
    } catch (error) {
      onError(error);
    }
  }

  function seeStates(name: string, late: boolean): void {
    const rabbit = cache.rabbit(name);
    if (!rabbit || (rabbit.retired && !rabbit.missing)) observer.seeDeparture(name);
    else observer.seeStates({ of: "states", rabbit, states: statesOf(rabbit, memories.contextOf(name)), late });
  }

  function writeHeartbeat(): void {
    nextBeat = clock.elapsed() + HEARTBEAT;
    history.watch();
    const watchers = cache.watchers.filter(({ kind }) => kind === "storages" || kind === "nodes");
    observer.markWatchedUntil(Math.min(...watchers.map(({ lastContact }) => lastContact)));
  }

  /** It includes rabbits that the cluster no longer has, so that their departure is recorded. */
  const everyKnownRabbit = () =>
    new Set([...cache.index.names(), ...observer.names(), ...history.timesInFleet().keys()]);

  function catchUp() {
    const { trouble } = cache.status();
    if (trouble) return history.loseSight(Date.parse(trouble.since));
    // After a gap, any rabbit may have changed, and at any time in it.
    const late = behind || !history.watching;
    const names = late ? everyKnownRabbit() : touched;
    const recordAll = () => {
      if (behind) for (const name of names) observer.observe(cache.index, name, "list");
      for (const name of names) seeStates(name, late);
      if (late || clock.elapsed() >= nextBeat) writeHeartbeat();
    };
    database.transaction(recordAll, behind ? "on disk" : "lazy");
    touched.clear();
    behind = false;
  }

  const queue = new WorkQueue(
    () => {
      catchUp();
      return cache.live ? nextBeat - clock.elapsed() : Infinity;
    },
    { clock, chance, onError, restFor: CATCH_UP_AT_MOST_EVERY },
  );
  cache.on("object", ({ name, via }) => {
    if (!behind) attempt(() => observer.observe(cache.index, name, via));
  });
  function touch(names: string[]) {
    for (const name of names) touched.add(name);
    queue.wake("all");
  }
  cache.on("touched", touch);
  // A problem that stops jobs puts a rabbit out of service even if its status is Ready. So work out its states again
  // when one of its problems changes.
  problems.on("changed", ({ rabbit }) => {
    if (rabbit) touch([rabbit]);
  });
  cache.on("status", () => {
    behind ||= !nodesReadable && cache.index.readable.has("nodes");
    nodesReadable = cache.index.readable.has("nodes");
    attempt(catchUp);
    queue.wake("all");
  });
  return () => {
    void queue.stop();
    nextBeat = 0;
    attempt(catchUp);
  };
}
