import type { Logger } from "pino";
import type { Clock } from "@/lib/common/clock";
import type { History } from "./history";

type Parts = { history: History; clock: Clock; log: Pick<Logger, "warn"> };

/** The first read of the cluster and the first rows go first. */
const AFTER_START = 3000;

/** Reads every rabbit's outages soon after a start, so that no report has to. Returns a function that stops it. */
export function readAhead({ history, clock, log }: Parts): () => void {
  const stopped = new AbortController();
  const cancel = clock.after(AFTER_START, () => {
    history.readAll(stopped.signal).catch((error: unknown) => log.warn({ err: error }, "the history cannot be read"));
  });
  return () => {
    cancel();
    stopped.abort();
  };
}
