// A lock across Warren processes, held from counting who is out until the admitted writes are in.
import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { type Api, failedWith, WRITE_DEADLINE } from "./api";

type LeaseObject = {
  metadata: { name: string; resourceVersion?: string };
  spec?: { holderIdentity?: string | null; leaseDurationSeconds?: number; renewTime?: string };
};

export type HeldLease = {
  /** Whether a write that starts now is sure to be over before anyone else can take the Lease. */
  coversWrite(): boolean;
  release(): Promise<void>;
  /** Lets it run out instead, for when a write may still be on its way. */
  abandon(): void;
};

export const LEASE_NAME = "warren-admission";
const DURATION = 15_000;
const RENEW_EVERY = 2000;

const microTime = () => new Date().toISOString().replace("Z", "000Z");

export class Lease {
  readonly #path: string;
  /** Expiry is timed on our own clock from when we first saw a version, so clocks need not agree. */
  #seen = { version: "", at: 0 };

  constructor(
    private readonly api: Api,
    namespace: string,
  ) {
    this.#path = `/apis/coordination.k8s.io/v1/namespaces/${namespace}/leases`;
  }

  /** Null while someone else holds it. */
  async tryAcquire(): Promise<HeldLease | null> {
    const current = await this.api.read<LeaseObject>(`${this.#path}/${LEASE_NAME}`).catch((error: unknown) => {
      if (failedWith(error, 404)) return null;
      throw error;
    });
    const version = current?.metadata.resourceVersion ?? "";
    if (version !== this.#seen.version) this.#seen = { version, at: performance.now() };
    const lasts = (current?.spec?.leaseDurationSeconds ?? 0) * 1000;
    if (current?.spec?.holderIdentity && performance.now() - this.#seen.at < lasts) return null;

    try {
      return await this.#hold(version, `${hostname()}_${randomUUID()}`);
    } catch (error) {
      if (failedWith(error, 409)) return null;
      throw error;
    }
  }

  async #hold(firstVersion: string, holder: string): Promise<HeldLease> {
    let version = firstVersion;
    let renewedAt = 0;
    const save = async (holderIdentity: string | null) => {
      const started = performance.now();
      const lease = {
        apiVersion: "coordination.k8s.io/v1",
        kind: "Lease",
        metadata: { name: LEASE_NAME, resourceVersion: version || undefined },
        spec: { holderIdentity, leaseDurationSeconds: DURATION / 1000, renewTime: microTime() },
      };
      const [method, path] = version ? ["PUT", `${this.#path}/${LEASE_NAME}`] : ["POST", this.#path];
      version = (await this.api.write<LeaseObject>(method, path, lease)).metadata.resourceVersion ?? "";
      renewedAt = started;
    };

    await save(holder);
    let saving = Promise.resolve();
    // A failed renewal or release needs no handling: `coversWrite` turns false, and the Lease runs out.
    const saveInTurn = (identity: string | null) => (saving = saving.then(() => save(identity)).catch(() => undefined));
    const timer = setInterval(() => void saveInTurn(holder), RENEW_EVERY).unref();
    return {
      coversWrite: () => performance.now() + WRITE_DEADLINE < renewedAt + DURATION,
      abandon: () => clearInterval(timer),
      release() {
        clearInterval(timer);
        return saveInTurn(null);
      },
    };
  }
}
