// Runs work by key: one run at a time for each, when it is woken or at the time that it asked for.
import type { Chance, Clock } from "./clock";

/** Resolves to the milliseconds after which to look again. Infinity waits to be woken. */
export type Work = (key: string) => Promise<number> | number;

type Options = {
  clock: Clock;
  chance: Chance;
  /** The least time from the end of one run to a start that `wake` asks for, so that a burst makes one run. Its keys must be few. */
  restFor?: number;
  onError(error: unknown, key: string): void;
  /** The least pause that an error itself asks for. */
  retryAfterOf?(error: unknown): number;
};

type Entry = {
  running: Promise<void> | null;
  wokenMeanwhile: boolean;
  timer: { at: number; cancel(): void } | null;
  failures: number;
  restsUntil: number;
  /** The other side asked for this pause, so nothing cuts it short. */
  toldToWaitUntil: number;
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

  /** Something has changed. A key that is backing off runs when that is over. */
  wake(key: string, after = 0): void {
    const entry = this.#entryOf(key);
    if (entry.running) entry.wokenMeanwhile = true;
    else this.#runAt(key, entry, this.options.clock.elapsed() + after);
  }

  /** There is reason to think that what failed will work now, or there is something new to try. */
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
      entry = { running: null, wokenMeanwhile: false, timer: null, failures: 0, restsUntil: 0, toldToWaitUntil: 0 };
      this.#entries.set(key, entry);
    }
    return entry;
  }

  #runAt(key: string, entry: Entry, wanted: number): void {
    const { clock } = this.options;
    const at = Math.max(wanted, entry.restsUntil, entry.toldToWaitUntil);
    if (this.#stopped || at >= (entry.timer?.at ?? Infinity)) return;
    entry.timer?.cancel();
    const start = () => {
      entry.timer = null;
      entry.wokenMeanwhile = false;
      // Set before the work begins, as the work may wake its own key.
      entry.running = Promise.resolve().then(() => this.#run(key, entry));
    };
    entry.timer = { at, cancel: clock.after(Math.max(0, at - clock.elapsed()), start) };
  }

  async #run(key: string, entry: Entry): Promise<void> {
    const { clock, chance, restFor = 0 } = this.options;
    let again = 0;
    try {
      again = await this.work(key);
      entry.failures = 0;
      entry.restsUntil = clock.elapsed() + restFor;
    } catch (error) {
      const backOff = Math.min(LONGEST_BACK_OFF, FIRST_BACK_OFF * 2 ** entry.failures++);
      entry.restsUntil = clock.elapsed() + backOff * (0.75 + chance.fraction() / 4);
      entry.toldToWaitUntil = clock.elapsed() + (this.options.retryAfterOf?.(error) ?? 0);
      this.options.onError(error, key);
    }
    entry.running = null;
    this.#runAt(key, entry, clock.elapsed() + (entry.wokenMeanwhile ? 0 : again));
    // Jobs and operations are keys too, and never come back.
    if (!entry.timer && restFor === 0) this.#entries.delete(key);
  }
}
