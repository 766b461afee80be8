import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import { isoTime } from "@/lib/common/clock";
import { findCause } from "./attribution";
import type { Entry } from "./entry";
import { FileFollower } from "./follow-file";
import { loggedAt, type LoggedWrite, parseLoggedWrite } from "./kube-log-lines";
import type { AuditRecord } from "./record";

const WRITES_KEPT_A_RABBIT = 50;
/** The API server may log in batches, so an entry waits this long for its line. */
const PATIENCE = 10 * 60_000;

/** Puts names to outside changes from the API server's audit log. Rejects if the file cannot be read at first. */
export async function namePeople(file: string, record: AuditRecord, log: Logger): Promise<() => void> {
  const writes = new Map<string, LoggedWrite[]>();
  const lastCause = new Map<string, LoggedWrite>();
  // By its first line, as a file that is rotated by truncation is older than what it holds.
  let logSince = Infinity;
  const follower = new FileFollower(file, (line) => {
    if (logSince === Infinity) logSince = loggedAt(line);
    const write = parseLoggedWrite(line);
    if (write && Object.values(write.sets).some((value) => value !== undefined)) {
      writes.set(write.rabbit, [...(writes.get(write.rabbit) ?? []), write].slice(-WRITES_KEPT_A_RABBIT));
    }
  });

  /** A reason that was added to an entry had a request of its own, which may have been someone else's. */
  const reasonsOwn = ({ reasonAdded, ...entry }: Entry): Entry[] =>
    reasonAdded && !reasonAdded.actor ? [{ ...entry, ...reasonAdded, reasonAdded, foundLaterSince: undefined }] : [];
  const lacksName = ({ actor, trace }: Entry) => actor === null && trace !== undefined;
  const recent = (await record.page({ source: "outside" }, 1000)).entries.reverse();
  let unnamed = [...recent.filter(lacksName), ...recent.flatMap(reasonsOwn)];
  record.on("entry", (entry, before) => {
    if (before === null && lacksName(entry)) unnamed.push(entry);
    if (before && before.reason !== entry.reason) unnamed.push(...reasonsOwn({ ...entry, time: isoTime(Date.now()) }));
  });

  function name(entry: Entry): boolean {
    const field = `${entry.rabbit} ${entry.trace?.field}`;
    const all = writes.get(entry.rabbit) ?? [];
    // One request can explain two entries, as when it removes one taint and adds another, so the last cause stays in.
    const previous = lastCause.get(field);
    const keptSince = (all.length === WRITES_KEPT_A_RABBIT ? all[0]?.completed : undefined) ?? logSince;
    const cause = findCause(entry, all.slice(Math.max(0, previous ? all.indexOf(previous) : 0)), keptSince);
    if (!cause) return false;
    lastCause.set(field, cause);
    const { user: actor, manager, completed } = cause;
    if (entry.reasonAdded && entry.trace?.field === "reason")
      record.complete(entry.id, { reasonAdded: { ...entry.reasonAdded, actor } });
    else record.complete(entry.id, { actor, manager, ...(entry.foundLater && { changedAt: isoTime(completed) }) });
    return true;
  }

  let stopped = false;
  await follower.readNewLines();
  void (async () => {
    while (!stopped) {
      try {
        await follower.readNewLines();
        unnamed = unnamed.filter((entry) => !name(entry) && Date.now() - Date.parse(entry.time) < PATIENCE);
      } catch (error) {
        log.warn({ err: error }, "the API server's audit log cannot be followed");
        await sleep(10_000, null, { ref: false });
      }
      await sleep(500, null, { ref: false });
    }
    await follower.close();
  })();
  return () => (stopped = true);
}
