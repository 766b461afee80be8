// Keeps each rabbit's latest writes from the API server's audit log. They serve two ends: to add the person to the
// entry of an outside change, and to tell the observer what was done while Warren was not watching.
import type { Patchable } from "@/lib/cluster/cluster";
import { type Clock, isoTime } from "@/lib/common/clock";
import { present } from "@/lib/common/collections";
import type { LoggedRequest, RequestSighting } from "@/lib/model/outages/sighting";
import { drainsRabbit } from "@/lib/model/pods/taints";
import type { Database } from "@/lib/store/database";
import { findRequest } from "./attribution";
import type { Entry } from "@/lib/record/audit/entry";
import { loggedAt, type LoggedWrite, parseLoggedWrite } from "./kube-log-lines";
import type { Observer } from "@/lib/record/audit/observer/observer";
import type { AuditRecord } from "@/lib/record/audit/record";

export type KubeLogNeeds = { record: AuditRecord; observer: Observer; database: Database; clock: Clock };

const WRITES_KEPT_A_RABBIT = 50;
/** The API server may log in batches, so an entry waits this long for its line. */
const PATIENCE = 10 * 60_000;
/**
 * When a reason is added to a change, first wait this long for the person behind the change itself. The reason gets an
 * entry of its own only if someone else wrote it, and to tell that takes both names.
 */
const WAIT_FOR_CHANGE = 3000;

/** Something whose person is still unknown. `sought` is the entry, or a reason added to it in the shape of an entry. */
type Unnamed = { sought: Entry; behind: RequestSighting["behind"] };

const asChange = (entry: Entry): Unnamed[] =>
  entry.actor === null && entry.trace ? [{ sought: entry, behind: "change" }] : [];

const asAddedReason = ({ reasonAdded, ...entry }: Entry): Unnamed[] =>
  reasonAdded && !reasonAdded.actor
    ? [{ sought: { ...entry, ...reasonAdded, foundLaterSince: undefined }, behind: "added reason" }]
    : [];

/** Splits a write to the Node or Storage into one request for each of disable, drain and cordon that it bears on. */
function requestsIn({ sets, user: by, manager, via, completed: at }: LoggedWrite, on: Patchable): LoggedRequest[] {
  const request = (flag: LoggedRequest["flag"], value: boolean | undefined, text?: string) => {
    const reason = text && text !== "none" ? text : undefined;
    if (value === undefined && reason === undefined) return null;
    return { flag, sets: value, reason, by, manager, via, at };
  };
  const drains = Array.isArray(sets.taints) ? sets.taints.some(drainsRabbit) : undefined;
  return present(
    on === "nodes"
      ? [request("drain", drains), request("cordon", sets.unschedulable)]
      : [
          request("disable", sets.state ? sets.state === "Disabled" : undefined, sets.disable),
          request("drain", undefined, sets.drain),
        ],
  );
}

export class KubeLog {
  /** By rabbit, oldest first. */
  readonly #writes = new Map<string, LoggedWrite[]>();
  /** By rabbit and field: the write that explained its last entry. */
  readonly #lastFound = new Map<string, LoggedWrite>();
  /**
   * The time of the log's first line. The file's own age would mislead, since rotation by truncation keeps the file.
   */
  #since = Infinity;
  #unnamed: Unnamed[];

  /**
   * `recent` are the latest entries of outside changes, oldest first. Pass the log's existing lines to `read` before
   * the cache starts, because the observer asks for them when the first lists come in.
   */
  constructor(
    private readonly needs: KubeLogNeeds,
    recent: Entry[],
  ) {
    const { record, observer, clock } = needs;
    this.#unnamed = [...recent.flatMap(asChange), ...recent.flatMap(asAddedReason)];
    record.on("entry", (entry, before) => {
      if (before === null) this.#unnamed.push(...asChange(entry));
      if (before?.reason !== entry.reason)
        this.#unnamed.push(...asAddedReason({ ...entry, time: isoTime(clock.now()) }));
    });
    observer.loggedRequests = (name, on, since) => this.#requestsSince(name, on, since);
  }

