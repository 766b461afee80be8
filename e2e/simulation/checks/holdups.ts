// When an injected fault really held one Warren up, and in what. This is the only source of extra time in the checks:
// their stopwatch stands still during a holdup that bears on the matter, and runs at all other times.
import type { Time } from "../world/time";

/** How long Warren may take to act on news when nothing holds it up. */
export const REACTS_WITHIN = 700;
/** How long Warren may act on a read. */
export const READ_LASTS = 5000;

type Held = "read" | "watch" | "other";

export class Holdups {
  readonly #spans: { what: Held; from: number; until: number; newsFrom: number }[] = [];

  constructor(private readonly time: Time) {}

  /** A watch that holds back the news from `newsFrom` on is no excuse for missing what happened before. */
  add(what: Held, lasts: number, newsFrom?: number) {
    const { now } = this.time;
    this.#spans.push({ what, from: newsFrom ?? now, until: now + lasts, newsFrom: newsFrom ?? -Infinity });
  }

  /** The time since something happened in which the watches were free to show it. */
  watchedFor(since: number) {
    return this.#freeTime("watch", since, this.time.now);
  }

  /** The time since something happened in which reads were free to show it. */
  readableFor(since: number, until = this.time.now) {
    return this.#freeTime("read", since, until);
  }

  /** Whether a write that was sent at `sentAt` could rest on a read from before something happened. */
  tooLateToKnow(happenedAt: number, sentAt: number) {
    return this.readableFor(happenedAt, sentAt) <= READ_LASTS + REACTS_WITHIN;
  }

  watchesHeldUntil() {
    return this.#spans.reduce((last, { what, until }) => (what === "watch" ? Math.max(last, until) : last), -Infinity);
  }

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
