import { setMaxListeners } from "node:events";

/** Less than the 20 s for which a page waits, so that the page can say what did not answer. */
const USUAL = 15_000;

/** Runs `read` with a signal that ends it, and every request that shares it, once the time is up. */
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

/** For a read that takes no signal. It is left to end by itself. */
export function unlessAborted<Reply>(signal: AbortSignal, read: () => Promise<Reply>): Promise<Reply> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    signal.addEventListener("abort", () => reject(signal.reason as Error));
    read().then(resolve, reject);
  });
}
