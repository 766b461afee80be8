// The simulated API server's storage: objects as JSON, their versions and writers, and the log that watches read.
import { ApiError } from "@/lib/cluster/errors";
import type { WatchEvent } from "@/lib/cluster/cluster";
import { KINDS, WATCHED } from "@/lib/cluster/kinds";
import { mergePatch } from "@/lib/demo/api/merge-patch";
import type { Kind, Objects } from "@/lib/model/objects/objects";
import type { Time } from "./time";

export type Json = ReturnType<typeof JSON.parse>;
export type Logged = WatchEvent<Kind> & { at: number };

const byKind = <Item>(make: () => Item) =>
  Object.fromEntries(KINDS.map((kind) => [kind, make()])) as Record<Kind, Item>;

/** A writer takes each field of the spec that it changes, and a field that is removed has no writer. */
function withWriter(before: Json, after: Json, manager: string, time: string) {
  const fields = ["state", "taints", "unschedulable"];
  const changed = fields.filter(
    (field) => JSON.stringify(before?.spec?.[field]) !== JSON.stringify(after.spec?.[field]),
  );
  const entries = (before?.metadata.managedFields ?? []).map((entry: Json) => ({
    ...entry,
    fieldsV1: {
      "f:spec": mergePatch(entry.fieldsV1["f:spec"], Object.fromEntries(changed.map((field) => [`f:${field}`, null]))),
    },
  }));
  const own = entries.find((entry: Json) => entry.manager === manager) ?? { manager, fieldsV1: { "f:spec": {} } };
  for (const field of changed) if (after.spec[field]) own.fieldsV1["f:spec"][`f:${field}`] = {};
  return [...entries.filter((entry: Json) => entry !== own), { ...own, time }];
}

export class ObjectStore {
  version = 1;
  readonly log = byKind<Logged[]>(() => []);
  readonly listeners = byKind(() => new Set<() => void>());
  readonly #objects = byKind(() => new Map<string, { raw: Json; slim: Objects[Kind] }>());

  constructor(private readonly time: Time) {}

  raw(kind: Kind, key: string): Json {
    return this.#objects[kind].get(key)?.raw;
  }

  slim(kind: Kind, key?: string): Objects[Kind][] {
    const found = key === undefined ? [...this.#objects[kind].values()] : [this.#objects[kind].get(key)];
    return found.flatMap((object) => object?.slim ?? []);
  }

  put(kind: Kind, given: Json) {
    const version = String(++this.version);
    const metadata = {
      uid: `uid${version}`,
      creationTimestamp: this.time.iso(),
      ...given.metadata,
      resourceVersion: version,
    };
    const raw = { ...given, metadata };
    const slim = WATCHED[kind].slim(raw);
    this.#objects[kind].set(slim.key, { raw, slim });
    this.#announce(kind, { type: "put", object: slim, version });
    return slim;
  }

  remove(kind: Kind, key: string) {
    const object = this.#objects[kind].get(key)?.slim;
    if (!object) return;
    this.#objects[kind].delete(key);
    this.#announce(kind, { type: "remove", object, version: String(++this.version) });
  }

  /** With no manager it is a write to the status. */
  patch(kind: Kind, key: string, patch: Json, manager?: string) {
    const before = this.raw(kind, key);
    if (!before) throw new ApiError(404, { message: "not found" });
    const wanted = patch.metadata?.resourceVersion;
    if (wanted && wanted !== before.metadata.resourceVersion) throw new ApiError(409, { message: "a conflict" });
    const after: Json = mergePatch(before, JSON.parse(JSON.stringify(patch)));
    if (after.spec?.unschedulable === false) delete after.spec.unschedulable;
    if (manager)
      after.metadata = { ...after.metadata, managedFields: withWriter(before, after, manager, this.time.iso()) };
    return this.put(kind, after);
  }

  #announce(kind: Kind, event: WatchEvent<Kind>) {
    this.log[kind].push({ ...event, at: this.time.now });
    for (const listener of this.listeners[kind]) listener();
  }
}
