import { type Logger, pino, stdTimeFunctions } from "pino";

/** What may wait in memory for a reader of the log that has stalled. */
const MOST_WAITING_BYTES = 4 * 1024 * 1024;

/**
 * JSON lines on standard error. A line that cannot be written is dropped, and the next one says how many were.
 * Pino's own destination would retry for ever on a full disk, and stop the process.
 */
export function openLog(level: string): Logger {
  let dropped = 0;
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => undefined);
  function write(line: string) {
    const withThisOne = dropped + 1;
    if (process.stderr.writableLength > MOST_WAITING_BYTES) return void (dropped = withThisOne);
    dropped = 0;
    process.stderr.write(line, (error) => error && (dropped += withThisOne));
  }
  return pino(
    {
      level,
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (name) => ({ level: name }) },
      mixin: () => (dropped > 0 ? { droppedLines: dropped } : {}),
    },
    { write },
  );
}
