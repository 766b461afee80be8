/**
 * Lets many callers share one flush to disk. A flush that is already running may miss a caller's write, so the caller
 * waits for the next one, together with everyone else who calls before that starts.
 */
export function sharedFlush(flush: () => Promise<void>): () => Promise<void> {
  let running: Promise<unknown> = Promise.resolve();
  let next: Promise<void> | null = null;
  return () => {
    next ??= running.then(() => {
      next = null;
      return flush();
    });
    running = next.catch(() => undefined);
    return next;
  };
}
