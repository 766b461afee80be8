import { LRUCache } from "lru-cache";
import { Refusal } from "@/lib/common/refusal";

export const MOST_FAILED_SIGN_INS = 10;
const WINDOW = 60_000;

/** The gate writes the client's address here, over anything that the client sent. */
export const CLIENT_HEADER = "x-warren-client";

/** Limits failed sign-ins for each client address. */
export class Attempts {
  readonly #failures = new LRUCache<string, { count: number }>({ max: 10_000, ttl: WINDOW });

  /** `attempt` resolves to null when the credential is wrong. */
  async limit<Result>(headers: Headers, attempt: () => Promise<Result | null>): Promise<Result | null> {
    const client = headers.get(CLIENT_HEADER) ?? "";
    const failures = this.#failures.get(client) ?? { count: 0 };
    if (failures.count === 0) this.#failures.set(client, failures);
    if (failures.count >= MOST_FAILED_SIGN_INS) {
      throw new Refusal(
        429,
        "too-many-attempts",
        `${MOST_FAILED_SIGN_INS} sign-ins have failed. Try again in a minute.`,
      );
    }
    // Counted before it is known to fail, so that a burst cannot slip under the limit.
    failures.count++;
    let wrong = false;
    try {
      const result = await attempt();
      wrong = result === null;
      return result;
    } finally {
      if (!wrong) failures.count--;
    }
  }
}
