import type { Clock } from "./clock";

/** Lets any number of callers wait for the next `notify()`, each with its own timeout. */
export class Signal {
  readonly #waiters = new Set<() => void>();

  constructor(private readonly clock: Clock) {}

  notify(): void {
    for (const wake of this.#waiters) wake();
  }

  /** Resolves to false if the time runs out first. */
  wait(milliseconds: number): Promise<boolean> {
    return new Promise((resolve) => {
      const end = (hasNews: boolean) => {
        this.#waiters.delete(wake);
        cancel();
        resolve(hasNews);
      };
      const wake = () => end(true);
      const cancel = this.clock.after(milliseconds, () => end(false));
      this.#waiters.add(wake);
    });
  }
}
