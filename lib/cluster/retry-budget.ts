// A fresh read is some ten requests, so one stray error must not cost all of it a back-off. But while the API server
// fails throughout, a second try only adds to its load. So tries are paid for by requests that succeed.
import { failedWith, mayPass, retryAfterOf } from "./errors";

const MOST_SAVED = 10;
const EARNED_BY_SUCCESS = 0.5;
const MOST_TRIES = 3;

export class RetryBudget {
  #saved = MOST_SAVED;

  /** For a request that is safe to repeat. It never waits: whoever asked backs off. */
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
