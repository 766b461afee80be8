// Time and chance are passed in, so that the simulation can run the real code on its own.

export type Clock = {
  /** The time of day, for the record and the screen. It can step either way, so no wait is measured by it. */
  now(): number;
  /** Milliseconds that only ever go forward. */
  elapsed(): number;
  /** Returns a function that calls it off. */
  after(milliseconds: number, run: () => void): () => void;
};

export type Chance = { fraction(): number; id(): string };

/** A longer timer would fire at once. Whoever is woken early finds that it is not time yet. */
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

/** Options that make an LRUCache expire its entries by this clock. It takes a start at 0 for no expiry at all. */
export const expiringAfter = (ttl: number, clock: Clock) => ({
  ttl,
  ttlResolution: 0,
  perf: { now: () => clock.elapsed() + 1 },
});
