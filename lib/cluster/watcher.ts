// A supervised list-and-watch of one kind. The client's informer stops for good after a dropped connection,
// never notices a silent one, and does not page.
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "@/lib/common/words";
import type { Kind, Objects } from "@/lib/rabbits/objects";
import { ApiError, failedWith, type Status } from "./api";
import type { Raw } from "./raw";
import { NotInstalled, RESOURCES, type Resources } from "./resources";
import { SLIM } from "./slim";

export type WatchState = "starting" | "watching" | "polling" | "failing" | "forbidden" | "not-installed";

export type Sink<K extends Kind> = {
  replace(objects: Objects[K][]): void;
  put(object: Objects[K]): void;
  remove(key: string): void;
  stateChanged(): void;
};

type WatchEvent<K extends Kind> =
  { type: "ADDED" | "MODIFIED" | "DELETED" | "BOOKMARK"; object: Raw[K] } | { type: "ERROR"; object: Status };

// Idle custom resources send no bookmarks, so the end of a watch is the only heartbeat.
const WATCH_SECONDS = 20;
const WATCH_DEADLINE = (WATCH_SECONDS + 4) * 1000;
const POLL_EVERY = 3000;
const LONGEST_PAUSE = 8000;

/** Node's own words for a broken connection are "aborted", "socket hang up" or none at all. */
const causeOf = (error: unknown) =>
  (error instanceof Error && "code" in error && error.code === "ECONNRESET") || !messageOf(error)
    ? "the connection failed"
    : messageOf(error);

export class Watcher<K extends Kind> {
  state: WatchState = "starting";
  cause = "";
  /** The last moment at which this kind was known to be current. */
  lastContact = Date.now();
  #version: string | null = null;
  #failures = 0;

  constructor(
    readonly kind: K,
    private readonly resources: Resources,
    private readonly sink: Sink<K>,
  ) {}

  async run(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const pause = await this.#cycle(signal).catch((error: unknown) => (signal.aborted ? 0 : this.#failed(error)));
      await sleep(pause, undefined, { ref: false });
    }
  }

  /** Returns the pause before the next cycle. */
  async #cycle(signal: AbortSignal): Promise<number> {
    const resumed = this.#version !== null;
    if (!resumed) {
      const { objects, version } = await this.resources.list(this.kind);
      this.sink.replace(objects);
      this.#version = version;
      this.lastContact = Date.now();
      // After a failure only a watch that holds ends the alarm, or it would flap with every list.
      if (this.state !== "failing") this.#reached(this.state === "polling" ? "polling" : "watching");
    }
    const started = Date.now();
    try {
      await this.#watch(signal);
    } catch (error) {
      // A broken connection or a busy server lets it resume where it left off. Anything else may have cost us events.
      if (error instanceof NotInstalled || (error instanceof ApiError && error.code !== 429)) this.#version = null;
      // A version that has aged out is routine, and so is losing the right to watch: the next list tells.
      if (resumed && failedWith(error, 410, 403)) return 0;
      if (!failedWith(error, 403, 405)) throw error;
      this.#failures = 0;
      this.#reached("polling");
      return POLL_EVERY;
    } finally {
      if (Date.now() - started > LONGEST_PAUSE) this.#failures = 0;
    }
    if (Date.now() - started < 1000) throw new Error("the API server closed the watch at once");
    this.lastContact = Date.now();
    return 0;
  }

  async #watch(signal: AbortSignal): Promise<void> {
    const query = {
      ...RESOURCES[this.kind].selectors,
      watch: "true",
      allowWatchBookmarks: "true",
      resourceVersion: this.#version ?? undefined,
      timeoutSeconds: String(WATCH_SECONDS),
    };
    const { api } = this.resources;
    const response = await this.resources.at(this.kind, (path) =>
      api.open(path, { query, deadline: WATCH_DEADLINE, signal }),
    );
    // Headers alone prove little: a watch that is about to fail sends them too.
    const proven = setTimeout(() => this.#reached("watching"), 500);
    try {
      for await (const line of createInterface({ input: response })) {
        const event = JSON.parse(line) as WatchEvent<K>;
        if (event.type === "ERROR") throw new ApiError(event.object.code ?? 500, event.object);
        if (event.type === "DELETED") this.sink.remove(SLIM[this.kind](event.object).key);
        else if (event.type !== "BOOKMARK") this.sink.put(SLIM[this.kind](event.object));
        this.#version = event.object.metadata.resourceVersion;
        this.lastContact = Date.now();
      }
    } finally {
      clearTimeout(proven);
      response.destroy();
    }
  }

  #reached(state: WatchState, cause = ""): void {
    if (state === "watching" || state === "polling") this.lastContact = Date.now();
    if (state === this.state && cause === this.cause) return;
    this.state = state;
    this.cause = cause;
    this.sink.stateChanged();
  }

  #failed(error: unknown): number {
    const state = error instanceof NotInstalled ? "not-installed" : failedWith(error, 403) ? "forbidden" : "failing";
    this.#reached(state, causeOf(error));
    const backoff = Math.min(LONGEST_PAUSE, 250 * 2 ** this.#failures++) * (0.75 + Math.random() / 4);
    return Math.max(backoff, error instanceof ApiError ? Math.min(error.retryAfter, 60_000) : 0);
  }
}
