import { isNodeDown } from "@/lib/model/pods/pods";
import type { Rabbit } from "./rabbit";
import { missingDaemons } from "./software";

/** Since when each rabbit that Flux may use has lacked one of NNF's pods. A deleted pod leaves no time behind. */
export class SoftwareGaps {
  readonly #since = new Map<string, number>();

  /** A gap that is there at the start may be days old, so it gets none of the time that a pod has to restart. */
  startWith(rabbits: Rabbit[]): void {
    for (const rabbit of rabbits) if (this.since(rabbit.name, rabbit, 0) !== null) this.#since.set(rabbit.name, 0);
  }

  /** It must be asked after each change to the rabbit, as the feed does. */
  since(name: string, rabbit: Rabbit | null, now: number): number | null {
    const lacks = rabbit?.storage.status === "Ready" && !isNodeDown(rabbit) && missingDaemons(rabbit).length > 0;
    if (!lacks) this.#since.delete(name);
    else if (!this.#since.has(name)) this.#since.set(name, now);
    return this.#since.get(name) ?? null;
  }
}
