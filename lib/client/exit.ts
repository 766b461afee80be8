export const EXIT = { done: 0, failed: 1, usage: 2, refused: 3, unreachable: 4, interrupted: 130 } as const;

/** Ends the command with a message and one of the exit codes. */
export class Stop extends Error {
  constructor(
    readonly why: keyof typeof EXIT,
    message: string,
  ) {
    super(message);
  }
}

/**
 * Ends with the exit code "unreachable" if the reply is stale. Call it after printing, as old data is better than none.
 */
export function stopIfStale({ stale }: { stale: boolean }): void {
  if (stale) throw new Stop("unreachable", "Warren has no live view of the cluster, so this may be out of date.");
}
