// Immediate retries, on a budget. A fresh read takes about ten requests, and one stray error should not make all of it
// back off. But while the API server fails every request, retries only add to its load. So each retry spends a token,
// and only requests that succeed earn tokens.
import { failedWith, mayPass, retryAfterOf } from "./errors";

const MOST_SAVED = 10;
const EARNED_BY_SUCCESS = 0.5;
const MOST_TRIES = 3;

export class RetryBudget {
  #saved = MOST_SAVED;

  /** For a request that is safe to repeat. It never pauses between tries: backing off is left to the caller. */
  async run<Reply>(request: () => Promise<Reply>): Promise<Reply> {
    for (let tries = 1; ; tries++) {
      try {
        const reply = await request();
        this.#saved = Math.min(MOST_SAVED, this.#saved + EARNED_BY_SUCCESS);
        return reply;
      } catch (error) {
        const isStray = mayPass(error) && !failedWith(error, 401, 429) && retryAfterOf(error) === 0;
        if (!isStray || tries === MOST_TRIES || this.#saved < 1) throw error;
        this.#saved--;
      }
    }
  }
}
