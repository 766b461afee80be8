import type { Clock } from "@/lib/common/clock";
import type { Log } from "@/lib/common/log";
import type { History } from "./history";

type Needs = { history: History; clock: Clock; log: Log };

/** The delay lets the first read of the cluster, and the first rows for the pages, go first. */
const AFTER_START = 3000;

/** Reads every rabbit's outages soon after a start, so that no report has to. Returns a function that stops it. */
export function readAhead({ history, clock, log }: Needs): () => void {
  const stopped = new AbortController();
  const cancel = clock.after(AFTER_START, () => {
    history.readAll(stopped.signal).catch((error: unknown) => log.warn({ err: error }, "the history cannot be read"));
  });
  return () => {
    cancel();
    stopped.abort();
  };
}
