// A work queue like controller-runtime's. It calls one function for each key, never twice at once for the same key. A
// key runs when it is woken, after the delay that its last run returned, or after a back-off if that run threw.
import type { Chance, Clock } from "./clock";

/** Returns the milliseconds after which to run the key again, or Infinity to run only when it is woken. */
export type Work = (key: string) => Promise<number> | number;

type Options = {
  clock: Clock;
  chance: Chance;
  /**
   * The least time from the end of a successful run to the start of the key's next, so that a burst of wake-ups makes
   * one run. With this set the queue never forgets a key, so use it only with a few fixed keys.
   */
  restFor?: number;
  onError(error: unknown, key: string): void;
  /** The least pause in milliseconds that an error demands, as with HTTP's Retry-After. */
  retryAfterOf?(error: unknown): number;
};

type Entry = {
  running: Promise<void> | null;
  wokenMeanwhile: boolean;
  timer: { at: number; cancel(): void } | null;
  failures: number;
  /** The end of the `restFor` pause or of the back-off. No run starts before it, unless `wakeNow` is called. */
  restsUntil: number;
  /** The end of the pause from `retryAfterOf`. A server asked for it, so not even `wakeNow` cuts it short. */
  retryNotBefore: number;
};

const FIRST_BACK_OFF = 250;
const LONGEST_BACK_OFF = 15_000;

export class WorkQueue {
  readonly #entries = new Map<string, Entry>();
  #stopped = false;

  constructor(
    private readonly work: Work,
    private readonly options: Options,
  ) {}

  get stopped(): boolean {
    return this.#stopped;
  }

  /** Runs the key in `after` milliseconds, or once its back-off is over. A key that is running now runs again after. */
  wake(key: string, after = 0): void {
    const entry = this.#entryOf(key);
    if (entry.running) entry.wokenMeanwhile = true;
    else this.#runAt(key, entry, this.options.clock.elapsed() + after);
  }

  /** Like `wake`, but ends any back-off. Use it when what failed is likely to work now, or there is new work. */
  wakeNow(key: string): void {
    Object.assign(this.#entryOf(key), { failures: 0, restsUntil: 0 });
    this.wake(key);
  }

  /** Resolves when the runs that are under way have ended. */
  async stop(): Promise<void> {
    this.#stopped = true;
    const entries = [...this.#entries.values()];
    for (const { timer } of entries) timer?.cancel();
    await Promise.all(entries.flatMap(({ running }) => running ?? []));
  }

  #entryOf(key: string): Entry {
    let entry = this.#entries.get(key);
    if (!entry) {
      entry = { running: null, wokenMeanwhile: false, timer: null, failures: 0, restsUntil: 0, retryNotBefore: 0 };
      this.#entries.set(key, entry);
    }
    return entry;
  }

  #runAt(key: string, entry: Entry, wanted: number): void {
    const { clock } = this.options;
    const at = Math.max(wanted, entry.restsUntil, entry.retryNotBefore);
    if (this.#stopped || at >= (entry.timer?.at ?? Infinity)) return;
    entry.timer?.cancel();
    const start = () => {
      entry.timer = null;
      entry.wokenMeanwhile = false;
      // The work may wake its own key, so it starts in a microtask, after `running` has been set.
      entry.running = Promise.resolve().then(() => this.#run(key, entry));
    };
    entry.timer = { at, cancel: clock.after(Math.max(0, at - clock.elapsed()), start) };
  }

  async #run(key: string, entry: Entry): Promise<void> {
    const { clock, chance, restFor = 0 } = this.options;
    let nextRunIn = 0;
    try {
      nextRunIn = await this.work(key);
      entry.failures = 0;
      entry.restsUntil = clock.elapsed() + restFor;
    } catch (error) {
      const backOff = Math.min(LONGEST_BACK_OFF, FIRST_BACK_OFF * 2 ** entry.failures++);
      entry.restsUntil = clock.elapsed() + backOff * (0.75 + chance.fraction() / 4);
      entry.retryNotBefore = clock.elapsed() + (this.options.retryAfterOf?.(error) ?? 0);
      this.options.onError(error, key);
    }
    entry.running = null;
    this.#runAt(key, entry, clock.elapsed() + (entry.wokenMeanwhile ? 0 : nextRunIn));
    // Forget an idle key. Some keys are the ids of jobs and operations, so the map would otherwise grow for ever.
    if (!entry.timer && restFor === 0) this.#entries.delete(key);
  }
}
