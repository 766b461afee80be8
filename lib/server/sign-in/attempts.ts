import { LRUCache } from "lru-cache";
import pLimit, { type LimitFunction } from "p-limit";
import { Refusal } from "@/lib/common/refusal";

const MOST_FAILED_SIGN_INS = 10;
const WINDOW = 60_000;

/** The gate writes the client's address here, over anything that the client sent. */
export const CLIENT_HEADER = "x-warren-client";

/** Limits failed sign-ins for each client address. */
export class Attempts {
  readonly #clients = new LRUCache<string, { failures: number; inTurn: LimitFunction }>({ max: 10_000, ttl: WINDOW });

  /** `attempt` resolves to null when the credential is wrong. */
  limit<Result>(headers: Headers, attempt: () => Promise<Result | null>): Promise<Result | null> {
    const address = headers.get(CLIENT_HEADER) ?? "";
    const client = this.#clients.get(address) ?? { failures: 0, inTurn: pLimit(1) };
    if (client.failures === 0) this.#clients.set(address, client);
    // One at a time, so that a burst of wrong ones cannot slip under the limit, and one of right ones does not hit it.
    return client.inTurn(async () => {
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
