import { ApiError } from "@/lib/demo/api-error";
import type { Plural } from "@/lib/demo/catalog";
import { keyOf, type Identity, type KubeObject, type ObjectOf } from "@/lib/demo/kinds";

export interface Change {
  plural: Plural;
  before: KubeObject | undefined;
  after: KubeObject;
  deleted: boolean;
}

const HISTORY_LENGTH = 4000;
// A real cluster has history before any client arrives, so the lowest versions are always too old to watch from.
const FIRST_VERSION = 100;

/** The embedded API's objects and their recent changes. Never change a stored object: lists and watchers share it. */
export class Store {
  version = FIRST_VERSION;
  private readonly tables = new Map<Plural, Map<string, KubeObject>>();
  private readonly history: Change[] = [];
  private readonly listeners = new Set<(change: Change) => void>();

  private table(plural: Plural) {
    const table = this.tables.get(plural) ?? new Map<string, KubeObject>();
    this.tables.set(plural, table);
    return table;
  }

  has(plural: Plural, identity: Identity) {
    return this.table(plural).has(keyOf(identity));
  }

  get<P extends Plural>(plural: P, identity: Identity) {
    const object = this.table(plural).get(keyOf(identity));
    const { name } = identity;
    if (!object) throw new ApiError(404, `${plural} "${name}" not found`, "NotFound", { name, kind: plural });
    return object as ObjectOf<P>;
  }

  list<P extends Plural>(plural: P) {
    const sorted = [...this.table(plural)].sort(([left], [right]) => (left < right ? -1 : 1));
    return sorted.map(([, object]) => object as ObjectOf<P>);
  }

  put(plural: Plural, object: KubeObject) {
    return this.commit(plural, object, false);
  }

  remove(plural: Plural, object: KubeObject) {
    return this.commit(plural, object, true);
  }

  private commit(plural: Plural, object: KubeObject, deleted: boolean): KubeObject {
    const table = this.table(plural);
    const key = keyOf(object.metadata);
    const after = { ...object, metadata: { ...object.metadata, resourceVersion: String(++this.version) } };
    const change = { plural, before: table.get(key), after, deleted };
    if (deleted) table.delete(key);
    else table.set(key, after);

    this.history.push(change);
    if (this.history.length > HISTORY_LENGTH) this.history.shift();
    for (const listener of this.listeners) listener(change);
    return after;
  }

  /** Undefined when the history no longer reaches back that far. */
  changesSince(version: number) {
    const start = this.history.length - (this.version - version);
    return start < 0 ? undefined : this.history.slice(start);
  }

  subscribe(listener: (change: Change) => void) {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }
}
