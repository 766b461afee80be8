// A supervised list-and-watch of one kind. The client's informer stops for good after a dropped connection,
// never notices a silent one, and does not page.
import { type Chance, type Clock, sleep } from "@/lib/common/clock";
import { messageOf } from "@/lib/common/words";
import type { Kind, Objects } from "@/lib/model/objects/objects";
import { type BackOff, LONGEST_PAUSE } from "./back-off";
import type { Cluster } from "./cluster";
import { ApiError, failedWith, mayPass, NotInstalled } from "./errors";

export type Surroundings = { cluster: Cluster; clock: Clock; chance: Chance };

/** "polling" is for a kind that Warren may list but not watch. Pages show "failing" as an alarm. */
export type WatchState = "starting" | "watching" | "polling" | "failing" | "forbidden" | "not-installed";

/** Where a watcher delivers its objects. */
export type Sink<K extends Kind> = {
  replace(objects: Objects[K][]): void;
  put(object: Objects[K]): void;
  remove(key: string): void;
  stateChanged(): void;
};

/**
 * A failed request does not make the state "failing" if the next try starts within this many milliseconds of the first.
 */
const PATIENCE = 700;
const POLL_EVERY = 3000;
/**
 * A watch that is about to fail opens successfully too, so one must stay open this long before the state is "watching".
 */
const PROVEN_AFTER = 500;

/**
 * The error in words for people. For a broken connection, Node's own are "other side closed", "read ECONNRESET" or
 * none.
 */
function causeOf(error: unknown): string {
  const isBroken =
    error instanceof Error && "code" in error && ["ECONNRESET", "UND_ERR_SOCKET"].includes(String(error.code));
  return isBroken || !messageOf(error) ? "the connection failed" : messageOf(error);
}

function stateAfter(error: unknown): WatchState {
  if (error instanceof NotInstalled) return "not-installed";
  return failedWith(error, 403) ? "forbidden" : "failing";
}

/** After a broken connection or a busy server, a watch can resume where it left off. Other errors may have cost events. */
const needsNewList = (error: unknown) =>
  error instanceof NotInstalled || (error instanceof ApiError && error.code !== 429);

export class Watcher<K extends Kind> {
  state: WatchState = "starting";
  cause = "";
  /** The last moment at which this kind was known to be current. */
  lastContact: number;
  /** The version from which to watch. Null means that the kind must be listed first. */
  #version: string | null = null;
  /** Failures of any sort since a watch last stayed open for a while. The pauses grow with this. */
  #failures = 0;
  /** The requests in a row that met a busy or absent server, and when the first was sent, on the monotonic clock. */
  #unanswered: { count: number; since: number } | null = null;

  constructor(
    readonly kind: K,
    private readonly surroundings: { cluster: Cluster; clock: Clock; backOff: BackOff },
    private readonly sink: Sink<K>,
  ) {
    this.lastContact = surroundings.clock.now();
  }

  async run(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      try {
        await this.#listAndWatch(signal);
      } catch (error) {
        if (!signal.aborted) await this.#pauseAfter(error);
      }
    }
  }

  /** Resolves when the watch has run its time, or it is time to list again. */
  async #listAndWatch(signal: AbortSignal): Promise<void> {
    const { cluster, clock } = this.surroundings;
    const isResumed = this.#version !== null;
    if (!isResumed) {
      const { objects, version } = await this.#ask(() => cluster.list(this.kind));
      this.sink.replace(objects);
      this.#version = version;
      this.lastContact = clock.now();
      // A list alone does not end "failing": only a watch that stays open does. If lists work and watches do not, the
      // alarm would otherwise come and go with every try.
      if (this.state !== "failing") this.#enter(this.state === "polling" ? "polling" : "watching");
    }
    const started = clock.elapsed();
    try {
      await this.#watch(signal);
    } catch (error) {
      // When a watch is resumed, a 410 (its version is too old) is routine, and a 403 may mean that any right was lost.
      // So list again at once. A 403 straight after a good list, or a 405, means that only watching is refused, so
      // poll.
      const shouldListAtOnce = isResumed && failedWith(error, 410, 403);
      const mayOnlyList = failedWith(error, 403, 405);
      if (!shouldListAtOnce && !mayOnlyList) throw error;
      this.#version = null;
      if (shouldListAtOnce) return;
      this.#failures = 0;
      this.#enter("polling");
      return sleep(clock, POLL_EVERY);
    } finally {
      if (clock.elapsed() - started > LONGEST_PAUSE) this.#failures = 0;
    }
    if (clock.elapsed() - started < 1000) throw new Error("the API server closed the watch at once");
    this.lastContact = clock.now();
  }

  async #watch(signal: AbortSignal): Promise<void> {
    const { cluster, clock, backOff } = this.surroundings;
    const events = await this.#ask(() => cluster.watch(this.kind, this.#version ?? "", signal));
    if (this.state === "failing") backOff.serverIsBack();
    const cancelProof = this.state === "watching" ? null : clock.after(PROVEN_AFTER, () => this.#enter("watching"));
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

  /** Makes a request, and keeps `#unanswered` up to date. */
  async #ask<Reply>(request: () => Promise<Reply>): Promise<Reply> {
    const { count, since } = this.#unanswered ?? { count: 0, since: this.surroundings.clock.elapsed() };
    this.#unanswered = null;
    try {
      return await request();
    } catch (error) {
      if (mayPass(error)) this.#unanswered = { count: count + 1, since };
      throw error;
    }
  }

  async #pauseAfter(error: unknown): Promise<void> {
    const { clock, backOff } = this.surroundings;
    const unanswered = this.#unanswered;
    // A kind that is forbidden or not installed fails all the time, so `#failures` is high. A stray error should still
    // get the quick retries, so new trouble goes by the count of unanswered requests instead.
    const isNewTrouble = unanswered !== null && this.state !== "failing";
    const pause = backOff.pauseAfter(error, isNewTrouble ? unanswered.count - 1 : this.#failures);
    this.#failures++;
    // A 401 is no stray error: the connection has already loaded the credentials again and retried with those.
    const mayBeStray =
      isNewTrouble && clock.elapsed() + pause - unanswered.since <= PATIENCE && !failedWith(error, 401);
    if (!mayBeStray) {
      if (needsNewList(error)) this.#version = null;
      this.#enter(stateAfter(error), causeOf(error));
    }
    await (unanswered ? backOff.waitForServer(error, pause) : sleep(clock, pause));
  }

  #enter(state: WatchState, cause = ""): void {
    if (state === "watching" || state === "polling") this.lastContact = this.surroundings.clock.now();
    if (state === this.state && cause === this.cause) return;
    this.state = state;
    this.cause = cause;
    this.sink.stateChanged();
  }
}
