// Records what changed outside Warren, by comparing each sighting of a rabbit with the last one on disk.
import { EventEmitter } from "node:events";
import { dequal } from "dequal";
import type { Clock } from "@/lib/common/clock";
import type { Write } from "@/lib/maintenance/changes";
import { isWarren, NOTE_KEYS } from "@/lib/rabbits/notes";
import type { ObjectIndex } from "@/lib/rabbits/object-index";
import type { NodeObject, StorageObject, Writer } from "@/lib/rabbits/objects";
import { drainsRabbit } from "@/lib/rabbits/taints";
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

/** A list may have skipped versions. A read may be ahead of the watch, or behind it. */
export type Via = "watch" | "list" | "read";

/**
 * `own` is a write of Warren's that is on its way. Its precondition makes it the very next version after
 * `version`, so the first later sighting settles whether it landed, even across a crash or a lost reply.
 * `bootWhenOut` is the boot that the rabbit was on when it was drained, or failing that, disabled.
 */
type Seen = {
  storage?: StorageFacts;
  node?: NodeFacts;
  own?: { write: Write; version: string };
  bootWhenOut?: string;
};

/** Older than this, a list that goes back in time means that etcd was restored, not that we raced it. */
const RACE_WINDOW = 60_000;

const bootOf = ({ node }: Seen) => node && `${node.uid} ${node.bootId ?? ""}`;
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
  if (write.on !== "storages" || !write.state || storage.disabled !== (write.state === "Disabled")) return was;
  if (!couldBeOurs(storage.stateWriter)) return was;
  return { ...was, disabled: storage.disabled, reason: write.annotations[NOTE_KEYS.disable.reason] ?? null };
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

/** Listeners run inside the transaction that records the change. */
export class Observer extends EventEmitter<{ outside: [entry: Entry] }> {
  readonly #seen: StoredMap<Seen>;
  readonly #watched: StoredMap<string>;
  readonly #latest = new Map<string, { version: bigint; at: number }>();

  constructor(
    private readonly database: Database,
    private readonly record: AuditRecord,
    private readonly clock: Clock,
  ) {
    super();
    this.#seen = new StoredMap(database, "seen");
    this.#watched = new StoredMap(database, "observer");
  }

  lastNode(name: string): NodeFacts | undefined {
    return this.#seen.get(name)?.node;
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
    if (!storage) return;
    const node = tables.nodes.get(name);
    const before = this.#seen.get(name) ?? {};
    const seen = { ...before };
    const differences: Difference[] = [];
    // Only a watch shows each version alone. Otherwise the last writer may have come after us.
    const couldBeOurs = (writer: Writer | null) => via !== "watch" || writer === null || isWarren(writer);
    const settleOwn = (on: Write["on"], { resourceVersion }: { resourceVersion: string }) => {
      const own = seen.own?.write.on === on && seen.own.version !== resourceVersion ? seen.own : undefined;
      if (own) delete seen.own;
      return own;
    };

    if (this.#isNewest(`storages/${name}`, storage, via)) {
      const own = settleOwn("storages", storage);
      const was =
        seen.storage && own ? withOwnStorageWrite(seen.storage, own.write, storage, couldBeOurs) : seen.storage;
      seen.storage = storageFacts(storage);
      if (was && !dequal(was, seen.storage)) differences.push(...storageDifferences(was, storage));
    }
    if (node && readable.has("nodes") && this.#isNewest(`nodes/${name}`, node, via)) {
      const own = settleOwn("nodes", node);
      const was = seen.node && own ? withOwnNodeWrite(seen.node, own.write, node, couldBeOurs) : seen.node;
      seen.node = nodeFacts(node, seen.node);
      if (was && !dequal(was, seen.node)) differences.push(...nodeDifferences(was, node, storage));
    }
    // A deletion has no version to be ordered by, so only the cache, which sees events in order, may report one.
    if (!node && readable.has("nodes") && via !== "read" && seen.node?.deleted === false) {
      differences.push({ action: "node-deleted" });
      seen.node = { ...seen.node, deleted: true };
      this.#latest.delete(`nodes/${name}`);
    }

    const boot = bootWhenOut(before, seen);
    if (boot) seen.bootWhenOut = boot;
    else delete seen.bootWhenOut;

    if (dequal(before, seen)) return;
    const foundLaterSince = via === "list" ? this.#watched.get("watchedUntil") : undefined;
    const entry = { source: "outside", rabbit: name, outcome: "observed", foundLaterSince } as const;
    const save = () => {
      this.#seen.set(name, seen);
      for (const difference of differences) this.emit("outside", this.record.add({ ...entry, ...difference }));
    };
    this.database.transaction(save, differences.length > 0 ? "on disk" : "lazy");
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
