import { EventEmitter, setMaxListeners } from "node:events";
import { dequal } from "dequal";
import type * as z from "zod";
import { ObjectIndex } from "@/lib/model/objects/object-index";
import type { Kind, Objects } from "@/lib/model/objects/objects";
import { joinRabbit, type Rabbit } from "@/lib/model/rabbits/rabbit";
import { BackOff } from "./back-off";
import type { Patchable } from "./cluster";
import { KINDS, WATCHED } from "./kinds/kinds";
import type { clusterStatusSchema } from "./status-schemas";
import { type Sink, type Surroundings, Watcher } from "./watcher";

export type ClusterStatus = z.infer<typeof clusterStatusSchema>;

/** A Storage or Node has changed from the version `from`. A list may have skipped versions; a watch skips none. */
export type ObjectChange = { kind: Patchable; name: string; via: "watch" | "list"; from: string | undefined };

type Events = {
  /** The names of the rabbits that a change may have affected. Some may be Nodes that are no rabbit. */
  touched: [names: string[]];
  object: [change: ObjectChange];
  /** An object of this kind has changed, whether or not it touches a rabbit. */
  changed: [kind: Kind];
  status: [];
};

/**
 * How long a kind may fail, while Storages and Nodes do not, before the cache goes on without it. It is longer than a
 * watcher's longest pause, so that after the API server was down, each kind has had its next try.
 */
const DO_WITHOUT_AFTER = 10_000;

const isEssential = ({ kind }: { kind: Kind }) => kind === "storages" || kind === "nodes";

/**
 * The process's one set of watches, and the objects that they have delivered. It serves display and previews, and can
 * veto a write. It never permits one.
 */
export class ClusterCache extends EventEmitter<Events> {
  readonly index = new ObjectIndex();
  readonly watchers: Watcher<Kind>[];
  /** Rabbits that have been put together from their objects, each kept until one of those changes. */
  readonly #joined = new Map<string, Rabbit>();
  readonly #stop = new AbortController();
  /** Kinds that have failed for so long, while Storages and Nodes did not, that they count as unreadable. */
  readonly #givenUp = new Set<Kind>();
  /** For each kind that is failing by itself: cancels the timer after which it is given up on. */
  readonly #giveUpTimers = new Map<Kind, () => void>();
  #ready = false;
  #showable = false;
  #live = false;

