// A Kubernetes Lease as a lock between Warren processes. It is held from counting the rabbits that are out until the
// writes that this count allowed have ended, so that two Warrens cannot both take the last free slot.
import type { Clock } from "@/lib/common/clock";
import { type Cluster, WRITE_DEADLINE } from "./cluster";
import { failedWith, withRetries } from "./errors";
import { RetryBudget } from "./retry-budget";

export type HeldLease = {
  /** Whether a write that starts now is sure to be over before anyone else can take the Lease. */
  coversWrite(): boolean;
  release(): Promise<void>;
  /** Stops renewing the Lease without releasing it, so that other Warrens must wait for it to expire. */
  keep(): Promise<void>;
};

export const LEASE_NAME = "warren-admission";
const SECONDS = 15;
const RENEW_EVERY = 2000;

export class Lease {
  /** Expiry is timed on our own clock from when we first saw a version, so clocks need not agree. */
  #seen = { version: "", at: 0 };
  readonly #retries = new RetryBudget();

  /** `identity` must be unique to this process, which takes a Lease held under that identity without waiting. */
  constructor(
    private readonly cluster: Cluster,
    private readonly clock: Clock,
    private readonly namespace: string,
    private readonly identity: string,
  ) {}

  /** Null while someone else holds it. */
  tryAcquire(): Promise<HeldLease | null> {
    return this.#retries.run(() => this.#acquire());
  }

  async #acquire(): Promise<HeldLease | null> {
    const { cluster, clock } = this;
    const { version, holder, seconds } = await cluster.readLease(this.namespace, LEASE_NAME);
    if (version !== this.#seen.version) this.#seen = { version, at: clock.elapsed() };
    if (holder && holder !== this.identity && clock.elapsed() - this.#seen.at < seconds * 1000) return null;
    try {
      return await this.#hold(version);
    } catch (error) {
      if (failedWith(error, 409)) return null;
      throw error;
    }
  }

  async #hold(firstVersion: string): Promise<HeldLease> {
    const { cluster, clock, identity } = this;
    let version = firstVersion;
    let renewedAt = -Infinity;
    const save = async (holder: string | null) => {
      const started = clock.elapsed();
      version = await cluster.saveLease(this.namespace, LEASE_NAME, { version, holder, seconds: SECONDS });
      renewedAt = holder ? started : -Infinity;
    };

    await save(identity);
    let saving = Promise.resolve();
    // A renewal or release that keeps failing needs no handling: `coversWrite` turns false, and the Lease runs out.
    const saveInTurn = (holder: string | null) =>
      (saving = saving.then(() => withRetries(clock, () => save(holder), 1000)).catch(() => undefined));
    let stopRenewing = clock.after(RENEW_EVERY, function renew() {
      stopRenewing = clock.after(RENEW_EVERY, renew);
      void saveInTurn(identity);
    });
    return {
      coversWrite: () => clock.elapsed() + WRITE_DEADLINE < renewedAt + SECONDS * 1000,
      keep() {
        stopRenewing();
        return saving;
      },
      release() {
        stopRenewing();
        return saveInTurn(null);
      },
    };
  }
}
