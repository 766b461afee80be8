// The recovery check of one rabbit after a roll's work. The rabbit must come up in time, with its drives, links and
// expected firmware, and then stay well for the request's `healthyFor`. The check is kept only in memory. After a
// restart it begins again, which can delay the rabbit's return but never hasten it.
import type { Request } from "@/lib/maintenance/actions/situation";
import { parseDuration } from "@/lib/common/duration";
import { duration, listed } from "@/lib/common/words";
import { waitFor } from "@/lib/maintenance/engine/decision";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import { missingAfterWork, uptimeMarkOf, wrongFirmware } from "./health";
import type { Worked } from "./transitions";

/** NNF's controller gets this long to carry the drives over from the NnfNode to the Storage. */
const FIRMWARE_SHOWS_WITHIN = 20_000;
/**
 * Each time the rabbit goes down again, its time to come up starts anew. Without this cap, one that keeps crashing
 * would be checked for ever.
 */
const MOST_RELAPSES = 5;

type Verdict = ReturnType<typeof waitFor> | { next: "fail"; failure: string } | { next: "pass" };

/** Times are in milliseconds on the monotonic clock. `since` is when the wait for the rabbit to come up began. */
export class RecoveryCheck {
  /** Since when the rabbit has been well without a break, and its `uptimeMarkOf` at that time. */
  #well: { since: number; mark: string } | null = null;
  /** Since when the rabbit has been up with the wrong firmware. */
  #wrongSince: number | null = null;
  #relapses = 0;

  constructor(
    private readonly request: Request,
    private readonly comeUpWithin: number,
    private since: number,
  ) {}

  /** The rabbit is up with the wrong firmware, and fails unless NNF soon reports otherwise. */
  get isAboutToFail(): boolean {
    return this.#wrongSince !== null;
  }

  /** Whether the rabbit is well, and has been up without a break since it was first found so. */
  isStillWell(rabbit: Rabbit, roll: Worked): boolean {
    return this.#well?.mark === uptimeMarkOf(rabbit) && missingAfterWork(rabbit, roll, this.request).length === 0;
  }

  /** Forgets the progress so far: after a relapse, or a time in which Warren could not watch the rabbit. */
  startAgain(now: number): void {
    this.#well = null;
    this.#wrongSince = null;
    this.since = now;
  }

  /** Waits for `missing`, or fails if the time to come up is over. `soonest` caps the delay until the next call. */
  waitFor(missing: string, now: number, soonest = Infinity): Verdict {
    const left = this.since + this.comeUpWithin - now;
    if (left > 0) return waitFor("check", missing, Math.min(left, soonest));
    return {
      next: "fail",
      failure: `After the work, Warren waited ${duration(this.comeUpWithin)} in vain for ${missing}.`,
    };
  }

  /** Moves the check on with the rabbit as it is now. */
  look(rabbit: Rabbit, roll: Worked, now: number): Verdict {
    if (this.#well && !this.isStillWell(rabbit, roll)) {
      this.startAgain(now);
      if (++this.#relapses >= MOST_RELAPSES)
        return { next: "fail", failure: `After the work it came up and went down again ${MOST_RELAPSES} times.` };
    }
    const wrong = wrongFirmware(rabbit, roll, this.request);
    this.#wrongSince = wrong ? (this.#wrongSince ?? now) : null;
    const graceLeft = (this.#wrongSince ?? Infinity) + FIRMWARE_SHOWS_WITHIN - now;
    if (wrong && graceLeft <= 0) return { next: "fail", failure: wrong };
    const missing = missingAfterWork(rabbit, roll, this.request);
    if (missing.length > 0) return this.waitFor(listed(missing), now, graceLeft);

    this.#well ??= { since: now, mark: uptimeMarkOf(rabbit) };
    const healthyFor = parseDuration(this.request.healthyFor ?? "0");
    const left = this.#well.since + healthyFor - now;
    return left > 0 ? waitFor("healthy", `it to stay well for ${duration(healthyFor)}`, left) : { next: "pass" };
  }
}
