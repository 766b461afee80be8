import type { RabbitWith } from "@/lib/model/rabbits/rabbit";

const isQuiet = ({ disabled, drained, jobs }: RabbitWith<"jobs">) => (disabled || drained) && jobs?.length === 0;

/**
 * Tracks since when a rabbit has been out of service with no job, which is what the settle time counts from. Flux
 * places jobs by the Storage's status. So this must see every version of the Storage, and starts again whenever the
 * status leaves or returns to Ready.
 */
export class SettleClock {
  #since: number | null = null;
  #version = "";
  #wasReady = false;

  get since(): number | null {
    return this.#since;
  }

  see(cached: RabbitWith<"jobs">, elapsed: number): void {
    const ready = cached.storage.status === "Ready";
    if (ready !== this.#wasReady) this.reset();
    this.#wasReady = ready;
    this.#version = cached.storage.resourceVersion;
    this.#since = isQuiet(cached) ? (this.#since ?? elapsed) : null;
  }

  /** Call this when versions of the Storage may have been missed. */
  reset(): void {
    this.#since = null;
  }

  /**
   * `since`, for a rabbit from a fresh read. Null unless the watch is at the very version that was read, as the status
   * may have been Ready in a version between the two.
   */
  sinceFor(read: RabbitWith<"jobs">): number | null {
    return read.storage.resourceVersion === this.#version && isQuiet(read) ? this.#since : null;
  }
}
