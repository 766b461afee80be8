import type { RabbitWith } from "@/lib/model/rabbits/rabbit";

const isQuiet = ({ disabled, drained, jobs }: RabbitWith<"jobs">) => (disabled || drained) && jobs?.length === 0;

/**
 * Since when a rabbit has been out of service with no job. Flux goes by the Storage's status, so the clock follows the
 * watch through every version of the Storage, and starts again whenever that status leaves or returns to Ready.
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

  /** For when versions may have gone by unseen. */
  reset(): void {
    this.#since = null;
  }

  /** Null unless the watch has seen the very version that was read: the status may have been Ready in between. */
  sinceFor(read: RabbitWith<"jobs">): number | null {
    return read.storage.resourceVersion === this.#version && isQuiet(read) ? this.#since : null;
  }
}
