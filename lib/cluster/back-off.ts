// How long the watches wait before they try again. This is their only back-off, so that an API server in trouble gets
// few requests. The connection repeats a request by itself only once, after loading new credentials.
import { type Chance, type Clock, sleep } from "@/lib/common/clock";
import { Signal } from "@/lib/common/signal";
import { retryAfterOf } from "./errors";

/**
 * The first two retries come quickly and at fixed times, so that a stray error is over before the watch counts as
 * failing.
 */
const QUICK_PAUSES = [200, 400];
const SLOW_PAUSES = [2000, 4000];
export const LONGEST_PAUSE = 8000;

/** The watches of all kinds share one instance, so that the first to reach the server again can wake the others. */
export class BackOff {
  readonly #serverIsBack: Signal;

  constructor(
    private readonly clock: Clock,
    private readonly chance: Chance,
  ) {
    this.#serverIsBack = new Signal(clock);
  }

  /**
   * The milliseconds to wait after this error, when `earlierFailures` came directly before it. A slow pause is cut to
   * between a quarter and all of its length, by chance. That spreads the kinds' tries, so that while the server is
   * down, some kind is always about to find out whether it is back.
   */
  pauseAfter(error: unknown, earlierFailures: number): number {
    const slowPause = SLOW_PAUSES[earlierFailures - QUICK_PAUSES.length] ?? LONGEST_PAUSE;
    const pause = QUICK_PAUSES[earlierFailures] ?? slowPause * (0.25 + 0.75 * this.chance.fraction());
    return Math.max(pause, retryAfterOf(error));
  }

  /** Waits out a pause, or less if another kind finds the server back. A Retry-After is always waited out in full. */
  async waitForServer(error: unknown, pause: number): Promise<void> {
    const toldToWait = retryAfterOf(error);
    if (toldToWait > 0) await sleep(this.clock, toldToWait);
    if (pause > toldToWait) await this.#serverIsBack.wait(pause - toldToWait);
  }

  /** Called when a failing watch has been opened again. It ends the other kinds' pauses. */
  serverIsBack(): void {
    this.#serverIsBack.notify();
  }
}
