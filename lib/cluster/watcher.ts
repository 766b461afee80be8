// A supervised list-and-watch of one kind. The client's informer stops for good after a dropped connection,
// never notices a silent one, and does not page.
import { type Chance, type Clock, sleep } from "@/lib/common/clock";
import { messageOf } from "@/lib/common/words";
import type { Kind, Objects } from "@/lib/model/objects/objects";
import type { Cluster } from "./cluster";
import { ApiError, failedWith, NotInstalled, retryAfterOf, withRetries } from "./errors";

export type Surroundings = { cluster: Cluster; clock: Clock; chance: Chance };

export type WatchState = "starting" | "watching" | "polling" | "failing" | "forbidden" | "not-installed";

export type Sink<K extends Kind> = {
  replace(objects: Objects[K][]): void;
  put(object: Objects[K]): void;
  remove(key: string): void;
  stateChanged(): void;
};

/** An error that passes within this raises no alarm. */
const PATIENCE = 700;
const POLL_EVERY = 3000;
const LONGEST_PAUSE = 8000;

/** The usual words for a broken connection are "other side closed", "read ECONNRESET" or none at all. */
const causeOf = (error: unknown) =>
  (error instanceof Error && "code" in error && ["ECONNRESET", "UND_ERR_SOCKET"].includes(String(error.code))) ||
  !messageOf(error)
    ? "the connection failed"
    : messageOf(error);

export class Watcher<K extends Kind> {
  state: WatchState = "starting";
  cause = "";
  /** The last moment at which this kind was known to be current. */
  lastContact: number;
  #version: string | null = null;
  #failures = 0;

  constructor(
    readonly kind: K,
    private readonly surroundings: Surroundings,
    private readonly sink: Sink<K>,
  ) {
    this.lastContact = surroundings.clock.now();
  }

  async run(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const pause = await this.#cycle(signal).catch((error: unknown) => (signal.aborted ? 0 : this.#failed(error)));
      if (pause > 0) await sleep(this.surroundings.clock, pause);
    }
  }

  /** Returns the pause before the next cycle. */
  async #cycle(signal: AbortSignal): Promise<number> {
    const { cluster, clock } = this.surroundings;
    const resumed = this.#version !== null;
    if (!resumed) {
      const { objects, version } = await withRetries(clock, () => cluster.list(this.kind), PATIENCE);
      this.sink.replace(objects);
      this.#version = version;
      this.lastContact = clock.now();
      // After a failure only a watch that holds ends the alarm, or it would flap with every list.
      if (this.state !== "failing") this.#reached(this.state === "polling" ? "polling" : "watching");
    }
    const started = clock.elapsed();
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
      if (clock.elapsed() - started > LONGEST_PAUSE) this.#failures = 0;
    }
    if (clock.elapsed() - started < 1000) throw new Error("the API server closed the watch at once");
    this.lastContact = clock.now();
    return 0;
  }

  async #watch(signal: AbortSignal): Promise<void> {
    const { cluster, clock } = this.surroundings;
    const events = await withRetries(clock, () => cluster.watch(this.kind, this.#version ?? "", signal), PATIENCE);
    // Headers alone prove little: a watch that is about to fail sends them too.
    const cancelProof = this.state === "watching" ? null : clock.after(500, () => this.#reached("watching"));
    try {
      for await (const event of events) {
        if (event.type === "remove") this.sink.remove(event.object.key);
        if (event.type === "put") this.sink.put(event.object);
        this.#version = event.version;
        this.lastContact = clock.now();
      }
    } finally {
      cancelProof?.();
    }
  }

  #reached(state: WatchState, cause = ""): void {
    if (state === "watching" || state === "polling") this.lastContact = this.surroundings.clock.now();
    if (state === this.state && cause === this.cause) return;
    this.state = state;
    this.cause = cause;
    this.sink.stateChanged();
  }

  #failed(error: unknown): number {
    const state = error instanceof NotInstalled ? "not-installed" : failedWith(error, 403) ? "forbidden" : "failing";
    this.#reached(state, causeOf(error));
    const backOff = Math.min(LONGEST_PAUSE, 250 * 2 ** this.#failures++);
    return Math.max(backOff * (0.75 + this.surroundings.chance.fraction() / 4), retryAfterOf(error));
  }
}
