// A stand-in for how Flux keeps drains. A drained node shows only the first reason that it was given, unless a command
// overwrites that. The later ones are only in Flux's eventlog, which `reasons` stands for.
import type { Drains, Undrain } from "@/lib/client/reporter/compute-manager";
import { unique } from "@/lib/common/collections";
import type { FluxCommand } from "@/lib/model/flux/orders";

export class FluxDrains {
  readonly #drained = new Map<string, { reason: string | null; reasons: string[] }>();
  readonly #lastUndrains = new Map<string, Undrain>();
  #undrains = 0;

  read(): Drains {
    const drained = [...this.#drained].map(
      ([name, node]) => [name, { scheduler: "drained", draining: false, ...node }] as const,
    );
    return { drained: new Map(drained), lastUndrains: new Map(this.#lastUndrains) };
  }

  run({ does, computes, reason: given }: FluxCommand): void {
    if (does === "undrain" && !computes.every((name) => this.#drained.has(name)))
      throw new Error("flux resource undrain failed: ranks not drained");
    for (const name of computes) {
      const { reason = null, reasons = [] } = this.#drained.get(name) ?? {};
      if (does === "undrain") {
        this.#lastUndrains.set(name, { at: ++this.#undrains, reasons });
        this.#drained.delete(name);
      } else {
        const keptReason = does === "drain" ? reason : null;
        this.#drained.set(name, { reason: keptReason || given || null, reasons: unique([...reasons, given]) });
      }
    }
  }
}
