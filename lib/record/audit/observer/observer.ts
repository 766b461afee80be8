// Notices what is done to a rabbit outside Warren. It compares each sighting with the last stored one, writes an audit
// entry for each outside change, and begins or ends the causes of the rabbit's outages.
import { EventEmitter } from "node:events";
import type { Patchable } from "@/lib/cluster/cluster";
import type { Clock } from "@/lib/common/clock";
import { present } from "@/lib/common/collections";
import type { ObjectIndex } from "@/lib/model/objects/object-index";
import { advance } from "@/lib/model/outages/advance";
import { IS_SET } from "@/lib/model/outages/from-objects";
import type {
  LoggedRequest,
  StorageAndNode,
  ObjectSighting,
  OutsideChange,
  RequestSighting,
  Sighting,
  StateSighting,
} from "@/lib/model/outages/sighting";
import { isPowerOff } from "@/lib/model/rabbits/condition";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import type { Entry } from "@/lib/record/audit/entry";
import type { AuditRecord } from "@/lib/record/audit/record";
import type { History } from "@/lib/record/history/history";
import type { Database } from "@/lib/store/database";
import type { LastSeen, NodeFacts } from "@/lib/store/last-seen";
import { StoredMap } from "@/lib/store/stored-map";
import { bootOf, Comparison, isSameJson } from "./comparison";

/** How an object was seen. A list may have skipped versions. A fresh read may be ahead of the watch, or behind it. */
export type Via = "watch" | "list" | "read";

type Needs = {
  database: Database;
  record: AuditRecord;
  history: History;
  clock: Clock;
  /** The cache knows the rabbit's jobs, which a fresh read may not include. */
  cachedRabbit(name: string): Rabbit | null;
};

type Circumstances = {
  /** The newest versions from before this sighting. Undefined at the first one since Warren started. */
  lastObjects: StorageAndNode | undefined;
  canReadNodes: boolean;
  foundLaterSince: string | undefined;
};

/**
 * A list can show an older version than one already seen, because the two raced. If the newer one was seen longer ago
 * than this, it was no race: etcd has been restored from a backup, and the list is right.
 */
const RACE_WINDOW = 60_000;

const OBJECTS = [
  ["storages", "storage"],
  ["nodes", "node"],
] as const;

const versionsOf = ({ storage, node }: StorageAndNode) => `${storage.resourceVersion} ${node?.resourceVersion}`;

