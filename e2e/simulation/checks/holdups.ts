// A holdup is a stretch of time in which an injected fault really delayed one Warren: a slow or failed request, a
// lagging or silent watch, a slow disk, a crash. The checks give Warren a fixed time to react. That time stops running
// during a holdup of the kind that matters, and runs otherwise, so an excuse lasts only as long as the fault that earns
// it.
import type { Time } from "../world/time";

/** How long Warren may take to act on news when nothing holds it up. */
export const REACTS_WITHIN = 700;
/** For how long Warren may still base a write on a fresh read. */
export const READ_LASTS = 5000;

/** What was delayed. "other" is anything else: a write, the disk, NNF's status, or the whole process. */
type Held = "read" | "watch" | "other";

export class Holdups {
  readonly #spans: { what: Held; from: number; until: number; newsFrom: number }[] = [];

  constructor(private readonly time: Time) {}

  /**
   * `newsFrom` is for a lagging or silent watch: the time of the first event that it has not delivered. Such a holdup
   * does not excuse missing an earlier event.
   */
  add(what: Held, lasts: number, newsFrom?: number) {
    const { now } = this.time;
    this.#spans.push({ what, from: newsFrom ?? now, until: now + lasts, newsFrom: newsFrom ?? -Infinity });
  }

  /**
   * For how long the watches have been able to show an event that happened at `since`: the time passed, less holdups.
   */
  watchedFor(since: number) {
    return this.#freeTime("watch", since, this.time.now);
  }

  /** For how long reads have been able to show an event that happened at `since`: the time passed, less holdups. */
  readableFor(since: number, until = this.time.now) {
    return this.#freeTime("read", since, until);
  }

  /**
   * Whether an event came so shortly before a write was sent that the write may rightly rest on a read from before the
   * event. No client of Kubernetes can close that window. Slow or failed reads widen it.
   */
  tooLateToKnow(happenedAt: number, sentAt: number) {
    return this.readableFor(happenedAt, sentAt) <= READ_LASTS + REACTS_WITHIN;
  }

  watchesHeldUntil() {
    return this.#spans.reduce((last, { what, until }) => (what === "watch" ? Math.max(last, until) : last), -Infinity);
  }

  /** Whether a holdup of any kind has been in force since then. */
  anySince(since: number) {
    return this.#spans.some(({ until }) => until >= since);
  }

  #freeTime(what: Held, since: number, end: number) {
    if (since === -Infinity) return Infinity;
    const spans = this.#spans.filter((span) => span.what === what && span.until > since && span.newsFrom <= since);
    let [free, reached] = [0, since];
    for (const { from, until } of spans.sort((a, b) => a.from - b.from)) {
      free += Math.max(0, Math.min(from, end) - reached);
      reached = Math.max(reached, until);
    }
    return free + Math.max(0, end - reached);
  }
}
