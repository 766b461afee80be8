// Compares each sighting of a rabbit with the last one on disk, and stores what follows from that: the audit entries of
// outside changes, and the rabbit's causes.
import { EventEmitter } from "node:events";
import { dequal } from "dequal";
import type { Patchable } from "@/lib/cluster/cluster";
import type { Clock } from "@/lib/common/clock";
import { present } from "@/lib/common/collections";
import type { Write } from "@/lib/model/objects/writes";
import type { History } from "@/lib/record/history/history";
import { advance } from "@/lib/model/outages/advance";
import { IS_SET } from "@/lib/model/outages/from-objects";
import { isWarren, REASON_KEYS } from "@/lib/model/outages/reason-annotations";
import type {
  LoggedRequest,
  StorageAndNode,
  ObjectSighting,
  OutsideChange,
  RequestSighting,
  Sighting,
  StateSighting,
} from "@/lib/model/outages/sighting";
import type { ObjectIndex } from "@/lib/model/objects/object-index";
import type { NodeObject, StorageObject, Writer } from "@/lib/model/objects/objects";
import { drainsRabbit } from "@/lib/model/pods/taints";
import { isPowerOff } from "@/lib/model/rabbits/condition";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import type { Database } from "@/lib/store/database";
import type { LastSeen, StorageFacts, NodeFacts, AnnotationFacts } from "@/lib/store/last-seen";
import { StoredMap } from "@/lib/store/stored-map";
import { nodeDifferences, nodeFacts, storageDifferences, storageFacts, without } from "./differences";
import type { Entry } from "@/lib/record/audit/entry";
import { annotationAge, annotationFacts } from "./annotation-ages";
import type { AuditRecord } from "@/lib/record/audit/record";

/** A list may have skipped versions. A read may be ahead of the watch, or behind it. */
export type Via = "watch" | "list" | "read";

type Needs = {
  database: Database;
  record: AuditRecord;
  history: History;
  clock: Clock;
  /** For its jobs, which a read may not have. */
  cachedRabbit(name: string): Rabbit | null;
};

/** Older than this, a list that goes back in time means that etcd was restored, not that we raced it. */
const RACE_WINDOW = 60_000;

const OBJECTS = [
  ["storages", "storage"],
  ["nodes", "node"],
] as const;

const bootOf = ({ node }: LastSeen) => node && `${node.uid} ${node.bootId ?? ""}`;
const versionsOf = ({ storage, node }: StorageAndNode) => `${storage.resourceVersion} ${node?.resourceVersion}`;
const isDrained = ({ node }: LastSeen) => node?.taints.some(drainsRabbit) ?? false;

function bootWhenOut(before: LastSeen, seen: LastSeen): string | undefined {
  if (!seen.storage?.disabled && !isDrained(seen)) return undefined;
  return (isDrained(seen) && !isDrained(before) ? undefined : before.bootWhenOut) ?? bootOf(seen);
}

function withOwnStorageWrite(
  was: StorageFacts,
  write: Write,
  storage: StorageObject,
  couldBeOurs: (writer: Writer | null) => boolean,
) {
  if (write.on !== "storages") return was;
  const { reason, stateManager } = storageFacts(storage);
  const key = REASON_KEYS.disable.reason;
  const noted = (write.annotations[key] ?? undefined) === storage.annotations[key] ? { ...was, reason } : was;
  const isOurs = write.state && storage.disabled === (write.state === "Disabled") && couldBeOurs(storage.stateWriter);
  return isOurs ? { ...noted, disabled: storage.disabled, stateManager } : noted;
}

function withOwnNodeWrite(
  was: NodeFacts,
  write: Write,
  node: NodeObject,
  couldBeOurs: (writer: Writer | null) => boolean,
) {
  if (write.on !== "nodes") return was;
  if ("unschedulable" in write) {
    return node.cordoned === write.unschedulable && couldBeOurs(node.cordonWriter)
      ? { ...was, cordoned: node.cordoned }
      : was;
  }
  if (!couldBeOurs(node.taintsWriter)) return was;
  const { taints } = nodeFacts(node);
  const removed = without(without(was.taints, write.taints), taints);
  const added = without(taints, was.taints).filter((taint) => without([taint], write.taints).length === 0);
  return { ...was, taints: [...without(was.taints, removed), ...added] };
}

/** Stored JSON has no undefined. */
const isSame = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);

