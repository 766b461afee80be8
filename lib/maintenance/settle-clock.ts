import type { Rabbit } from "@/lib/rabbits/rabbit";

/** Since when a rabbit has been out of service with no job, by every look at it. */
export class SettleClock {
  #quietSince: number | null = null;
  #wasReady = false;

  look({ disabled, drained, jobs, storage }: Rabbit, now: number): number | null {
    const ready = storage.status === "Ready";
    // Flux goes by the status, which NNF changes some time after our write. A status that never does holds nothing up.
    if (this.#wasReady && !ready) this.reset();
    this.#wasReady = ready;
    const quiet = (disabled || drained) && jobs?.length === 0;
    this.#quietSince = quiet ? (this.#quietSince ?? now) : null;
    return this.#quietSince;
  }

  reset(): void {
    this.#quietSince = null;
  }
}
