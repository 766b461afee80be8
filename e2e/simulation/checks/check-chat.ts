// Checks 11 and 13, on what the webhook posts to the chat: no false "Cleared", and a post for every urgent fault.
import type { Problem } from "@/lib/model/problems/problem";
import type { Post } from "../world/chat";
import { isListedAs, LISTED_AS } from "./fault-words";
import type { History } from "../history";
import { REACTS_WITHIN } from "./holdups";
import type { Fault } from "../world/rabbit-faults";
import type { Site } from "../site";

/** A fault that is urgent for less time than this need not be posted. */
const NEWS_AFTER = 3000;

/** Whether the post announces the end of a problem. */
const isEnd = ({ text }: Post) => /: (Cleared|Closed by \S+): /.test(text);

export class ChatChecks {
  /** Since when each fault has been urgent with nobody having acknowledged it. */
  readonly #urgentSince = new Map<Fault, number>();
  /** The faults that have been urgent for long enough that the chat must get a post about them. */
  readonly #mustBePosted = new Set<Fault>();

  constructor(
    private readonly history: History,
    private readonly site: Site,
  ) {}

  /**
   * Called for each fault that Warren must know of. `isNews` means urgent and not acknowledged. Returns the
   * milliseconds after which to call again.
   */
  sawFault(fault: Fault, isNews: boolean) {
    const { time, world } = this.history;
    const { changedAt, jobsChangedAt } = world.pastOf(fault.rabbit);
    if (!isNews || this.#mustBePosted.has(fault)) return Infinity;
    // Any change to the rabbit or its jobs may have interrupted the urgency, so the count starts again.
    const isUninterrupted = this.#urgentSince.get(fault) > Math.max(changedAt, jobsChangedAt);
    if (!isUninterrupted) this.#urgentSince.set(fault, time.now);
    const left = this.#urgentSince.get(fault) + NEWS_AFTER - time.now;
    if (left <= 0) this.#mustBePosted.add(fault);
    return left > 0 ? left : Infinity;
  }

  /** A person who acknowledges or closes a problem knows of it, so it no longer has to be posted. */
  changed({ rabbit, code, ack, closed }: Problem) {
    if (!ack && !closed?.by) return;
    for (const faults of [this.#mustBePosted, this.#urgentSince])
      for (const fault of faults.keys()) if (fault.rabbit === rabbit && isListedAs(fault, code)) faults.delete(fault);
  }

  /** Fails if a post says "Cleared" of a fault that is still there. */
  posted({ rabbits, text }: Post) {
    const { world, time, checks } = this.history;
    const { site } = this;
    const [, cleared] = /: Cleared: (.*)/.exec(text) ?? [];
    if (!cleared) return;
    for (const fault of rabbits.flatMap(world.faults.on)) {
      const { rabbit, kind, shownAt } = fault;
      if (kind === "floor" || shownAt === null || !LISTED_AS[kind].words.test(cleared)) continue;
      const lastEnd = site.chat.about(rabbit).findLast((post) => isEnd(post) && LISTED_AS[kind].words.test(post.text));
      const fitsThePost = (other: Fault) =>
        other.kind !== "floor" &&
        (other.kind === kind || /after its restore|is not running/.test(cleared)) &&
        (kind !== "drive" || other.until <= fault.from);
      // A failed post or a crash of Warren excuses announcing the same end twice.
      const mayBeUnannounced = (other: Fault) =>
        !lastEnd || other.until > lastEnd.at - 60_000 || site.chat.failedAt >= lastEnd.at || site.crashes > 0;
      // The post may be a late but true one about an earlier fault, which really was mended.
      const isOfEarlierFault = world.faults.all.some(
        (other) => other.rabbit === rabbit && other.until !== null && fitsThePost(other) && mayBeUnannounced(other),
      );
      // A delayed watch excuses not yet knowing of the present fault.
      if (!isOfEarlierFault && site.holdups.watchedFor(shownAt) > REACTS_WITHIN && time.now > shownAt)
        checks.fail(11, `The chat of ${site.name} reads "${text}", which is false of ${rabbit}.`);
    }
  }

  /** Called when the chat has worked for long enough that every retry has arrived. */
  atRest() {
    const { site } = this;
    for (const { rabbit, kind, from } of this.#mustBePosted) {
      const posts = site.chat.about(rabbit).filter(({ text }) => LISTED_AS[kind].words.test(text));
      // A fault can go and come back before Warren sees it gone. The earlier post, never cleared, then covers it.
      const hasOpenPost = posts.length > 0 && !isEnd(posts.at(-1));
      // A message that is too long ends with "And N more", which may include this fault.
      const isCutShort = site.chat.posts.some(({ text, at }) => at >= from && /^And \d+ more/.test(text));
      if (!hasOpenPost && !isCutShort && !posts.some(({ at }) => at >= from))
        this.history.checks.fail(13, `The urgent fault "${kind}" of ${rabbit} was never posted by ${site.name}.`);
    }
  }
}
