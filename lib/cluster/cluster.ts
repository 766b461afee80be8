// All that the engine asks of Kubernetes. `HttpCluster` is the real one, and the simulation has its own.
import type { PodName } from "@/lib/model/objects/writes";
import type { Kind, Objects } from "@/lib/model/objects/objects";
import type { Permission, Subject } from "./rights";

export type Selection = { namespace?: string; fieldSelector?: string; labelSelector?: string };
export type Gettable = "storages" | "nodes" | "nnfnodes" | "workflows";
export type Patchable = "storages" | "nodes";

export type WatchEvent<K extends Kind> = { version: string } & (
  | { type: "put" | "remove"; object: Objects[K] }
  | { type: "bookmark" }
);

/** An empty version stands for a Lease that does not exist yet. */
export type LeaseState = { version: string; holder: string | null; seconds: number };

export type Cluster = {
  list<K extends Kind>(kind: K, selection?: Selection): Promise<{ objects: Objects[K][]; version: string }>;
  /** One object, by the key that it has in an `ObjectIndex`. The list is empty if there is none. */
  get<K extends Gettable>(kind: K, key: string): Promise<Objects[K][]>;
  /**
   * Resolves once the watch is open. The watch ends after `WATCH_SECONDS`, and fails soon after that if the connection
   * has gone silent. The watch of Storages also fails to open while the API server cannot reach etcd.
   */
  watch<K extends Kind>(kind: K, version: string, signal: AbortSignal): Promise<AsyncIterable<WatchEvent<K>>>;
  /** A merge patch. */
  patch<K extends Patchable>(kind: K, name: string, patch: object): Promise<Objects[K]>;
  removePod(how: "evict" | "delete-pod", pod: PodName): Promise<void>;
  readLease(namespace: string, name: string): Promise<LeaseState>;
  /** Conditional on `version`. Resolves to the new one. */
  saveLease(namespace: string, name: string, lease: LeaseState): Promise<string>;
  /** With a null subject, asks about Warren's own credentials. */
  isAllowed(subject: Subject | null, permission: Permission): Promise<boolean>;
  /** Null for a service account that does not exist, or is being deleted. */
  accountUid(namespace: string, name: string): Promise<string | null>;
  postNodeEvent(node: { name: string; uid: string }, message: string): Promise<void>;
};

/** Idle custom resources send no bookmarks, so the end of a watch is the only heartbeat. */
export const WATCH_SECONDS = 20;
export const WATCH_DEADLINE = (WATCH_SECONDS + 4) * 1000;
/**
 * Before each new watch of Storages, Warren tests that the API server can reach etcd. This is that test's timeout. With
 * `WATCH_SECONDS`, it bounds how long a frozen etcd goes unnoticed.
 */
export const STORE_SECONDS = 5;
export const READ_DEADLINE = 20_000;
/** A write that has not been applied this long after it was sent never will be. */
export const WRITE_DEADLINE = 8000;
export const REQUESTS_AT_ONCE = 16;
