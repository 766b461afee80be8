// Tracks whether the site has a reporter that drains and undrains computes in Flux (`warren watch-flux
// --manage-computes`), and whether that reporter works at the moment.
import { EventEmitter } from "node:events";
import { type Clock, isoTime } from "@/lib/common/clock";
import type { Management } from "@/lib/model/problems/facts";
import type { Database } from "@/lib/store/database";
import { StoredMap } from "@/lib/store/stored-map";

/** A reporter calls every ten seconds, and each of its commands can take twenty. */
const AWAY_AFTER = 60_000;
/** For this long after one reporter has worked, the failure of a second reporter is ignored. */
const WORKING_ONE_COUNTS_FOR = 15_000;

/** A sentence on why no compute can be drained or undrained at the moment, or null. */
export function troubleIn(management: Management): string | null {
  if (management.state === "failing") return management.cause;
  const isMissing = management.state === "away" || management.state === "off";
  return isMissing ? "Warren does not hear from warren watch-flux --manage-computes." : null;
}

export class ComputeManagement extends EventEmitter<{ changed: [] }> {
  now: Management = { state: "off" };
  readonly #stored: StoredMap<"computes">;
  #working: { reporter: string; at: number } | undefined;
  #cancelExpiry = () => {};

  constructor(
    database: Database,
    private readonly clock: Clock,
  ) {
    super();
    this.#stored = new StoredMap(database, "computes");
    if (this.#stored.get("managed")) this.#set({ state: "expected" });
  }

  /** A site has started such a reporter, and has not given it up. */
  get isOn(): boolean {
    return this.now.state !== "off";
  }

  /** Takes a call from a reporter. `failure` is why it cannot drain or undrain, or null if it can. */
  hear(reporter: string, failure: string | null): void {
    if (!this.isOn) this.#stored.set("managed", true);
    const at = this.clock.elapsed();
    const other = this.#working?.reporter === reporter ? undefined : this.#working;
    const isAnotherWorking = other !== undefined && at - other.at < WORKING_ONE_COUNTS_FOR;
    if (failure !== null && isAnotherWorking) return;
    if (failure === null) this.#working = { reporter, at };
    this.#set(failure === null ? { state: "working" } : { state: "failing", cause: failure });
  }

  /** Stops expecting a reporter. Management is on again as soon as one calls. */
  giveUp(): void {
    this.#stored.delete("managed");
    this.#set({ state: "off" });
  }

  #set(next: Management): void {
    const isNews = JSON.stringify(next) !== JSON.stringify(this.now);
    this.now = next;
    this.#cancelExpiry();
    if (next.state !== "off" && next.state !== "away") {
      const since = isoTime(this.clock.now());
      this.#cancelExpiry = this.clock.after(AWAY_AFTER, () => this.#set({ state: "away", since }));
    }
    if (isNews) this.emit("changed");
  }
}
