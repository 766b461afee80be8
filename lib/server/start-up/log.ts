import { type Logger, pino, stdTimeFunctions } from "pino";

/** If the reader of standard error stalls, this much is buffered. Further lines are dropped. */
const MOST_WAITING_BYTES = 4 * 1024 * 1024;

/**
 * JSON lines on standard error. A line that cannot be written is dropped, and the next one says how many were.
 * Pino's own destination would retry for ever on a full disk, and stop the process.
 */
export function openLog(level: string): Logger {
  let dropped = 0;
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => undefined);
  function write(line: string) {
    if (process.stderr.writableLength > MOST_WAITING_BYTES) {
      dropped++;
      return;
    }
    // This line carries the count so far. If it cannot be written, that count is restored, plus one for the line.
    const droppedIfThisFails = dropped + 1;
    dropped = 0;
    process.stderr.write(line, (error) => {
      if (error) dropped += droppedIfThisFails;
    });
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
