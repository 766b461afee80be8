import { LRUCache } from "lru-cache";
import pLimit, { type LimitFunction } from "p-limit";
import { Refusal } from "@/lib/common/refusal";

const MOST_FAILED_SIGN_INS = 10;
const WINDOW = 60_000;

/** The gate writes the client's address here, over anything that the client sent. */
export const CLIENT_HEADER = "x-warren-client";

/** Limits failed sign-ins for each client address. */
export class Attempts {
  readonly #clients = new LRUCache<string, { failures: number; oneAtATime: LimitFunction }>({
    max: 10_000,
    ttl: WINDOW,
  });

  /** `attempt` resolves to null when the credential is wrong. */
  limit<Result>(headers: Headers, attempt: () => Promise<Result | null>): Promise<Result | null> {
    const address = headers.get(CLIENT_HEADER) ?? "";
    const client = this.#clients.get(address) ?? { failures: 0, oneAtATime: pLimit(1) };
    // `set` restarts the entry's lifetime. It is not called after a failure, so that a lockout ends within WINDOW.
    if (client.failures === 0) this.#clients.set(address, client);
    // Attempts from one address run one at a time. Otherwise many wrong ones could all start before the first failure
    // is counted, and counting them in advance would lock out a burst of right ones.
    return client.oneAtATime(async () => {
      if (client.failures >= MOST_FAILED_SIGN_INS) {
        const message = `${MOST_FAILED_SIGN_INS} sign-ins have failed. Try again in a minute.`;
        throw new Refusal(429, "too-many-attempts", message);
      }
      const result = await attempt();
      if (result === null) client.failures++;
      return result;
    });
  }
}
