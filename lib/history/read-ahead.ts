import type { Logger } from "pino";
import type { Chance, Clock } from "@/lib/common/clock";
import { WorkQueue } from "@/lib/common/work-queue";
import type { History } from "./history";

type Parts = { history: History; clock: Clock; chance: Chance; log: Pick<Logger, "warn"> };

/** The first read of the cluster and the first rows go first. */
const AFTER_START = 3000;

/** Reads each rabbit's outages between other work, so that no report has to. Returns a function that stops it. */
export function readAhead({ history, clock, chance, log }: Parts): () => void {
  const rabbits = [...history.stays().keys()];
  function readOne() {
    const rabbit = rabbits.pop();
    if (rabbit === undefined) return Infinity;
    history.spansOf(rabbit);
    return 0;
  }
  const onError = (error: unknown) => log.warn({ err: error }, "the history cannot be read");
  const queue = new WorkQueue(readOne, { clock, chance, onError });
  queue.wake("all", AFTER_START);
  return () => void queue.stop();
}
