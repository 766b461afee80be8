// How a request to the API server fails, and what to make of that.
import { type Clock, sleep } from "@/lib/common/clock";
import { isRefusal, Refusal } from "@/lib/common/refusal";

export type Status = {
  code?: number;
  message?: string;
  details?: { name?: string; retryAfterSeconds?: number; causes?: { reason?: string; message?: string }[] };
};

export class ApiError extends Error {
  constructor(
    readonly code: number,
    readonly status: Status,
    /** Milliseconds. */
    readonly retryAfter = (status.details?.retryAfterSeconds ?? 0) * 1000,
  ) {
    super(status.message ?? `the API server answered ${code}`);
  }
}

export class NotInstalled extends Error {}

export const failedWith = (error: unknown, ...codes: number[]): error is ApiError =>
  error instanceof ApiError && codes.includes(error.code);

/** The API server turned the request down, so a write was surely not applied. */
export const wasTurnedDown = (error: unknown) => error instanceof ApiError && error.code < 500 && error.code !== 408;

/** Whether the error may be a passing one, so that the same request could work later. */
export const mayPass = (error: unknown) =>
  !(error instanceof NotInstalled) && (!wasTurnedDown(error) || failedWith(error, 401, 429));

/**
 * What to throw when a request that a person waits for has failed: a 503 with this message. A refusal, or an error that
 * shows a bug in Warren, is passed on as it is, so that the cluster does not get the blame.
 */
export function asUnreachable(cause: unknown, message: string): unknown {
  if (isRefusal(cause) || [TypeError, RangeError, ReferenceError].some((kind) => cause instanceof kind)) return cause;
  return Object.assign(new Refusal(503, "cluster-unreachable", message), { cause });
}

const LONGEST_RETRY_AFTER = 60_000;

export function retryAfterOf(error: unknown): number {
  if (error instanceof ApiError) return Math.min(error.retryAfter, LONGEST_RETRY_AFTER);
  return error instanceof Error && error.cause ? retryAfterOf(error.cause) : 0;
}

const MOST_TRIES = 6;

/**
 * Retries a request that is safe to repeat. It gives up on an error that will not pass, after six tries, or if the next
 * pause would end more than `patience` milliseconds after the start.
 */
export async function withRetries<Reply>(clock: Clock, request: () => Promise<Reply>, patience = 6000): Promise<Reply> {
  const until = clock.elapsed() + patience;
  for (let tries = 1; ; tries++) {
    try {
      return await request();
    } catch (error) {
      const pause = retryAfterOf(error) || 20 * 2 ** tries;
      // A 401 is not retried here: the connection has already loaded the credentials again and retried with those.
      if (!mayPass(error) || failedWith(error, 401) || tries === MOST_TRIES) throw error;
      if (clock.elapsed() + pause > until) throw error;
      await sleep(clock, pause);
    }
  }
}
