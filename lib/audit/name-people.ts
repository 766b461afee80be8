import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import { isoTime } from "@/lib/common/clock";
import { findCause } from "./attribution";
import type { Entry } from "./entry";
import { FileFollower } from "./follow-file";
import { loggedAt, type LoggedWrite, parseLoggedWrite } from "./kube-log-lines";
import type { Observer } from "./observer";
import type { AuditRecord } from "./record";

const WRITES_KEPT_A_RABBIT = 50;
/** The API server may log in batches, so an entry waits this long for its line. */
const PATIENCE = 10 * 60_000;

/** Puts names to outside changes from the API server's audit log. Rejects if the file cannot be read at first. */
export async function namePeople(
  file: string,
  record: AuditRecord,
  observer: Observer,
  log: Logger,
): Promise<() => void> {
  const writes = new Map<string, LoggedWrite[]>();
  const lastCause = new Map<string, LoggedWrite>();
  // By its first line, as a file that is rotated by truncation is older than what it holds.
  let logSince = Infinity;
  const follower = new FileFollower(file, (line) => {
    if (logSince === Infinity) logSince = loggedAt(line);
    const write = parseLoggedWrite(line);
    if (write && (write.blind ?? Object.values(write.sets).some((value) => value !== undefined))) {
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
    const { id, rabbit, reason, reasonAdded, trace } = entry;
    if (reasonAdded && trace?.field === "reason") {
      record.complete(id, { reasonAdded: { ...reasonAdded, actor } });
      // Someone else's words get an entry of their own, so that a search for their author finds them.
      if (actor !== record.actorOf(id))
        record.add({ source: "outside", action: "reason", outcome: "observed", rabbit, reason, actor, manager });
      return true;
    }
    // A reason that is the same as in the last outage changes nothing on the Storage, so only the request shows it.
    const given =
      trace?.field === "state" && trace.disabled && !reason && cause.sets.disable !== "none"
        ? cause.sets.disable
        : undefined;
    record.complete(id, {
      actor,
      manager,
      reason: given || undefined,
      ...(entry.foundLater && { changedAt: isoTime(completed) }),
    });
    return true;
  }

  let stopped = false;
  await follower.readNewLines();
  // Of an enable and a new disable while Warren was stopped, the cluster shows nothing.
  for (const [rabbit, all] of writes) {
    const inGap = all.filter(({ sets, completed }) => sets.state && completed > observer.watchedUntil());
    const enable = inGap.findLast(({ sets }) => sets.state !== "Disabled");
    if (enable && enable !== inGap.at(-1))
      observer.noteMissedEnable(rabbit, {
        actor: enable.user,
        manager: enable.manager,
        changedAt: isoTime(enable.completed),
      });
  }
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