  read(line: string): void {
    if (this.#since === Infinity) this.#since = loggedAt(line);
    const write = parseLoggedWrite(line);
    if (!write) return;
    const setsSomething = Object.values(write.sets).some((value) => value !== undefined);
    if (!write.blind && !setsSomething) return;
    const earlier = this.#writes.get(write.rabbit) ?? [];
    this.#writes.set(write.rabbit, [...earlier, write].slice(-WRITES_KEPT_A_RABBIT));
  }

  /** Adds the person to each waiting entry whose request has been logged by now. */
  nameEntries(): void {
    const now = this.needs.clock.now();
    const waiting = this.#unnamed.splice(0);
    try {
      for (let next = waiting[0]; next; waiting.shift(), next = waiting[0]) {
        const age = now - Date.parse(next.sought.time);
        if (!this.#name(next, age) && age < PATIENCE) this.#unnamed.push(next);
      }
    } finally {
      // If the record could not be written, the entry that failed and those after it are tried again next time.
      this.#unnamed.push(...waiting);
    }
  }

  /** The time from which `writes`, one rabbit's list, is complete. */
  #keptSince(writes: LoggedWrite[]): number {
    return (writes.length === WRITES_KEPT_A_RABBIT ? writes[0]?.completed : undefined) ?? this.#since;
  }

  /** The requests on a rabbit's Storage or Node since a time, as far as the log shows beyond doubt who did what. */
  #requestsSince(name: string, on: Patchable, since: number): LoggedRequest[] {
    const all = this.#writes.get(name) ?? [];
    const writes = all.filter(({ received }) => received > since);
    // A write is unclear if the log does not show what it set, or if Warren made it: the log then has Warren's account,
    // and not the person.
    const lastUnclear = writes.findLastIndex(
      (write) =>
        write.blind === on ||
        (on === "nodes" && write.sets.taints === "edited") ||
        (write.via === "Warren" && requestsIn(write, on).length > 0),
    );
    const requests = writes.slice(lastUnclear + 1).flatMap((write) => requestsIn(write, on));
    if (lastUnclear === -1 && this.#keptSince(all) <= since) return requests;
    // Something earlier is unclear or missing, and any of these requests may only have repeated it. But after an enable
    // the state is known, so the changes of state from there on are certain.
    const states = requests.filter(({ flag }) => flag === "disable");
    const enable = states.findIndex(({ sets }) => sets === false);
    return enable === -1 ? [] : states.slice(enable);
  }

  /** Looks for the request, and records its person. Returns false if the search must be tried again later. */
  #name({ sought, behind }: Unnamed, age: number): boolean {
    const { record, observer, database } = this.needs;
    const field = `${sought.rabbit} ${sought.trace?.field}`;
    const all = this.#writes.get(sought.rabbit) ?? [];
    // Search from the write that explained the previous entry, and include it: one request can explain two entries, as
    // when it removes one taint and adds another.
    const previous = this.#lastFound.get(field);
    const write = findRequest(
      sought,
      all.slice(Math.max(0, previous ? all.indexOf(previous) : 0)),
      this.#keptSince(all),
    );
    const entry = write && record.get(sought.id);
    if (!entry) return false;
    const awaitsPersonOfChange = behind === "added reason" && entry.actor === null && age < WAIT_FOR_CHANGE;
    if (awaitsPersonOfChange) return false;
    this.#lastFound.set(field, write);
    // Another Warren made the change, and its annotation on the Storage has named the person meanwhile. Keep that name,
    // since the log has only that Warren's account.
    if (behind === "change" && entry.actor !== null) return true;
    const request = { by: write.user, manager: write.manager, at: write.completed, reason: write.sets.disable };
    database.transaction(() => observer.seeRequest(entry.rabbit, { of: "request", entry, behind, request }));
    return true;
  }
}
