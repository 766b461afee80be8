// Shows the observer what the cache sees, and keeps the one heartbeat that says until when Warren was watching.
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
/** A burst of changes to a rabbit's pods and jobs makes one look at its states. */
const LOOK_AT_MOST_EVERY = 100;

/** Call it before the cache starts. Returns a function that stops it. */
export function followCluster(needs: Needs): () => void {
  const { cache, observer, history, memories, problems, database, clock, chance, log } = needs;
  // At start, after the record has failed, and when Nodes become readable again, every rabbit must be looked at.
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

  function catchUp() {
    const { trouble } = cache.status();
    if (trouble) return history.loseSight(Date.parse(trouble.since));
    const late = behind || !history.watching;
    const names = late ? new Set([...cache.index.names(), ...observer.names(), ...history.stays().keys()]) : touched;
    const look = () => {
      if (behind) for (const name of names) observer.observe(cache.index, name, "list");
      for (const name of names) seeStates(name, late);
      if (!late && clock.elapsed() < nextBeat) return;
      nextBeat = clock.elapsed() + HEARTBEAT;
      history.watch();
      const watchers = cache.watchers.filter(({ kind }) => kind === "storages" || kind === "nodes");
      observer.markWatchedUntil(Math.min(...watchers.map(({ lastContact }) => lastContact)));
    };
    database.transaction(look, behind ? "on disk" : "lazy");
    touched.clear();
    behind = false;
  }

  const queue = new WorkQueue(
    () => {
      catchUp();
      return cache.live ? nextBeat - clock.elapsed() : Infinity;
    },
    { clock, chance, onError, restFor: LOOK_AT_MOST_EVERY },
  );
  cache.on("object", ({ name, via }) => behind || attempt(() => observer.observe(cache.index, name, via)));
  function touch(names: string[]) {
    for (const name of names) touched.add(name);
    queue.wake("all");
  }
  cache.on("touched", touch);
  // A rabbit that reads Ready is out of service while it has a problem that stops jobs.
  problems.on("changed", ({ rabbit }) => rabbit && touch([rabbit]));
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
