import { EventEmitter, setMaxListeners } from "node:events";
import { isDeepStrictEqual } from "node:util";
import { ObjectIndex } from "@/lib/rabbits/object-index";
import type { Kind, Objects } from "@/lib/rabbits/objects";
import { joinRabbit, type Rabbit } from "@/lib/rabbits/rabbit";
import { isEmptyWhenNotInstalled, KINDS, type Resources } from "./resources";
import { type Sink, Watcher } from "./watcher";

export type ClusterStatus = {
  /** The first full read is in. */
  ready: boolean;
  /** Why the view is not live, or null when it is. */
  trouble: { code: "connecting" | "unreachable" | "forbidden" | "no-dws"; since: string; cause: string } | null;
  unreadable: { kind: Kind; why: "forbidden" | "not-installed" }[];
  polled: Kind[];
};

type Events = {
  /** Nodes whose rabbit may look different. */
  touched: [names: string[]];
  /** A Storage or Node changed. A list may have skipped versions; a watch skips none. */
  object: [name: string, via: "watch" | "list"];
  status: [];
};

/** The process's one set of watches. It serves display and previews, never a write. */
export class ClusterCache extends EventEmitter<Events> {
  readonly index = new ObjectIndex();
  readonly watchers: Watcher<Kind>[];
  readonly #joined = new Map<string, Rabbit>();
  readonly #stop = new AbortController();
  #ready = false;

  constructor(resources: Resources) {
    super();
    this.watchers = KINDS.map((kind) => new Watcher(kind, resources, this.#sink(kind)));
    setMaxListeners(0, this.#stop.signal);
  }

  start(): void {
    for (const watcher of this.watchers) void watcher.run(this.#stop.signal);
  }

  stop(): void {
    this.#stop.abort();
  }

  rabbit(name: string): Rabbit | null {
    const rabbit = this.#joined.get(name) ?? joinRabbit(this.index, name);
    if (rabbit) this.#joined.set(name, rabbit);
    return rabbit;
  }

  rabbits(): Rabbit[] {
    return this.index.names().flatMap((name) => this.rabbit(name) ?? []);
  }

  get live(): boolean {
    return this.status().trouble === null;
  }

  status(): ClusterStatus {
    return {
      ready: this.#ready,
      trouble: this.#trouble(),
      unreadable: this.watchers.flatMap(({ kind, state }) =>
        (state === "forbidden" || state === "not-installed") && !this.index.readable.has(kind)
          ? { kind, why: state }
          : [],
      ),
      polled: this.watchers.filter(({ state }) => state === "polling").map(({ kind }) => kind),
    };
  }

  #trouble(): ClusterStatus["trouble"] {
    const storages = this.watchers.find(
      ({ kind, state }) => kind === "storages" && ["forbidden", "not-installed"].includes(state),
    );
    const failing = this.watchers
      .filter(({ state }) => state === "failing")
      .sort((a, b) => a.lastContact - b.lastContact)[0];
    const culprit = storages ?? failing ?? (this.#ready ? undefined : this.watchers[0]);
    if (!culprit) return null;
    const code = storages
      ? storages.state === "forbidden"
        ? "forbidden"
        : "no-dws"
      : failing
        ? "unreachable"
        : "connecting";
    return { code, since: new Date(culprit.lastContact).toISOString(), cause: culprit.cause };
  }

  #sink<K extends Kind>(kind: K): Sink<K> {
    const table = this.index.tables[kind];
    const changed = (key: string, touched: string[], via: "watch" | "list") => {
      this.#touch(touched);
      if (kind === "storages" || kind === "nodes") this.emit("object", key, via);
    };
    const put = (object: Objects[K], via: "watch" | "list") => {
      if (!isDeepStrictEqual(table.get(object.key), object)) changed(object.key, this.index.put(kind, object), via);
    };
    const replace = (objects: Objects[K][]) => {
      const keys = new Set(objects.map(({ key }) => key));
      for (const { key } of table.all()) if (!keys.has(key)) changed(key, this.index.remove(kind, key), "list");
      for (const object of objects) put(object, "list");
    };
    return {
      replace,
      put: (object) => put(object, "watch"),
      remove: (key) => changed(key, this.index.remove(kind, key), "watch"),
      stateChanged: () => {
        const state = this.watchers.find((watcher) => watcher.kind === kind)?.state;
        const empty = state === "not-installed" && isEmptyWhenNotInstalled(kind);
        if (empty) replace([]);
        // A failing watch keeps its last view, which is then shown as stale.
        if (state !== "failing") this.#setReadable(kind, empty || state === "watching" || state === "polling");
        this.#ready ||=
          this.index.readable.has("storages") &&
          this.watchers.every(({ state }) => !["starting", "failing"].includes(state));
        this.emit("status");
      },
    };
  }

  #setReadable(kind: Kind, readable: boolean): void {
    if (this.index.readable.has(kind) === readable) return;
    if (readable) this.index.readable.add(kind);
    else this.index.readable.delete(kind);
    this.#joined.clear();
    this.#touch([...this.index.names(), ...this.index.tables.pods.tags()]);
  }

  #touch(names: string[]): void {
    for (const name of names) this.#joined.delete(name);
    if (names.length > 0) this.emit("touched", names);
  }
}
