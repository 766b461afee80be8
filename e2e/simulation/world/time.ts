// A virtual clock and a seeded random generator, so that one seed always gives the same history.
import { setImmediate as letPromisesRun } from "node:timers/promises";

export const EPOCH = Date.parse("2026-03-02T12:00:00Z");
export const HOUR = 3_600_000;
const EARLY_READINGS_BELOW = 13;
/** About a microsecond. A power of two, so that sums of it are exact. */
const READING_TAKES = 1 / 1024;

interface Timer {
  at: number;
  run: (() => void) | null;
}

export class Time {
  now = 0;
  /** Latest first. A history has few timers at once, so a sorted list beats a heap. */
  #timers: Timer[] = [];

  after(milliseconds: number, run: () => void) {
    const timer: Timer = { at: this.now + Math.max(0, Math.ceil(milliseconds)), run };
    const timers = this.#timers;
    let place = timers.length;
    while (place > 0 && (timers[place - 1] as Timer).at <= timer.at) place--;
    timers.splice(place, 0, timer);
    return () => void (timer.run = null);
  }

  /**
   * Advances the clock, running each timer that falls due and the promises that it resolves. Throws if there are far
   * more timers than any history needs, which means that something is in a loop.
   */
  async pass(milliseconds: number) {
    const until = this.now + milliseconds;
    for (let count = 0; (this.#timers.at(-1)?.at ?? Infinity) <= until;) {
      const { at, run } = this.#timers.pop() as Timer;
      if (!run) continue;
      if (++count > 200_000) throw new Error("Warren spins");
      this.now = at;
      run();
      await letPromisesRun();
    }
    this.now = until;
  }

  /**
   * Returns a clock reader that behaves as in a real process, where a timer can fire a moment early and time passes
   * between two readings. At each new moment the first few readings are microseconds early, and then they catch up. So
   * a deadline can pass between two readings in one function.
   */
  runningReader() {
    let [moment, readingsEarly] = [this.now, 0];
    return () => {
      if (moment !== this.now) [moment, readingsEarly] = [this.now, this.now % EARLY_READINGS_BELOW];
      return this.now - (readingsEarly > 0 ? readingsEarly-- : 0) * READING_TAKES;
    };
  }

  iso(ahead = 0) {
    return `${new Date(EPOCH + this.now + ahead).toISOString().slice(0, 19)}Z`;
  }
}

/**
 * Every draw shifts all later ones. Adding, removing or reordering a draw therefore changes the history of each seed.
 */
export class Dice {
  #ids = 0;

  constructor(private state: number) {}

  /** Mulberry32. */
  fraction = () => {
    this.state = (this.state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(this.state ^ (this.state >>> 15), this.state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };

  id = () => `id${++this.#ids}`;
  chance = (share: number) => this.fraction() < share;
  between = (least: number, most: number) => least + Math.floor(this.fraction() * (most - least + 1));
  pick = <Item>(items: readonly Item[]) => items[this.between(0, items.length - 1)] as Item;

  weighted<Item>(choices: readonly (readonly [weight: number, item: Item])[]) {
    let left = this.fraction() * choices.reduce((sum, [weight]) => sum + weight, 0);
    return (choices.find(([weight]) => (left -= weight) < 0) ?? this.pick(choices))[1];
  }
}
