// Compares a rabbit's Storage and Node with what is stored of their last sighting. This stores nothing itself.
import { dequal } from "dequal";
import type { Patchable } from "@/lib/cluster/cluster";
import type { NodeObject, StorageObject } from "@/lib/model/objects/objects";
import { IS_SET } from "@/lib/model/outages/from-objects";
import type { ReasonKind } from "@/lib/model/outages/reason-annotations";
import type { ObjectSighting, OutsideChange, StorageAndNode } from "@/lib/model/outages/sighting";
import { drainsRabbit } from "@/lib/model/pods/taints";
import type { LastSeen } from "@/lib/store/last-seen";
import { annotationAge, annotationFacts } from "./annotation-ages";
import { nodeDifferences, nodeFacts, storageDifferences, storageFacts } from "./differences";
import { withOwnNodeWrite, withOwnStorageWrite } from "./own-writes";

/** Compares as JSON text, since what was read back from the record lacks the keys whose value was undefined. */
export const isSameJson = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);

/** A text that changes when the Node reboots or is registered anew. */
export const bootOf = ({ node }: LastSeen) => node && `${node.uid} ${node.bootId ?? ""}`;

const isDrained = ({ node }: LastSeen) => node?.taints.some(drainsRabbit) ?? false;

/** The boot in which the rabbit was drained or, failing that, disabled. Undefined while it is neither. */
function bootWhenOut(before: LastSeen, seen: LastSeen): string | undefined {
  if (!seen.storage?.disabled && !isDrained(seen)) return undefined;
  const isNewlyDrained = isDrained(seen) && !isDrained(before);
  return isNewlyDrained ? bootOf(seen) : (before.bootWhenOut ?? bootOf(seen));
}

export class Comparison {
  /** What to store in place of `before`. It starts as a copy, and each method brings a part of it up to date. */
  readonly seen: LastSeen;
  /** The differences, without those that Warren wrote itself. */
  readonly changes: OutsideChange[] = [];
  /** The write of Warren's whose outcome this sighting shows, if there is one. */
  ownWrite: ObjectSighting["own"];
  /** The rabbit is still disabled, and another tool has given that a different reason. */
  hasNewReason = false;

  constructor(
    readonly before: LastSeen,
    /** The newest known version of each object. `takeStorage` and `takeNode` replace them. */
    readonly newest: StorageAndNode,
    /** No version was skipped since the last sighting, which only a watch can promise. */
    readonly exact: boolean,
  ) {
    this.seen = { ...before };
  }

  takeStorage(storage: StorageObject): void {
    const { seen, exact } = this;
    const write = this.#resolveOwnWrite("storages", storage.resourceVersion);
    const was = seen.storage && write ? withOwnStorageWrite(seen.storage, write, storage) : seen.storage;
    const now = storageFacts(storage, seen.storage);
    this.newest.storage = storage;
    seen.storageUid = storage.uid;
    seen.storage = now;
    if (!was) return;
    if (!dequal(was, now)) this.changes.push(...storageDifferences(was, storage, exact));
    const isStillDisabled = was.disabled && now.disabled;
    this.hasNewReason = isStillDisabled && Boolean(now.reason) && now.reason !== was.reason;
  }

  takeNode(node: NodeObject): void {
    const { seen, exact } = this;
    const write = this.#resolveOwnWrite("nodes", node.resourceVersion);
    const was = seen.node && write ? withOwnNodeWrite(seen.node, write, node, exact) : seen.node;
    this.newest.node = node;
    seen.node = nodeFacts(node, seen.node);
    if (was && !dequal(was, seen.node)) this.changes.push(...nodeDifferences(was, node, exact));
  }

  /** Returns whether that is news, which it is only if the Node was there at the last sighting. */
  takeMissingNode(): boolean {
    const { seen } = this;
    if (!seen.node || seen.node.deleted) return false;
    this.changes.push({ action: "node-deleted" });
    seen.node = { ...seen.node, deleted: true };
    this.newest.node = null;
    return true;
  }

  updateBootWhenOut(): void {
    const boot = bootWhenOut(this.before, this.seen);
    if (boot) this.seen.bootWhenOut = boot;
    else delete this.seen.bootWhenOut;
  }

  /** Returns how old the reason annotations are. The changes were made at `earliest` or later. */
  updateAnnotations(now: number, earliest: number): ObjectSighting["annotationAges"] {
    const { before, seen, newest } = this;
    const factsOf = (kind: ReasonKind) =>
      annotationFacts(newest.storage, kind, before.annotations?.[kind], { isSet: IS_SET[kind](newest), now });
    const disable = factsOf("disable");
    const drain = factsOf("drain");
    seen.annotations = { disable, drain };
    return {
      disable: annotationAge(before.annotations?.disable, disable, earliest),
      drain: annotationAge(before.annotations?.drain, drain, earliest),
    };
  }

  /** The object was seen before, and has not been deleted and made anew since. */
  isSameObject(on: Patchable): boolean {
    const { before, seen } = this;
    if (on === "storages") return before.storage !== undefined && before.storageUid === seen.storageUid;
    return before.node !== undefined && before.node.uid === seen.node?.uid;
  }

  /** Whether anything that Warren stores of the object differs, whoever changed it. */
  hasChanged(on: Patchable): boolean {
    const { before, seen } = this;
    if (on === "nodes") return !isSameJson(before.node, seen.node);
    return !isSameJson(before.storage, seen.storage) || !isSameJson(before.annotations, seen.annotations);
  }

  /**
   * Returns the write that Warren was making to this object, if the object has moved on from the version that the write
   * was conditional on. The write has then landed or never will, so it is no longer expected.
   */
  #resolveOwnWrite(on: Patchable, resourceVersion: string) {
    const { own } = this.seen;
    if (own?.write.on !== on || own.version === resourceVersion) return undefined;
    delete this.seen.own;
    this.ownWrite = { ...own.author, ...(own.write.on === "storages" && { annotations: own.write.annotations }) };
    return own.write;
  }
}