  constructor(private readonly surroundings: Surroundings) {
    super();
    const { cluster, clock, chance } = surroundings;
    const backOff = new BackOff(clock, chance);
    this.watchers = KINDS.map((kind) => new Watcher(kind, { cluster, clock, backOff }, this.#sink(kind)));
    setMaxListeners(0, this, this.#stop.signal);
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

  /** Whether the cache is current: no watch is failing, but for kinds that it does without. */
  get live(): boolean {
    return this.#live;
  }

  /** Whether the whole cluster has been read once. It stays true if the cluster is lost later. */
  get ready(): boolean {
    return this.#ready;
  }

  /** Whether Storages and Nodes have been read once, which is enough to show the fleet. */
  get showable(): boolean {
    return this.#showable;
  }

  status(): ClusterStatus {
    return {
      ready: this.#ready,
      showable: this.#showable,
      reading: this.#ready ? [] : this.#unread().map(({ kind }) => kind),
      trouble: this.#trouble(),
      unreadable: this.watchers.flatMap(({ kind, state, cause }) => {
        if (this.index.readable.has(kind)) return [];
        const isGivenUp = state === "failing" && this.#givenUp.has(kind);
        return state === "forbidden" || state === "not-installed" || isGivenUp ? { kind, why: state, cause } : [];
      }),
      polled: this.watchers.filter(({ state }) => state === "polling").map(({ kind }) => kind),
    };
  }

  #failing(): Watcher<Kind>[] {
    return this.watchers.filter(({ kind, state }) => state === "failing" && !this.#givenUp.has(kind));
  }

  #unread(): Watcher<Kind>[] {
    return [...this.watchers.filter(({ state }) => state === "starting"), ...this.#failing()];
  }

  #trouble(): ClusterStatus["trouble"] {
    const storages = this.watchers.find(({ kind }) => kind === "storages");
    const failing = this.#failing().sort((a, b) => a.lastContact - b.lastContact);
    const [oldest] = failing;
    const essential = failing.find(isEssential);
    const about = ({ lastContact }: Watcher<Kind>, cause: string) => ({
      since: new Date(lastContact).toISOString(),
      cause,
    });
    if (storages?.state === "forbidden") return { code: "forbidden", ...about(storages, storages.cause) };
    if (storages?.state === "not-installed") return { code: "no-dws", ...about(storages, storages.cause) };
    if (oldest && essential) return { code: "unreachable", ...about(oldest, essential.cause) };
    if (oldest) return { code: "incomplete", ...about(oldest, `${oldest.kind}: ${oldest.cause}`) };
    return storages && !this.#ready ? { code: "connecting", ...about(storages, "") } : null;
  }

  #sink<K extends Kind>(kind: K): Sink<K> {
    const table = this.index.tables[kind];
    const change = (key: string, via: ObjectChange["via"], apply: () => string[]) => {
      const versioned: Patchable | null = kind === "storages" || kind === "nodes" ? kind : null;
      const from = versioned ? this.index.tables[versioned].get(key)?.resourceVersion : undefined;
      const touched = apply();
      for (const name of touched) this.#joined.delete(name);
      if (versioned) this.emit("object", { kind: versioned, name: key, via, from });
      this.emit("changed", kind);
      this.#touch(touched);
    };
    const remove = (key: string, via: ObjectChange["via"]) => change(key, via, () => this.index.remove(kind, key));
    const put = (object: Objects[K], via: ObjectChange["via"]) => {
      if (!dequal(table.get(object.key), object)) change(object.key, via, () => this.index.put(kind, object));
    };
    const replace = (objects: Objects[K][]) => {
      const keys = new Set(objects.map(({ key }) => key));
      for (const { key } of table.all()) if (!keys.has(key)) remove(key, "list");
      for (const object of objects) put(object, "list");
    };
    return {
      replace,
      put: (object) => put(object, "watch"),
      remove: (key) => remove(key, "watch"),
      stateChanged: () => {
        const state = this.watchers.find((watcher) => watcher.kind === kind)?.state;
        // If an optional kind is not installed, there are no such objects. That is known, and so counts as readable.
        const empty = state === "not-installed" && WATCHED[kind].optional === true;
        if (empty) replace([]);
        // A failing watch keeps its last view, which is then shown as stale.
        if (state !== "failing") {
          this.#givenUp.delete(kind);
          this.#setReadable(kind, empty || state === "watching" || state === "polling");
        }
        this.#announce();
      },
    };
  }

  /** Works the status out again after a watcher's state has changed, and tells the listeners. */
  #announce(): void {
    const failing = this.#failing();
    // If Storages or Nodes fail too, the whole cluster is out of reach, and no kind is given up on.
    const alone = failing.some(isEssential) ? [] : failing.map(({ kind }) => kind);
    for (const kind of KINDS) {
      if (!alone.includes(kind)) {
        this.#giveUpTimers.get(kind)?.();
        this.#giveUpTimers.delete(kind);
      } else if (!this.#giveUpTimers.has(kind)) {
        this.#giveUpTimers.set(
          kind,
          this.surroundings.clock.after(DO_WITHOUT_AFTER, () => this.#giveUp(kind)),
        );
      }
    }
    const wasReady = this.#ready;
    const unread = this.#unread();
    this.#showable ||= this.index.readable.has("storages") && !unread.some(isEssential);
    this.#ready ||= this.index.readable.has("storages") && unread.length === 0;
    this.#live = this.#trouble() === null;
    // Until now, listeners saw only part of the cluster. Have them work out every rabbit again.
    if (this.#ready && !wasReady) this.#touch(this.index.names());
    this.emit("status");
  }

  #giveUp(kind: Kind): void {
    this.#givenUp.add(kind);
    this.#setReadable(kind, false);
    this.#announce();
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