export class Observer extends EventEmitter<{
  /**
   * Someone has changed a rabbit outside Warren. The action "new-reason" says that a disabled rabbit got a new reason.
   * Listeners run inside the transaction that records the change.
   */
  outside: [change: Pick<Entry, "rabbit" | "action" | "manager">];
}> {
  readonly #seen: StoredMap<"seen">;
  readonly #watched: StoredMap<"observer">;
  /** By "kind/name": the newest version seen, and when that was on the monotonic clock. */
  readonly #latest = new Map<string, { version: bigint; at: number }>();
  /** By rabbit: the newest Storage and Node. A fresh read may be ahead on one of them, and the watch on the other. */
  readonly #objects = new Map<string, StorageAndNode>();
  /**
   * The versions that a stored sighting was made from. The sighting is the key, and not the rabbit's name, so that a
   * rollback to the earlier sighting brings back its versions too.
   */
  readonly #versionsOf = new WeakMap<LastSeen, string>();

  /**
   * The logged requests on a rabbit's Storage or Node since a time. `KubeLog` sets this if Warren has the audit log.
   */
  loggedRequests: (name: string, on: Patchable, since: number) => LoggedRequest[] = () => [];

  constructor(private readonly needs: Needs) {
    super();
    this.#seen = new StoredMap(needs.database, "seen");
    this.#watched = new StoredMap(needs.database, "observer");
  }

  lastNode(name: string): NodeFacts | undefined {
    return this.#seen.get(name)?.node;
  }

  /** Every rabbit that has ever been seen. */
  names(): string[] {
    return this.#seen.entries().map(([name]) => name);
  }

  /** The UIDs that each kind had when it was last seen. */
  knownUids(): Record<"storages" | "nodes", string[]> {
    const all = this.#seen.entries().map(([, seen]) => seen);
    return {
      storages: present(all.map(({ storageUid }) => storageUid)),
      nodes: present(all.map(({ node }) => node?.uid)),
    };
  }

  /** Forgets every sighting and ends every open cause. Each rabbit's next sighting then counts as its first. */
  forgetAll(): void {
    for (const [name] of this.#seen.entries()) {
      this.#seen.delete(name);
      this.#advance(name, { of: "departure" });
    }
  }

  /** Stores until when Warren was watching. A change that a later list shows is dated to after this time. */
  markWatchedUntil(time: number): void {
    this.#watched.set("watchedUntil", new Date(time).toISOString());
  }

  /**
   * Announces a write of Warren's, so that it is not recorded as an outside change. Undefined withdraws it. Call this
   * along with recording the intent, after `observe` has seen the version that the write is conditional on.
   */
  expect(name: string, own: LastSeen["own"]): void {
    const latest = own && this.#latest.get(`${own.write.on}/${name}`);
    // A newer version is known, so the write is bound to conflict. Expecting it would credit Warren with someone else's
    // change.
    if (own && latest && latest.version > BigInt(own.version)) return;
    this.#seen.set(name, { ...this.#seen.get(name), own });
  }

  hasRebootedWhileOut(name: string): boolean {
    const seen = this.#seen.get(name);
    return seen?.bootWhenOut !== undefined && seen.bootWhenOut !== bootOf(seen);
  }

  /** Records how the rabbit's Storage and Node in this index differ from their last sighting. */
  observe({ tables, readable }: ObjectIndex, name: string, via: Via): void {
    // A deletion has no version by which to order it. So it is believed only from the cache, which gets its events in
    // order, and never from a fresh read.
    const showsDeletionOf = (kind: Patchable) => via !== "read" && readable.has(kind);
    const storage = tables.storages.get(name);
    if (!storage) {
      if (showsDeletionOf("storages")) this.#recordDeletion(name, via);
      return;
    }
    const node = tables.nodes.get(name);
    const before = this.#seen.get(name) ?? {};
    // The same versions arrive up to three times: in the reply to a write, from the watch, and in the next fresh read.
    const isRepeat = node && via !== "list" && this.#versionsOf.get(before) === versionsOf({ storage, node });
    if (isRepeat) return;

    const lastObjects = this.#objects.get(name);
    const comparison = new Comparison(before, { storage, node: null, ...lastObjects }, via === "watch");
    const canReadNodes = readable.has("nodes");
    if (this.#acceptVersion(`storages/${name}`, storage, via)) comparison.takeStorage(storage);
    if (node && canReadNodes && this.#acceptVersion(`nodes/${name}`, node, via)) comparison.takeNode(node);
    if (!node && showsDeletionOf("nodes")) {
      const isNewlyDeleted = comparison.takeMissingNode();
      if (isNewlyDeleted) this.#latest.delete(`nodes/${name}`);
    }
    comparison.updateBootWhenOut();
    this.#objects.set(name, comparison.newest);

    const foundLaterSince = this.#gapStart(via);
    const sighting = this.#toSighting(name, comparison, { lastObjects, canReadNodes, foundLaterSince });
    this.#store(name, comparison, sighting, foundLaterSince);
  }

  /** Call `seeStates`, `seeDeparture` and `seeRequest` inside a transaction. */
  seeStates(sighting: StateSighting): void {
    this.needs.history.setInFleet(sighting.rabbit.name, true);
    this.#advance(sighting.rabbit.name, sighting);
  }

  seeDeparture(name: string): void {
    this.needs.history.setInFleet(name, false);
    this.#advance(name, { of: "departure" });
  }

  seeRequest(name: string, sighting: RequestSighting): void {
    this.#advance(name, sighting);
  }

  /** The start of the gap in which a change was made, if only a list shows it. Otherwise undefined. */
  #gapStart(via: Via): string | undefined {
    return via === "list" ? this.#watched.get("watchedUntil") : undefined;
  }

  /** Finishes the comparison with what depends on time: the annotations' ages, and the requests logged in a gap. */
  #toSighting(name: string, comparison: Comparison, circumstances: Circumstances): ObjectSighting {
    const { lastObjects, canReadNodes, foundLaterSince } = circumstances;
    const { before, seen, newest, exact, changes, ownWrite } = comparison;
    const now = this.needs.clock.now();
    const since = foundLaterSince === undefined ? undefined : Date.parse(foundLaterSince);
    const annotationAges = comparison.updateAnnotations(now, since ?? now);

    const requests: LoggedRequest[] = [];
    for (const [on, key] of OBJECTS) {
      const isNewVersion = newest[key]?.resourceVersion !== lastObjects?.[key]?.resourceVersion;
      // The log cannot explain an object that was made anew: a Node then loses its taints without any request.
      const asksLog = since !== undefined && isNewVersion && comparison.isSameObject(on);
      // The gap starts at a heartbeat, which can be older than the last sighting. Requests before that are on record.
      const logged = asksLog ? this.loggedRequests(name, on, Math.max(since, before.changedAt?.[on] ?? 0)) : [];
      if (comparison.hasChanged(on) || logged.length > 0) seen.changedAt = { ...seen.changedAt, [on]: now };
      requests.push(...logged);
    }
    requests.sort((a, b) => a.at - b.at);

    const isKnownToHaveNoNode = !seen.node || seen.node.deleted;
    return {
      of: "objects",
      ...newest,
      nodeKnown: canReadNodes && (newest.node !== null || isKnownToHaveNoNode),
      exact,
      changes,
      annotationAges,
      own: ownWrite,
      isPowerOff: IS_SET.offline(newest) && this.#isPowerOff(name),
      ...(since !== undefined && { gap: { since, countedUntil: this.needs.history.countedUntil(), requests } }),
    };
  }

  /** In one transaction, so that after a crash a change is neither lost nor recorded twice. */
  #store(name: string, comparison: Comparison, sighting: ObjectSighting, foundLaterSince: string | undefined): void {
    const { seen, newest, changes, hasNewReason } = comparison;
    const save = () => {
      this.#save(name, seen);
      const entries = this.#advance(name, sighting, foundLaterSince);
      const stored = this.#seen.get(name);
      if (stored && sighting.nodeKnown) this.#versionsOf.set(stored, versionsOf(newest));
      for (const { action, manager } of entries)
        if (action !== "set-reason") this.emit("outside", { rabbit: name, action, manager });
      if (hasNewReason) this.emit("outside", { rabbit: name, action: "new-reason" });
    };
    const hasNews = changes.length > 0 || (sighting.gap?.requests.length ?? 0) > 0 || hasNewReason;
    this.needs.database.transaction(save, hasNews ? "on disk" : "lazy");
  }

  /** Updates the rabbit's causes by a sighting, and writes the audit entries that follow. Returns the new entries. */
  #advance(name: string, sighting: Sighting, foundLaterSince?: string): OutsideChange[] {
    const { record, history } = this.needs;
    const before = sighting.of === "request" ? history.causesWith(name, sighting.entry.id) : history.openCauses(name);
    const now = history.now();
    const { causes, entries, completions } = advance(before, sighting, now, () => record.nextId());
    for (const entry of entries)
      record.add({ source: "outside", rabbit: name, outcome: "observed", foundLaterSince, ...entry });
    for (const [id, more] of completions) record.complete(id, more);
    history.save(name, before, causes, now);
    return entries;
  }

  #isPowerOff(name: string): boolean {
    const rabbit = this.needs.cachedRabbit(name);
    return rabbit !== null && isPowerOff(rabbit);
  }

  #recordDeletion(name: string, via: Via): void {
    const { storage, annotations: _annotations, own: _own, ...rest } = this.#seen.get(name) ?? {};
    if (!storage) return;
    const foundLaterSince = this.#gapStart(via);
    const before = { state: storage.disabled ? "Disabled" : "Enabled", disableReason: storage.reason };
    const entry = { source: "outside", action: "storage-deleted", rabbit: name, outcome: "observed" } as const;
    this.needs.database.transaction(() => {
      this.needs.record.add({ ...entry, before, foundLaterSince });
      this.#save(name, rest);
    });
  }

  #save(name: string, seen: LastSeen): void {
    if (!isSameJson(this.#seen.get(name), seen)) this.#seen.set(name, seen);
  }

  /** Remembers the object's version as the latest and returns true, unless a newer one has been seen already. */
  #acceptVersion(key: string, { resourceVersion }: { resourceVersion: string }, via: Via): boolean {
    const version = BigInt(resourceVersion);
    const latest = this.#latest.get(key);
    if (latest && version < latest.version) {
      const wasEtcdRestored = via === "list" && this.needs.clock.elapsed() - latest.at > RACE_WINDOW;
      if (!wasEtcdRestored) return false;
    }
    this.#latest.set(key, { version, at: this.needs.clock.elapsed() });
    return true;
  }
}
