// Decides what is posted to the chat's webhook, and when. Posting runs in the background, and a failed post is retried.
//
// A post holds three kinds of news. Events, such as a failed step, are queued in memory. Problems, and whether a rabbit
// is safe to power off, are states: each is compared with a stored copy of what was last posted, so that neither a
// restart nor a failed post loses a change.
import type { Chance } from "@/lib/common/clock";
import { messageOf } from "@/lib/common/words";
import { WorkQueue } from "@/lib/common/work-queue";
import type { Memories } from "@/lib/maintenance/engine/memory/memories";
import { hasCrashed } from "@/lib/model/outages/holds";
import { isNodeSilent } from "@/lib/model/pods/pods";
import { isPowerOff } from "@/lib/model/rabbits/condition";
import type { DrainPolicy } from "@/lib/model/rabbits/rabbit";
import { looksSafeToPowerOff, nextStep, powerOffVerdict } from "@/lib/model/rabbits/swap";
import { StoredMap } from "@/lib/store/stored-map";
import { GATHER_FOR, type Item, type NewsLine, type NewsSource, type NewsSourceNeeds, toLines } from "./news-item";
import { planNews } from "./plan-news";
import { ProblemNews, type ProblemNewsNeeds } from "./problem-news";
import { stepNews } from "./step-news";
import { PostFailure } from "./webhook";

type Needs = ProblemNewsNeeds & NewsSourceNeeds & { memories: Memories; chance: Chance; settings: DrainPolicy };

const SOURCES: NewsSource[] = [planNews, stepNews];

/** While problems keep changing, as when one fault spreads over the fleet, the post is delayed by at most this long. */
const GATHER_AT_MOST = 30_000;
/** An event that could not be posted for this long is dropped. News of problems and of power-offs never expires. */
const TRY_AGAIN_FOR = 3_600_000;
/** A post that got no answer may have arrived, so the same one is repeated only after a pause that doubles. */
const FIRST_PAUSE = 60_000;
const LONGEST_PAUSE = 3_600_000;
const MOST_LINES = 20;
const NOT_SAFE = "No longer safe to power off.";
/** Stored in place of the posted sentence while it is not known whether a post arrived. It equals no real sentence. */
const UNSURE = "may have been told";
/**
 * After a restart, no rabbit counts as safe to power off until that has been confirmed again. A rabbit that was posted
 * as safe gets the settle time plus this long for that, before "no longer safe" is posted.
 */
const FIND_SAFE_AGAIN_WITHIN = 10_000;

const failureIn = (error: unknown) => (error instanceof PostFailure ? error.how : {});

