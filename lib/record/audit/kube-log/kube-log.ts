// What the API server's audit log says of the rabbits: who made each outside change, and what happened in a gap.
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
/** An added reason is named after its change if it can be, as only a second person's words get an entry of their own. */
const WAIT_FOR_CHANGE = 3000;

/** `sought` is the entry, or its added reason dressed as one. */
type Unnamed = { sought: Entry; behind: RequestSighting["behind"] };

const asChange = (entry: Entry): Unnamed[] =>
  entry.actor === null && entry.trace ? [{ sought: entry, behind: "change" }] : [];

const asAddedReason = ({ reasonAdded, ...entry }: Entry): Unnamed[] =>
  reasonAdded && !reasonAdded.actor
    ? [{ sought: { ...entry, ...reasonAdded, foundLaterSince: undefined }, behind: "added reason" }]
    : [];

function requestsIn({ sets, user: by, manager, via, completed: at }: LoggedWrite, on: Patchable): LoggedRequest[] {
  const request = (flag: LoggedRequest["flag"], value: boolean | undefined, text?: string) => {
    const reason = text && text !== "none" ? text : undefined;
    return (value !== undefined || reason !== undefined) && { flag, sets: value, reason, by, manager, via, at };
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
  readonly #writes = new Map<string, LoggedWrite[]>();
  /** By rabbit and field: the write that explained its last entry. */
  readonly #lastFound = new Map<string, LoggedWrite>();
  /** By its first line, as a file that is rotated by truncation is older than what it holds. */
  #since = Infinity;
  #unnamed: Unnamed[];

  /** `recent` are the latest outside entries, oldest first. Give it the log's lines before the cache starts. */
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
    if (write && (write.blind ?? Object.values(write.sets).some((value) => value !== undefined)))
      this.#writes.set(write.rabbit, [...(this.#writes.get(write.rabbit) ?? []), write].slice(-WRITES_KEPT_A_RABBIT));
  }

  /** Names each waiting entry whose request has been logged by now. */
  nameEntries(): void {
    const now = this.needs.clock.now();
    const waiting = this.#unnamed.splice(0);
    try {
      for (let next = waiting[0]; next; waiting.shift(), next = waiting[0]) {
        const age = now - Date.parse(next.sought.time);
        if (!this.#name(next, age) && age < PATIENCE) this.#unnamed.push(next);
      }
    } finally {
      this.#unnamed.push(...waiting);
    }
  }

  /** How far back the rabbit's writes are all here. */
  #keptSince(writes: LoggedWrite[]): number {
    return (writes.length === WRITES_KEPT_A_RABBIT ? writes[0]?.completed : undefined) ?? this.#since;
  }

  #requestsSince(name: string, on: Patchable, since: number): LoggedRequest[] {
    const all = this.#writes.get(name) ?? [];
    const writes = all.filter(({ received }) => received > since);
    // Warren's requests bear its own account, and not their person.
    const lastUnclear = writes.findLastIndex(
      (write) =>
        write.blind === on ||
        (on === "nodes" && write.sets.taints === "edited") ||
        (write.via === "Warren" && requestsIn(write, on).length > 0),
    );
    const requests = writes.slice(lastUnclear + 1).flatMap((write) => requestsIn(write, on));
    if (lastUnclear === -1 && this.#keptSince(all) <= since) return requests;
    // Any of them may only repeat a request that the log does not show, but what follows an enable is certain.
    const states = requests.filter(({ flag }) => flag === "disable");
    const enable = states.findIndex(({ sets }) => sets === false);
    return enable === -1 ? [] : states.slice(enable);
  }

  #name({ sought, behind }: Unnamed, age: number): boolean {
    const { record, observer, database } = this.needs;
    const field = `${sought.rabbit} ${sought.trace?.field}`;
    const all = this.#writes.get(sought.rabbit) ?? [];
    // One request can explain two entries, as when it removes one taint and adds another, so the last one stays in.
    const previous = this.#lastFound.get(field);
    const write = findRequest(
      sought,
      all.slice(Math.max(0, previous ? all.indexOf(previous) : 0)),
      this.#keptSince(all),
    );
    const entry = write && record.get(sought.id);
    if (!entry || (behind === "added reason" && entry.actor === null && age < WAIT_FOR_CHANGE)) return false;
    this.#lastFound.set(field, write);
    // A second Warren's stamp has named its person meanwhile, where the log has only its account.
    if (behind === "change" && entry.actor !== null) return true;
    const request = { by: write.user, manager: write.manager, at: write.completed, reason: write.sets.disable };
    database.transaction(() => observer.seeRequest(entry.rabbit, { of: "request", entry, behind, request }));
    return true;
  }
}
