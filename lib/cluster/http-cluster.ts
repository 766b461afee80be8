// The real cluster: where each kind lives on it, and the requests that Warren makes.
import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import type { PodName } from "@/lib/model/objects/writes";
import type { Kind, Objects } from "@/lib/model/objects/objects";
import type { Api } from "./connection/api";
import {
  type Cluster,
  type Gettable,
  type LeaseState,
  type Patchable,
  type Selection,
  STORE_SECONDS,
  WATCH_DEADLINE,
  WATCH_SECONDS,
  type WatchEvent,
} from "./cluster";
import { ApiError, failedWith, NotInstalled, type Status } from "./errors";
import { JOB_PARTS, type JobPartReader, type PartKind, type Parts } from "./kinds/job-parts";
import type { JobPartRaw } from "./kinds/job-raw";
import { WATCHED } from "./kinds/kinds";
import { DWS } from "./kinds/raw";
import { isAllowed, ownName } from "./reviews";
import type { Permission, Subject } from "./rights";
import type { Address, Raw } from "./kinds/watched";

type Page<Item> = { metadata: { resourceVersion: string; continue?: string }; items: Item[] };
type RawEvent<K extends Kind> =
  | { type: "ADDED" | "MODIFIED" | "DELETED" | "BOOKMARK"; object: Raw[K] }
  | { type: "ERROR"; object: Status };
type RawLease = {
  metadata: { resourceVersion: string };
  spec?: { holderIdentity?: string; leaseDurationSeconds?: number };
};

const ADDRESSES: Record<Kind | PartKind, Address> = { ...WATCHED, ...JOB_PARTS };
const PAGE_SIZE = "500";
const PATCH_OPTIONS = { fieldManager: "warren", fieldValidation: "Strict" };
/**
 * A Workflow's key comes from free text in other objects. One that does not match this can name no object, and must not
 * get into a URL's path.
 */
const NAMESPACED_KEY = /^[a-z\d][a-z\d-]*\/[a-z\d][a-z\d.-]*$/;

const leasesIn = (namespace: string) => `/apis/coordination.k8s.io/v1/namespaces/${namespace}/leases`;

function nullIfMissing(error: unknown): null {
  if (failedWith(error, 404)) return null;
  throw error;
}

async function* eventsIn<K extends Kind>(
  response: Readable,
  slim: (raw: Raw[K]) => Objects[K],
): AsyncIterable<WatchEvent<K>> {
  const lines = createInterface({ input: response });
  try {
    for await (const line of lines) {
      const { type, object } = JSON.parse(line) as RawEvent<K>;
      if (type === "ERROR") throw new ApiError(object.code ?? 500, object);
      const version = object.metadata.resourceVersion;
      if (type === "BOOKMARK") yield { type: "bookmark", version };
      else yield { type: type === "DELETED" ? "remove" : "put", object: slim(object), version };
    }
  } finally {
    // Undici treats destroying the response as an abort, and emits an error. With no listener that would crash the
    // process.
    lines.on("error", () => undefined);
    response.destroy();
  }
}

export class HttpCluster implements Cluster, JobPartReader {
  /** By kind: the path of its API group and version, as discovery found it. */
  readonly #bases = new Map<Kind | PartKind, Promise<string>>();

  constructor(
    private readonly api: Api,
    /** By Node name: the labels that `--label` gives it, which override its own. */
    private readonly labels: ReadonlyMap<string, Record<string, string>> = new Map(),
  ) {}

  /** The objects as the API server sends them. */
  async listWhole(kind: Kind | PartKind, selection: Selection): Promise<unknown[]> {
    return (await this.#list(kind, selection, (item: unknown) => item)).objects;
  }

  /** Rejects with `NotInstalled` if the cluster lacks the kind. */
  async requireServed(kind: Kind): Promise<void> {
    await this.#discover(kind);
  }

  #slim<K extends Kind>(kind: K, raw: Raw[K]): Objects[K] {
    const given = kind === "nodes" && this.labels.get(raw.metadata.name);
    if (given) raw.metadata.labels = { ...raw.metadata.labels, ...given };
    return WATCHED[kind].slim(raw);
  }

  list<K extends Kind>(kind: K, selection: Selection = {}) {
    return this.#list(kind, selection, (item: Raw[K]) => this.#slim(kind, item));
  }