export function startNews(needs: Needs, post: (lines: NewsLine[]) => Promise<void>): void {
  const { cache, memories, operations, database, problemWatch, feed, settings, clock, chance, log } = needs;
  /**
   * By rabbit, the "safe to power off" sentence that was last posted. The key "" marks that the webhook has run before.
   */
  const toldSafe = new StoredMap(database, "told safe");
  const isFirstStart = toldSafe.get("") === undefined;
  /** The rabbits whose power-off verdict may differ from what was last posted. */
  const toCompare = new Set(toldSafe.entries().flatMap(([name]) => name || []));
  /** The rabbits that were safe before this start, and have until `confirmBy` to be confirmed safe again. */
  const unconfirmed = new Set(toCompare);
  const confirmBy = clock.elapsed() + settings.settle + FIND_SAFE_AGAIN_WITHIN;
  const problems = new ProblemNews(needs);
  let events: (Item & { at: number })[] = [];
  /** The times of the first and the last change to problems since a post was last put together. */
  let burst: { from: number; last: number } | null = null;
  /** The last post, if it got no answer, and the time until which it must not be repeated. */
  let unanswered: { text: string; pause: number; until: number } | null = null;
  problemWatch.seeWebhook("untried");

  function looksSafe(name: string) {
    const rabbit = cache.rabbit(name);
    return rabbit !== null && looksSafeToPowerOff(rabbit, settings);
  }

  /**
   * The text for a rabbit that was posted as safe to power off and no longer is. If it has simply gone off, that is
   * what "safe" was for, and the text must not alarm whoever has just cut the power.
   */
  function takeBackSafe(name: string): string {
    const rabbit = cache.rabbit(name);
    if (!cache.live) return `${NOT_SAFE} Warren has no live view of the cluster.`;
    if (!rabbit) return `${NOT_SAFE} Its Storage is gone.`;
    const context = memories.contextOf(name);
    const isOff = rabbit.node && isNodeSilent(rabbit);
    if (isOff && isPowerOff(rabbit) && !hasCrashed(rabbit, context))
      return "It is off or unreachable, as expected once it was safe to power off.";
    return `${NOT_SAFE} ${nextStep(rabbit, context)}`;
  }

  /**
   * A rabbit that is powered up while drained is safe again. The text then says so, lest someone cut the power again.
   */
  function safeItem({ rabbit, text }: { rabbit: string; text: string }): Item {
    const { rebooted } = memories.contextOf(rabbit).known;
    return {
      rabbit,
      text: rebooted ? `${text}. It is up again after a reboot, and still out of service.` : `${text}.`,
    };
  }

  /**
   * A worker or a script does the work on this rabbit, so no person is waiting to hear that it is safe to power off.
   */
  const isWorkedByScript = (name: string) => operations.underWayOn(name).some(({ operation }) => operation.client);

  /** The rabbits to post as safe to power off, and those to post as no longer safe. */
  function comparePowerOffs() {
    const safe: { rabbit: string; text: string }[] = [];
    const unsafe: typeof safe = [];
    for (const rabbit of toCompare) {
      const verdict = feed.row(rabbit)?.powerOff;
      const posted = toldSafe.get(rabbit);
      const isDecided = verdict || clock.elapsed() >= confirmBy || (cache.ready && !looksSafe(rabbit));
      if (isDecided) unconfirmed.delete(rabbit);
      if (unconfirmed.has(rabbit)) continue;
      if (!verdict && posted) unsafe.push({ rabbit, text: takeBackSafe(rabbit) });
      else if (verdict && verdict !== posted && !isWorkedByScript(rabbit)) safe.push({ rabbit, text: verdict });
      else toCompare.delete(rabbit);
    }
    return { safe, unsafe };
  }

  /** Makes one post of all that is due. Resolves to the milliseconds after which to run again. */
  async function send(): Promise<number> {
    const { safe, unsafe } = comparePowerOffs();
    // Wait for a burst of problems to end, unless a "safe" must be taken back: someone may be about to cut the power.
    const quietAt = burst ? Math.min(burst.last + GATHER_FOR, burst.from + GATHER_AT_MOST) : 0;
    if (unsafe.length === 0 && clock.elapsed() < quietAt) return quietAt - clock.elapsed();
    burst = null;
    const due = problems.due();
    events = events.filter(({ at }) => clock.elapsed() - at < TRY_AGAIN_FOR);
    // A copy, since more events can be queued while the post is being sent.
    const eventsInPost = events.slice();
    const others = toLines([...due.items, ...eventsInPost, ...safe.map(safeItem)]);
    const more = others.length > MOST_LINES ? [{ text: `And ${others.length - MOST_LINES} more.`, path: "/" }] : [];
    const lines = [...toLines(unsafe), ...others.slice(0, MOST_LINES), ...more];
    const text = JSON.stringify(lines);
    const isRepeat = unanswered?.text === text;
    if (unanswered && isRepeat && clock.elapsed() < unanswered.until)
      return Math.min(due.again, unanswered.until - clock.elapsed());
    // Mark the rabbits as UNSURE before posting, because a post can arrive although it seems to fail. If this one
    // fails, its news is posted again, and a "safe" that may have arrived is still taken back when it stops being true.
    const markUnsure = (some: typeof safe) =>
      database.transaction(() => some.forEach(({ rabbit }) => toldSafe.set(rabbit, UNSURE)));
    if (safe.length + unsafe.length > 0) markUnsure([...safe, ...unsafe]);
    if (lines.length > 0) {
      await post(lines).catch((error: unknown) => {
        const how = failureIn(error).unanswered;
        const doubled = Math.min(Math.max(FIRST_PAUSE, isRepeat ? 2 * (unanswered?.pause ?? 0) : 0), LONGEST_PAUSE);
        // The chat can close a kept-alive connection just as a post is sent, so the first hang-up is retried with no
        // pause.
        const pause = how === "hung up" && !isRepeat ? 0 : doubled;
        unanswered = how ? { text, pause, until: clock.elapsed() + pause } : null;
        throw error;
      });
      unanswered = null;
      problemWatch.seeWebhook("well");
      events = events.filter((event) => !eventsInPost.includes(event));
      due.markTold();
      database.transaction(() => {
        for (const { rabbit, text } of safe) toldSafe.set(rabbit, text);
        for (const { rabbit } of unsafe) toldSafe.delete(rabbit);
      });
    }
    return Math.min(due.again, unconfirmed.size > 0 ? Math.max(0, confirmBy - clock.elapsed()) : Infinity);
  }

  function onError(error: unknown) {
    log.warn(`the webhook was not delivered: ${messageOf(error)}`);
    problemWatch.seeWebhook({ cause: messageOf(error) });
  }
  const retryAfterOf = (error: unknown) => failureIn(error).retryAfter ?? 0;
  const queue = new WorkQueue(send, { clock, chance, onError, retryAfterOf, restFor: GATHER_FOR });
  function tell(item: Item) {
    events.push({ ...item, at: clock.elapsed() });
    queue.wake("post", GATHER_FOR);
  }

  feed.on("row", (row, before) => {
    const { name, powerOff } = row;
    // On the first start with a webhook, a rabbit that is safe already is not news. Store it as if it had been posted.
    const rabbit = cache.rabbit(name);
    if (isFirstStart && !before && rabbit && looksSafe(name)) {
      toldSafe.set(name, powerOffVerdict(rabbit));
      unconfirmed.add(name);
    }
    if (powerOff !== (before?.powerOff ?? null) || unconfirmed.has(name)) {
      toCompare.add(name);
      queue.wake("post", GATHER_FOR);
    }
  });
  needs.problems.on("changed", () => {
    burst = { from: burst?.from ?? clock.elapsed(), last: clock.elapsed() };
    queue.wake("post", GATHER_FOR);
  });
  // A rabbit that is deleted gets no `row` event, but its "safe" must be taken back too.
  cache.on("object", ({ name }) => {
    if (!toldSafe.get(name) || cache.rabbit(name)) return;
    toCompare.add(name);
    queue.wake("post", GATHER_FOR);
  });
  for (const listen of SOURCES) listen(needs, tell);
  if (isFirstStart) toldSafe.set("", "yes");
  queue.wake("post", GATHER_FOR);
}
