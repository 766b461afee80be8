// Records what changed outside Warren, by comparing each sighting of a rabbit with the last one on disk.
import { EventEmitter } from "node:events";
import { dequal } from "dequal";
import type { Clock } from "@/lib/common/clock";
import { present } from "@/lib/common/collections";
import type { Write } from "@/lib/actions/changes";
import { isWarren, NOTE_KEYS } from "@/lib/model/outages/notes";
import type { Sighting, Outage } from "@/lib/model/outages/outage";
import { tidyText } from "@/lib/model/outages/notes-text";
import type { ObjectIndex } from "@/lib/model/objects/object-index";
import type { NodeObject, StorageObject, Writer } from "@/lib/model/objects/objects";
import { drainsRabbit } from "@/lib/model/pods/taints";
import type { Database } from "@/lib/store/database";
import { StoredMap } from "@/lib/store/stored-map";
import {
  type Difference,
  nodeDifferences,
  type NodeFacts,
  nodeFacts,
  storageDifferences,
  type StorageFacts,
  storageFacts,
  without,
} from "./differences";
import type { Entry } from "./entry";
import type { AuditRecord } from "./record";
import { type Occasion, OutageKeeper, type Told, withNames } from "./outage-keeper";

/** A list may have skipped versions. A read may be ahead of the watch, or behind it. */
export type Via = "watch" | "list" | "read";

/**
 * `own` is a write of Warren's that is on its way. Its precondition makes it the very next version after
 * `version`, so the first later sighting settles whether it landed, even across a crash or a lost reply.
 * `bootWhenOut` is the boot that the rabbit was on when it was drained, or failing that, disabled.
 */
type Seen = {
  storage?: StorageFacts;
  storageUid?: string;
  node?: NodeFacts;
  own?: { write: Write; version: string; by?: string };
  bootWhenOut?: string;
  told?: Told;
};

/** Older than this, a list that goes back in time means that etcd was restored, not that we raced it. */
const RACE_WINDOW = 60_000;

const bootOf = ({ node }: Seen) => node && `${node.uid} ${node.bootId ?? ""}`;
const versionsOf = ({ storage, node }: Sighting) => `${storage.resourceVersion} ${node?.resourceVersion}`;
const isDrained = ({ node }: Seen) => node?.taints.some(drainsRabbit) ?? false;

