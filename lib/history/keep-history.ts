// Writes the fleet's rows into the history while the view is live, and marks the time in which it is not.
import type { Logger } from "pino";
import type { ClusterCache } from "@/lib/cluster/cache";
import type { Chance, Clock } from "@/lib/common/clock";
import { WorkQueue } from "@/lib/common/work-queue";
import type { Row } from "@/lib/model/rabbits/views";
import type { Database } from "@/lib/store/database";
import { StoredMap } from "@/lib/store/stored-map";
import { standingOf } from "./causes";
import { fillFromRecord } from "./from-record";
import { History } from "./history";

type Parts = {
  cache: Pick<ClusterCache, "status" | "on">;
  database: Database;
  clock: Clock;
  chance: Chance;
  log: Pick<Logger, "error">;
};
type Rows = { rows(): Row[]; on(event: "row", listener: (row: Row) => void): unknown };

/** Gives an empty history a past that leads up to these rows. */
export type Backstory = (given: { history: History; database: Database; rows: Row[]; now: number }) => void;

const HEARTBEAT = 5000;
/** A heartbeat this late means that the process slept, or that the history could not be written. */
const SILENCE = 60_000;
/** So much history at most is given up as written by a wrong clock. */
const LONGEST_FALSE_TIME = 3_600_000;

/** Call it before the cache starts. Returns a function that stops it. */
export function keepHistory({ cache, database, clock, chance, log }: Parts, feed: Rows, backstory?: Backstory) {
  const history = new History(database);
  const marks = new StoredMap<number>(database, "history");
  if (history.isEmpty) fillFromRecord(history, database);
  // It may have been killed.
  history.loseSight(marks.get("watchedUntil") ?? 0);

  function catchUp() {
    const now = clock.now();
    const { trouble } = cache.status();
    const watchedUntil = marks.get("watchedUntil") ?? now;
    const [gapFrom = 0, gapTo = 0] = [marks.get("gapFrom"), marks.get("gapTo")];
    if (now - watchedUntil > SILENCE) {
      history.loseSight(watchedUntil);
      marks.set("gapFrom", watchedUntil);
      marks.set("gapTo", now);
    } else if (now >= gapFrom && now < gapTo - SILENCE && watchedUntil - gapTo < LONGEST_FALSE_TIME) {
      // The clock is back inside the gap that it skipped. Every later row would otherwise be dated in the future.
      history.forgetFrom(gapTo);
      marks.delete("gapTo");
    }
    if (trouble) return history.loseSight(Math.min(Date.parse(trouble.since), now));

    const rows = feed.rows();
    if (history.isEmpty) backstory?.({ history, database, rows, now });
    const standings = new Map(rows.map((row) => [row.name, standingOf(row, history.current(row.name))]));
    for (const name of history.names())
      if (!standings.has(name)) standings.set(name, { state: "absent", reason: null });
    history.record(now, standings);
    marks.set("watchedUntil", now);
  }

  const onError = (error: unknown) => log.error({ err: error }, "the history cannot be written at the moment");
  const queue = new WorkQueue(
    () => {
      database.transaction(catchUp, "lazy");
      return HEARTBEAT;
    },
    { clock, chance, onError },
  );
  feed.on("row", (row) => history.differs(row.name, standingOf(row, history.current(row.name))) && queue.wake("all"));
  cache.on("status", () => queue.wake("all"));

  return function stop(): void {
    void queue.stop();
    try {
      database.transaction(catchUp, "lazy");
      history.loseSight(clock.now());
    } catch (error) {
      onError(error);
    }
  };
}
