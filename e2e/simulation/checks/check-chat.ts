// Judges what the chat is told of faults: nothing false, and all that is urgent.
import type { Problem } from "@/lib/model/problems/problem";
import type { Post } from "../world/chat";
import { isToldAs, TOLD_AS } from "./fault-words";
import type { History } from "../history";
import { REACTS_WITHIN } from "./holdups";
import type { Fault } from "../world/rabbit-faults";
import type { Site } from "../site";

/** What is over sooner than this may go untold. */
const NEWS_AFTER = 3000;

const isEnd = ({ text }: Post) => /: (Cleared|Closed by \S+): /.test(text);

export class ChatChecks {
  /** Since when each fault has been urgent with nobody having acknowledged it. */
  readonly #urgentSince = new Map<Fault, number>();
  readonly #owed = new Set<Fault>();

  constructor(
    private readonly history: History,
    private readonly site: Site,
  ) {}

  /** Returns when to look at it again. */
  sawFault(fault: Fault, isNews: boolean) {
    const { time, world } = this.history;
    const [times, owed] = [this.#urgentSince, this.#owed];
    const { changedAt, jobsChangedAt } = world.pastOf(fault.rabbit);
    if (!isNews || owed.has(fault)) return Infinity;
    if (!(times.get(fault) > Math.max(changedAt, jobsChangedAt))) times.set(fault, time.now);
    const left = times.get(fault) + NEWS_AFTER - time.now;
    if (left <= 0) owed.add(fault);
    return left > 0 ? left : Infinity;
  }

  /** Whoever acknowledges or closes a problem has it in hand, so the chat need not hear of it any more. */
  changed({ rabbit, code, ack, closed }: Problem) {
    if (!ack && !closed?.by) return;
    for (const faults of [this.#owed, this.#urgentSince])
      for (const fault of faults.keys()) if (fault.rabbit === rabbit && isToldAs(fault, code)) faults.delete(fault);
  }

  posted({ rabbits, text }: Post) {
    const { world, time, checks } = this.history;
    const { site } = this;
    const [, cleared] = /: Cleared: (.*)/.exec(text) ?? [];
    if (!cleared) return;
    for (const fault of rabbits.flatMap(world.faults.on)) {
      const { rabbit, kind, shownAt } = fault;
      if (kind === "floor" || shownAt === null || !TOLD_AS[kind].words.test(cleared)) continue;
      // It may be about an earlier fault of the kind, whose end the chat has yet to hear of.
      const toldUntil = site.chat.about(rabbit).findLast((post) => isEnd(post) && TOLD_AS[kind].words.test(post.text));
      const wasMended = world.faults.all.some(
        (other) =>
          other.rabbit === rabbit &&
          other.until !== null &&
          other.kind !== "floor" &&
          (other.kind === kind || /after its restore|is not running/.test(cleared)) &&
          (kind !== "drive" || other.until <= fault.from) &&
          (!toldUntil || other.until > toldUntil.at - 60_000 || site.chat.failedAt >= toldUntil.at || site.crashes > 0),
      );
      if (!wasMended && site.holdups.watchedFor(shownAt) > REACTS_WITHIN && time.now > shownAt)
        checks.fail(11, `The chat of ${site.name} reads "${text}", which is false of ${rabbit}.`);
    }
  }

  /** The chat has been well for a while. */
  atRest() {
    const { site } = this;
    for (const { rabbit, kind, from } of this.#owed) {
      const posts = site.chat.about(rabbit).filter(({ text }) => TOLD_AS[kind].words.test(text));
      // It may have come back before anyone saw that it had gone, so that the earlier post still stands.
      const stands = posts.length > 0 && !isEnd(posts.at(-1));
      const isCutShort = site.chat.posts.some(({ text, at }) => at >= from && /^And \d+ more/.test(text));
      if (!stands && !isCutShort && !posts.some(({ at }) => at >= from))
        this.history.checks.fail(13, `The urgent fault "${kind}" of ${rabbit} was never posted by ${site.name}.`);
    }
  }
}