export class Observer extends EventEmitter<{
  /** Its listeners run inside the transaction that records the change. */
  outside: [change: Pick<Entry, "rabbit" | "action" | "manager">];
}> {
  readonly #seen: StoredMap<"seen">;
  readonly #watched: StoredMap<"observer">;
  readonly #latest = new Map<string, { version: bigint; at: number }>();
  /** The newest of each, as a read and the watch may each be ahead on one of the two. */
  readonly #objects = new Map<string, StorageAndNode>();
  /** The versions that each stored sighting accounts for. A failed transaction puts the earlier sighting back. */
  readonly #versionsOf = new WeakMap<LastSeen, string>();

  /** The requests on one of a rabbit's objects since a time. Whoever reads the API server's log sets it. */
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

  /** Each rabbit is then taken as it is next seen, with nothing to compare it to. */
  forgetAll(): void {
    for (const [name] of this.#seen.entries()) {
      this.#seen.delete(name);
      this.#advance(name, { of: "departure" });
    }
  }

  /** A change that is found later was made after this. */
  markWatchedUntil(time: number): void {
    this.#watched.set("watchedUntil", new Date(time).toISOString());
  }

  /** Call with the intent, after `observe` has seen the version that the write is conditional on. */
  expect(name: string, own: LastSeen["own"]): void {
    const latest = own && this.#latest.get(`${own.write.on}/${name}`);
    // It is bound to conflict, and the next sighting would not be the very next version.
    if (own && latest && latest.version > BigInt(own.version)) return;
    this.#seen.set(name, { ...this.#seen.get(name), own });
  }

  hasRebootedWhileOut(name: string): boolean {
    const seen = this.#seen.get(name);
    return seen?.bootWhenOut !== undefined && seen.bootWhenOut !== bootOf(seen);
  }

  observe({ tables, readable }: ObjectIndex, name: string, via: Via): void {
    const storage = tables.storages.get(name);
    if (!storage) return via === "read" || !readable.has("storages") ? undefined : this.#recordDeletion(name, via);
    const node = tables.nodes.get(name);
    const before = this.#seen.get(name) ?? {};
    // A write's reply, the watch and the next read all show the same versions.
    const isKnown = node && via !== "list" && this.#versionsOf.get(before) === versionsOf({ storage, node });
    if (isKnown) return;
    const seen = { ...before };
    const changes: OutsideChange[] = [];
    const last = this.#objects.get(name);
    const newest: StorageAndNode = { storage, node: null, ...last };
    const exact = via === "watch";
    let hasNewReason = false;
    let ownWrite: ObjectSighting["own"];
    // Only a watch shows each version alone. Otherwise the last writer may have come after us.
    const couldBeOurs = (writer: Writer | null) => !exact || writer === null || isWarren(writer);
    const resolveOwnWrite = (on: Write["on"], { resourceVersion }: { resourceVersion: string }) => {
      const own = seen.own?.write.on === on && seen.own.version !== resourceVersion ? seen.own : undefined;
      if (!own) return undefined;
      delete seen.own;
      ownWrite = { ...own.author, ...(own.write.on === "storages" && { annotations: own.write.annotations }) };
      return own;
    };

    if (this.#isNewest(`storages/${name}`, storage, via)) {
      const own = resolveOwnWrite("storages", storage);
      const was =
        seen.storage && own ? withOwnStorageWrite(seen.storage, own.write, storage, couldBeOurs) : seen.storage;
      newest.storage = storage;
      seen.storageUid = storage.uid;
      const now = (seen.storage = storageFacts(storage, seen.storage));
      if (was && !dequal(was, now)) changes.push(...storageDifferences(was, storage, exact));
      hasNewReason = Boolean(was?.disabled && now.disabled && now.reason) && now.reason !== was?.reason;
    }
    if (node && readable.has("nodes") && this.#isNewest(`nodes/${name}`, node, via)) {
      const own = resolveOwnWrite("nodes", node);
      const was = seen.node && own ? withOwnNodeWrite(seen.node, own.write, node, couldBeOurs) : seen.node;
      newest.node = node;
      seen.node = nodeFacts(node, seen.node);
      if (was && !dequal(was, seen.node)) changes.push(...nodeDifferences(was, node, exact));
    }
    // A deletion has no version to be ordered by, so only the cache, which sees events in order, may report one.
    if (!node && readable.has("nodes") && via !== "read" && seen.node?.deleted === false) {
      changes.push({ action: "node-deleted" });
      seen.node = { ...seen.node, deleted: true };
      this.#latest.delete(`nodes/${name}`);
      newest.node = null;
    }

    const boot = bootWhenOut(before, seen);
    if (boot) seen.bootWhenOut = boot;
    else delete seen.bootWhenOut;

    this.#objects.set(name, newest);
    const now = this.needs.clock.now();
    const foundLaterSince = via === "list" ? this.#watched.get("watchedUntil") : undefined;
    const since = foundLaterSince === undefined ? undefined : Date.parse(foundLaterSince);
    const [disable, drain] = (["disable", "drain"] as const).map((kind) =>
      annotationFacts(newest.storage, kind, before.notes?.[kind], { isSet: IS_SET[kind](newest), now }),
    ) as [AnnotationFacts, AnnotationFacts];
    seen.notes = { disable, drain };

    const requests = OBJECTS.flatMap(([on, key]) => {
      const isNew = since !== undefined && before[key] && newest[key]?.resourceVersion !== last?.[key]?.resourceVersion;
      // A Node that was registered anew lost its taints with no request.
      const isSameObject =
        on === "storages" ? before.storageUid === seen.storageUid : before.node?.uid === seen.node?.uid;
      // The heartbeat is older than the last sighting, and the requests in between have been seen.
      const logged =
        isNew && isSameObject ? this.loggedRequests(name, on, Math.max(since, before.changedAt?.[on] ?? 0)) : [];
      const hasChanged = !isSame(before[key], seen[key]) || (on === "storages" && !isSame(before.notes, seen.notes));
      if (hasChanged || logged.length > 0) seen.changedAt = { ...seen.changedAt, [on]: now };
      return logged;
    });
    const sighting: ObjectSighting = {
      of: "objects",
      ...newest,
      nodeKnown: readable.has("nodes") && (newest.node !== null || seen.node?.deleted !== false),
      exact,
      changes,
      annotationAges: {
        disable: annotationAge(before.notes?.disable, disable, since ?? now),
        drain: annotationAge(before.notes?.drain, drain, since ?? now),
      },
      own: ownWrite,
      isPowerOff: IS_SET.offline(newest) && this.#isPowerOff(name),
      ...(since !== undefined && {
        gap: { since, countedUntil: this.needs.history.countedUntil(), requests: requests.sort((a, b) => a.at - b.at) },
      }),
    };
    const save = () => {
      this.#save(name, seen);
      const entries = this.#advance(name, sighting, foundLaterSince);
      const stored = this.#seen.get(name);
      if (stored && sighting.nodeKnown) this.#versionsOf.set(stored, versionsOf(newest));
      for (const { action, manager } of entries)
        if (action !== "set-reason") this.emit("outside", { rabbit: name, action, manager });
      if (hasNewReason) this.emit("outside", { rabbit: name, action: "reason" });
    };
    this.needs.database.transaction(save, changes.length + requests.length > 0 || hasNewReason ? "on disk" : "lazy");
  }

  /** Call this and the next two inside a transaction. */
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

  /** Returns the entries that it has added. */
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
    const { storage, notes: _notes, own: _own, ...rest } = this.#seen.get(name) ?? {};
    if (!storage) return;
    const foundLaterSince = via === "list" ? this.#watched.get("watchedUntil") : undefined;
    const before = { state: storage.disabled ? "Disabled" : "Enabled", disableReason: storage.reason };
    const entry = { source: "outside", action: "storage-deleted", rabbit: name, outcome: "observed" } as const;
    this.needs.database.transaction(() => {
      this.needs.record.add({ ...entry, before, foundLaterSince });
      this.#save(name, rest);
    });
  }

  #save(name: string, seen: LastSeen): void {
    if (!isSame(this.#seen.get(name), seen)) this.#seen.set(name, seen);
  }

  #isNewest(key: string, { resourceVersion }: { resourceVersion: string }, via: Via): boolean {
    const version = BigInt(resourceVersion);
    const latest = this.#latest.get(key);
    if (latest && version < latest.version && !(via === "list" && this.needs.clock.elapsed() - latest.at > RACE_WINDOW))
      return false;
    this.#latest.set(key, { version, at: this.needs.clock.elapsed() });
    return true;
  }
}
