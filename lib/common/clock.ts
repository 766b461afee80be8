// The clock and the source of randomness. Modules are given these and do not call Date, setTimeout or Math.random, so
// that the simulation can run the real code on a virtual clock with a fixed seed.

export type Clock = {
  /** Wall-clock time, to store and to show. It can jump either way, so never measure a wait with it. */
  now(): number;
  /** Monotonic milliseconds from an arbitrary start, for measuring waits. */
  elapsed(): number;
  /** Like setTimeout. Returns a function that cancels the timer. */
  after(milliseconds: number, run: () => void): () => void;
};

/** `fraction` gives a random number from 0 up to 1, and `id` a new unique id. */
export type Chance = { fraction(): number; id(): string };

/**
 * Node fires a timer that is longer than this (about 25 days) at once. Longer waits are cut to this length, so a caller
 * that waits that long must check the time when it is woken.
 */
const LONGEST_TIMER = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: () => Date.now(),
  elapsed: () => performance.now(),
  after(milliseconds, run) {
    const timer = setTimeout(run, Math.min(Math.ceil(milliseconds), LONGEST_TIMER));
    return () => clearTimeout(timer);
  },
};

export const systemChance: Chance = { fraction: () => Math.random(), id: () => crypto.randomUUID() };

export const sleep = (clock: Clock, milliseconds: number) =>
  new Promise<void>((resolve) => clock.after(milliseconds, resolve));

export const isoTime = (time: number) => new Date(time).toISOString();

/**
 * Options that make an LRUCache expire its entries by this clock. LRUCache never expires an entry that was added at
 * time 0, where a virtual clock can start, hence the `+ 1`.
 */
export const expiringAfter = (ttl: number, clock: Clock) => ({
  ttl,
  ttlResolution: 0,
  perf: { now: () => clock.elapsed() + 1 },
});
