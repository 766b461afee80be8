// Time limits for the reads of Events, logs and support bundles.
import { setMaxListeners } from "node:events";

/** Less than the 20 s for which a page waits, so that the page can say what did not answer. */
const USUAL = 15_000;

/** Runs `read` with a signal that aborts after `patience` milliseconds. Any number of requests may share the signal. */
export async function withPatience<Reply>(read: (signal: AbortSignal) => Promise<Reply>, patience = USUAL) {
  const ending = new AbortController();
  setMaxListeners(0, ending.signal);
  const timer = setTimeout(() => ending.abort(new Error(`no answer came within ${patience / 1000}s`)), patience);
  try {
    return await read(ending.signal);
  } finally {
    clearTimeout(timer);
  }
}

/** Rejects when the signal aborts, for a read that takes no signal. The read itself is left to end in its own time. */
export function unlessAborted<Reply>(signal: AbortSignal, read: () => Promise<Reply>): Promise<Reply> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    signal.addEventListener("abort", () => reject(signal.reason as Error));
    read().then(resolve, reject);
  });
}
