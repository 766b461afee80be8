// The simulated API server's storage: objects as JSON, their versions and writers, and the log that watches read.
import { ApiError } from "@/lib/cluster/errors";
import type { WatchEvent } from "@/lib/cluster/cluster";
import { KINDS, WATCHED } from "@/lib/cluster/kinds/kinds";
import { mergePatch } from "@/lib/demo/api/merge-patch";
import type { Kind, Objects } from "@/lib/model/objects/objects";
import type { Time } from "./time";

export type Json = ReturnType<typeof JSON.parse>;
export type Logged = WatchEvent<Kind> & { at: number };

const byKind = <Item>(make: () => Item) =>
  Object.fromEntries(KINDS.map((kind) => [kind, make()])) as Record<Kind, Item>;

/** The fields whose managedFields entries Warren reads, as values by space-separated path. */
function fieldsOf({ spec, metadata }: Json) {
  return new Map([
    ...["state", "taints", "unschedulable"].map((field) => [`spec ${field}`, JSON.stringify(spec?.[field])] as const),
    ...Object.entries(metadata.annotations ?? {}).map(([key, text]) => [`metadata annotations ${key}`, text] as const),
  ]);
}

const tree = (path: string, leaf: object | null) =>
  path.split(" ").reduceRight((inner, name) => ({ [`f:${name}`]: inner }), leaf);

/**
 * The managedFields after a write. The writer takes over each field that it changes, and its entry's time moves only if
 * it takes one. A field that is removed has no owner.
 */
function withWriter(before: Json, after: Json, manager: string, time: string) {
  const [was, is] = [fieldsOf(before), fieldsOf(after)];
  const changed = [...new Set([...was.keys(), ...is.keys()])].filter((path) => was.get(path) !== is.get(path));
  const taken = changed.filter((path) => is.get(path) !== undefined);
  const edit = (fields: Json, paths: string[], leaf: object | null) =>
    paths.reduce((rest, path) => mergePatch(rest, tree(path, leaf)), fields);
  const entries = (before.metadata.managedFields ?? []).map((entry: Json) => ({
    ...entry,
    fieldsV1: edit(entry.fieldsV1, changed, null),
  }));
  if (taken.length === 0) return entries;
  const own = entries.find((entry: Json) => entry.manager === manager);
  return [
    ...entries.filter((entry: Json) => entry !== own),
    { manager, time, fieldsV1: edit(own?.fieldsV1, taken, {}) },
  ];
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

  /** The objects, or the one with this key, cut down to the fields that Warren keeps. */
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

  /** A merge patch. With no `manager` it stands for a write to the status, and leaves managedFields alone. */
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