  async listParts<K extends PartKind>(kind: K, labelSelector: string): Promise<Parts[K][]> {
    return (await this.#list(kind, { labelSelector }, (item: JobPartRaw[K]) => JOB_PARTS[kind].slim(item))).objects;
  }

  async get<K extends Gettable>(kind: K, key: string): Promise<Objects[K][]> {
    if (kind === "workflows" && !NAMESPACED_KEY.test(key)) return [];
    const [name, namespace] = kind === "nnfnodes" ? ["nnf-nlc", key] : key.split("/").reverse();
    const request = (path: string) => this.api.read<Raw[K]>(`${path}/${name}`);
    const raw = await this.#at(kind, request, namespace).catch(nullIfMissing);
    if (!raw || (kind === "storages" && raw.metadata.labels?.[`${DWS}/storage`] !== "Rabbit")) return [];
    return [this.#slim(kind, raw)];
  }

  async watch<K extends Kind>(kind: K, resourceVersion: string, signal: AbortSignal) {
    if (kind === "storages") await this.#requireStore(signal);
    const query = {
      ...WATCHED[kind].selectors,
      watch: "true",
      allowWatchBookmarks: "true",
      resourceVersion,
      timeoutSeconds: String(WATCH_SECONDS),
    };
    const call = { query, deadline: WATCH_DEADLINE, signal };
    return eventsIn<K>(await this.#at(kind, (path) => this.api.open(path, call)), (raw) => this.#slim(kind, raw));
  }

  async patch<K extends Patchable>(kind: K, name: string, patch: object): Promise<Objects[K]> {
    const request = (path: string) => this.api.write<Raw[K]>("PATCH", `${path}/${name}`, patch, PATCH_OPTIONS);
    return this.#slim(kind, await this.#at(kind, request));
  }

  async removePod(how: "evict" | "delete-pod", { namespace, name, uid }: PodName): Promise<void> {
    const path = `/api/v1/namespaces/${namespace}/pods/${name}`;
    const preconditions = { uid };
    const eviction = { apiVersion: "policy/v1", kind: "Eviction", metadata: { namespace, name } };
    if (how === "evict")
      await this.api.write("POST", `${path}/eviction`, { ...eviction, deleteOptions: { preconditions } });
    else await this.api.write("DELETE", path, { gracePeriodSeconds: 0, preconditions });
  }

  async readLease(namespace: string, name: string): Promise<LeaseState> {
    const lease = await this.api.read<RawLease>(`${leasesIn(namespace)}/${name}`).catch(nullIfMissing);
    return {
      version: lease?.metadata.resourceVersion ?? "",
      holder: lease?.spec?.holderIdentity || null,
      seconds: lease?.spec?.leaseDurationSeconds ?? 0,
    };
  }

  async saveLease(namespace: string, name: string, { version, holder, seconds }: LeaseState): Promise<string> {
    const renewTime = new Date().toISOString().replace("Z", "000Z");
    const lease = {
      apiVersion: "coordination.k8s.io/v1",
      kind: "Lease",
      metadata: { name, resourceVersion: version || undefined },
      spec: { holderIdentity: holder, leaseDurationSeconds: seconds, renewTime },
    };
    const path = version ? `${leasesIn(namespace)}/${name}` : leasesIn(namespace);
    return (await this.api.write<RawLease>(version ? "PUT" : "POST", path, lease)).metadata.resourceVersion;
  }

  /**
   * Why the Lease cannot be created, such as a missing namespace, found by a dry run. Null if it exists, could be
   * created, or only a right is lacking.
   */
  async whyNoLease(namespace: string, name: string): Promise<string | null> {
    try {
      await this.api.write("POST", leasesIn(namespace), { metadata: { name } }, { dryRun: "All" });
      return null;
    } catch (error) {
      if (failedWith(error, 404)) return error.message;
      if (failedWith(error, 400, 403, 409)) return null;
      throw error;
    }
  }

  isAllowed(subject: Subject | null, permission: Permission): Promise<boolean> {
    return isAllowed(this.api, subject, permission);
  }

  ownName(): Promise<string> {
    return ownName(this.api);
  }

  async accountUid(namespace: string, name: string): Promise<string | null> {
    type Account = { metadata: { uid: string; deletionTimestamp?: string } };
    try {
      const { metadata } = await this.api.read<Account>(`/api/v1/namespaces/${namespace}/serviceaccounts/${name}`);
      return metadata.deletionTimestamp ? null : metadata.uid;
    } catch (error) {
      // The API server's own 404 names the missing object. One that does not is a proxy's, and says nothing of the
      // account.
      if (failedWith(error, 404) && error.status.details?.name) return null;
      throw error;
    }
  }

  async postNodeEvent({ name, uid }: { name: string; uid: string }, message: string): Promise<void> {
    const time = new Date().toISOString();
    await this.api.write("POST", "/api/v1/namespaces/default/events", {
      apiVersion: "v1",
      kind: "Event",
      metadata: { name: `${name.slice(0, 200)}.${randomUUID()}`, namespace: "default" },
      involvedObject: { apiVersion: "v1", kind: "Node", name, uid },
      type: "Normal",
      reason: "RabbitMaintenance",
      message,
      source: { component: "warren" },
      firstTimestamp: time,
      lastTimestamp: time,
      count: 1,
    });
  }

  /**
   * Throws unless the API server can reach etcd. It serves watches from memory, so they go on working while etcd is
   * frozen or cut off, and the cache would pass for live. A list with no resourceVersion must ask etcd. A list of one
   * name costs etcd one key, and needs only the right to list.
   */
  async #requireStore(signal: AbortSignal): Promise<void> {
    const query = { fieldSelector: "metadata.name=warren-asks-etcd", timeout: `${STORE_SECONDS}s` };
    const started = performance.now();
    const deadline = (STORE_SECONDS + 2) * 1000;
    try {
      await this.#at("storages", (path) => this.api.read(path, { query, deadline, signal }));
    } catch (error) {
      // At its timeout the server hangs up or answers 504. A failure before that, or silence after it, has another cause.
      const took = performance.now() - started;
      if (took < STORE_SECONDS * 1000 || took > deadline - 500) throw error;
      throw new Error("the API server cannot read its store (etcd)", { cause: error });
    }
  }

  /** Lists page by page, and slims each page before the next, so that only one page of whole objects is in memory. */
  async #list<Item, Kept>(kind: Kind | PartKind, { namespace, ...selectors }: Selection, slim: (item: Item) => Kept) {
    const objects: Kept[] = [];
    for (let next: string | undefined; ;) {
      const query = { ...ADDRESSES[kind].selectors, ...selectors, limit: PAGE_SIZE, continue: next };
      const page = await this.#at(kind, (path) => this.api.read<Page<Item>>(path, { query }), namespace);
      for (const item of page.items) objects.push(slim(item));
      next = page.metadata.continue;
      if (!next) return { objects, version: page.metadata.resourceVersion };
    }
  }

  /** Runs a request on the kind's collection. Sites serve different versions, and an upgrade can retire one. */
  async #at<Reply>(
    kind: Kind | PartKind,
    request: (path: string) => Promise<Reply>,
    namespace = ADDRESSES[kind].namespace,
  ): Promise<Reply> {
    const base = this.#bases.get(kind) ?? this.#discover(kind);
    this.#bases.set(kind, base);
    const prefix = await base.catch((error: unknown) => {
      this.#bases.delete(kind);
      throw error;
    });
    try {
      return await request(`${prefix}${namespace ? `/namespaces/${namespace}` : ""}/${kind}`);
    } catch (error) {
      // A 404 that names no object means that the path itself is not served. Discover the version again.
      if (!failedWith(error, 404) || error.status.details?.name) throw error;
      this.#bases.delete(kind);
      if ((await this.#discover(kind)) !== prefix) return this.#at(kind, request, namespace);
      throw new Error(`the API server lists ${kind} but does not serve them yet`, { cause: error });
    }
  }

  async #discover(kind: Kind | PartKind): Promise<string> {
    const { group, base } = ADDRESSES[kind];
    if (base) return base;
    try {
      // The server lists the version that it prefers first.
      const { versions } = await this.api.read<{ versions: { groupVersion: string }[] }>(`/apis/${group}`);
      for (const { groupVersion } of versions) {
        const { resources } = await this.api.read<{ resources: { name: string }[] }>(`/apis/${groupVersion}`);
        if (resources.some(({ name }) => name === kind)) return `/apis/${groupVersion}`;
      }
    } catch (error) {
      if (!failedWith(error, 404)) throw error;
    }
    throw new NotInstalled(`the cluster has no ${kind}.${group}`);
  }
}
