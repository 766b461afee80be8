// Stores what a report needs and the cluster soon forgets: the space in use, and which drives have failed.
import type { ClusterCache } from "@/lib/cluster/cache";
import type { Clock } from "@/lib/common/clock";
import type { Log } from "@/lib/common/log";
import { deadDrives } from "@/lib/model/hardware/drives";
import type { Problem } from "@/lib/model/problems/problem";
import { sumStorage } from "@/lib/model/rabbits/space";
import type { Database } from "@/lib/store/database";
import type { ProblemStore } from "@/lib/store/problem-store";
import { saveFailures } from "./drive-failures";
import { SAMPLE_EVERY, saveSpace } from "./space";

type Needs = {
  cache: Pick<ClusterCache, "live" | "rabbit">;
  problems: ProblemStore;
  database: Database;
  clock: Clock;
  log: Log;
};
type Rows = Parameters<typeof sumStorage>[0];

/**
 * Each sample gets several tries, so that a late timer or a moment without a live view leaves no hole in the series.
 */
const TRY_EVERY = SAMPLE_EVERY / 10;

/** `rows` gives the fleet's rabbits as the pages show them. Returns a function that stops the sampling. */
export function keepForReports({ cache, problems, database, clock, log }: Needs, rows: () => Rows): () => void {
  function attempt(work: () => void) {
    try {
      database.transaction(work, "lazy");
    } catch (error) {
      log.warn({ err: error }, "the report's figures cannot be stored at the moment");
    }
  }

  function keepDrives(problem: Problem) {
    const { code, seen, closed } = problem;
    const isVisibleDriveFault = code === "failed-drive" && seen && !closed;
    if (!isVisibleDriveFault || !problem.rabbit) return;
    const rabbit = cache.rabbit(problem.rabbit);
    if (rabbit) attempt(() => saveFailures(database, problem, deadDrives(rabbit), clock.now()));
  }

  function sample() {
    const { used, total, known } = sumStorage(rows());
    if (known > 0) attempt(() => saveSpace(database, clock.now(), { used, capacity: total }));
  }

  function tick() {
    cancel = clock.after(TRY_EVERY, tick);
    if (!cache.live) return;
    sample();
    // Catches up on failed drives that could not be stored when their problem changed.
    problems.all().forEach(keepDrives);
  }

  let cancel = clock.after(TRY_EVERY, tick);
  problems.on("changed", keepDrives);
  return () => {
    cancel();
    problems.off("changed", keepDrives);
  };
}