function bootWhenOut(before: Seen, seen: Seen): string | undefined {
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
  const key = NOTE_KEYS.disable.reason;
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
  outage: [name: string];
}> {
  readonly #seen: StoredMap<Seen>;
  readonly #watched: StoredMap<string>;
  readonly #latest = new Map<string, { version: bigint; at: number }>();
  /** The newest of each, as a read and the watch may each be ahead on one of the two. */
  readonly #objects = new Map<string, Sighting>();
  /** The versions that each stored sighting accounts for. A failed transaction puts the earlier sighting back. */
  readonly #versionsOf = new WeakMap<Seen, string>();

  constructor(
    private readonly database: Database,
    private readonly record: AuditRecord,
    private readonly clock: Clock,
  ) {
    super();
    this.#seen = new StoredMap(database, "seen");
    this.#watched = new StoredMap(database, "observer");
    record.on("entry", (entry, before) => before && entry.source === "outside" && this.#takeNames(entry));
  }

  outageOf(name: string): Outage | undefined {
    return this.#seen.get(name)?.told?.stories;
  }

  lastNode(name: string): NodeFacts | undefined {
    return this.#seen.get(name)?.node;
  }

  /** Every rabbit that has ever been seen. */
  names(): string[] {
    return this.#seen.entries().map(([name]) => name);
  }

  watchedUntil(): number {
    return Date.parse(this.#watched.get("watchedUntil") ?? "");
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
    for (const [name] of this.#seen.entries()) this.#seen.delete(name);
  }

  /** A change that is found later was made after this. */
  markWatchedUntil(time: number): void {
    this.#watched.set("watchedUntil", new Date(time).toISOString());
  }

  /** Call with the intent, after `observe` has seen the version that the write is conditional on. */
  expect(name: string, own: Seen["own"]): void {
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
    if (!storage) return via === "read" || !readable.has("storages") ? undefined : this.#noteDeletion(name, via);
    const node = tables.nodes.get(name);
    const before = this.#seen.get(name) ?? {};
    // A write's reply, the watch and the next read all show the same versions.
    const isKnown = node && via !== "list" && this.#versionsOf.get(before) === versionsOf({ storage, node });
    if (isKnown) return;
    const seen = { ...before };
    const differences: Difference[] = [];
    const newest: Sighting = { storage, node: null, ...this.#objects.get(name) };
    const exact = via === "watch";
    let hasNewReason = false;
    let ownNotes: Occasion["own"];
    // Only a watch shows each version alone. Otherwise the last writer may have come after us.
    const couldBeOurs = (writer: Writer | null) => !exact || writer === null || isWarren(writer);
    const settleOwn = (on: Write["on"], { resourceVersion }: { resourceVersion: string }) => {
      const own = seen.own?.write.on === on && seen.own.version !== resourceVersion ? seen.own : undefined;
      if (own) delete seen.own;
      return own;
    };

    if (this.#isNewest(`storages/${name}`, storage, via)) {
      const own = settleOwn("storages", storage);
      const was =
        seen.storage && own ? withOwnStorageWrite(seen.storage, own.write, storage, couldBeOurs) : seen.storage;
      newest.storage = storage;
      seen.storageUid = storage.uid;
      if (own?.write.on === "storages") ownNotes = { annotations: own.write.annotations, by: own.by };
      const now = (seen.storage = storageFacts(storage, seen.storage));
      if (was && !dequal(was, now)) differences.push(...storageDifferences(was, storage, exact));
      const reasonWas = was?.reason ? tidyText(was.reason) : null;
      hasNewReason = Boolean(was?.disabled && now.disabled && now.reason) && now.reason !== reasonWas;
    }
    if (node && readable.has("nodes") && this.#isNewest(`nodes/${name}`, node, via)) {
      const own = settleOwn("nodes", node);
      const was = seen.node && own ? withOwnNodeWrite(seen.node, own.write, node, couldBeOurs) : seen.node;
      newest.node = node;
      seen.node = nodeFacts(node, seen.node);
      if (was && !dequal(was, seen.node)) differences.push(...nodeDifferences(was, node, exact));
    }
    // A deletion has no version to be ordered by, so only the cache, which sees events in order, may report one.
    if (!node && readable.has("nodes") && via !== "read" && seen.node?.deleted === false) {
      differences.push({ action: "node-deleted" });
      seen.node = { ...seen.node, deleted: true };
      this.#latest.delete(`nodes/${name}`);
      newest.node = null;
    }

    const boot = bootWhenOut(before, seen);
    if (boot) seen.bootWhenOut = boot;
    else delete seen.bootWhenOut;

    this.#objects.set(name, newest);
    const occasion = {
      ...newest,
      name,
      exact,
      own: ownNotes,
      nodeKnown: readable.has("nodes") && (newest.node !== null || seen.node?.deleted !== false),
      foundLaterSince: via === "list" ? this.#watched.get("watchedUntil") : undefined,
      now: this.clock.now(),
    };
    const save = () => {
      this.#save(name, { ...seen, told: new OutageKeeper(this.record, occasion, differences, seen.told).tell() });
      const stored = this.#seen.get(name);
      if (stored && occasion.nodeKnown) this.#versionsOf.set(stored, versionsOf(newest));
      for (const { action, manager } of differences) this.emit("outside", { rabbit: name, action, manager });
      if (hasNewReason) this.emit("outside", { rabbit: name, action: "reason" });
    };
    this.database.transaction(save, differences.length > 0 || hasNewReason ? "on disk" : "lazy");
  }

  #noteDeletion(name: string, via: Via): void {
    const { storage, told: _told, own: _own, ...rest } = this.#seen.get(name) ?? {};
    if (!storage) return;
    const foundLaterSince = via === "list" ? this.#watched.get("watchedUntil") : undefined;
    const before = { state: storage.disabled ? "Disabled" : "Enabled", disableReason: storage.reason };
    this.database.transaction(() => {
      this.record.add({
        source: "outside",
        action: "storage-deleted",
        rabbit: name,
        outcome: "observed",
        before,
        foundLaterSince,
      });
      this.#save(name, rest);
    });
  }

  /** The API server's log shows that a rabbit which was disabled at the last look has been enabled since. */
  noteMissedEnable(name: string, enable: Pick<Entry, "actor" | "manager" | "changedAt">): void {
    const seen = this.#seen.get(name);
    if (!seen?.storage?.disabled || seen.own) return;
    const [storage, { disable: _ended, ...stories }] = [{ ...seen.storage, disabled: false }, seen.told?.stories ?? {}];
    const entry = { source: "outside", action: "enable", rabbit: name, outcome: "observed" } as const;
    this.database.transaction(() => {
      this.record.add({ ...entry, ...enable, foundLaterSince: this.#watched.get("watchedUntil") });
      this.#save(name, { ...seen, storage, told: seen.told && { ...seen.told, stories } });
      this.emit("outside", { rabbit: name, action: "enable", manager: enable.manager });
    });
  }

  #save(name: string, seen: Seen): void {
    const before = this.#seen.get(name);
    if (isSame(before, seen)) return;
    this.#seen.set(name, seen);
    if (!isSame(before?.told?.stories, seen.told?.stories)) this.database.afterCommit(() => this.emit("outage", name));
  }

  #takeNames(entry: Entry): void {
    const seen = this.#seen.get(entry.rabbit);
    if (seen?.told)
      this.#save(entry.rabbit, { ...seen, told: { ...seen.told, stories: withNames(seen.told.stories, entry) } });
  }

  #isNewest(key: string, { resourceVersion }: { resourceVersion: string }, via: Via): boolean {
    const version = BigInt(resourceVersion);
    const latest = this.#latest.get(key);
    if (latest && version < latest.version && !(via === "list" && this.clock.elapsed() - latest.at > RACE_WINDOW))
      return false;
    this.#latest.set(key, { version, at: this.clock.elapsed() });
    return true;
  }
}
