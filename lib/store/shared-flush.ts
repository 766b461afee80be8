/** One flush for many callers. One that is under way may miss a caller's write, so the caller shares the one after it. */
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
