// What the webhook is told, and when. Nothing waits for a post, and one that fails is tried again.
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

/** While problems keep coming, as when one fault spreads over the fleet, the post waits for them this long. */
const GATHER_AT_MOST = 30_000;
/** For an event. A problem and its end are tried for as long as they are so. */
const TRY_AGAIN_FOR = 3_600_000;
/** A post that got no answer may have arrived, so the same one is repeated only after a pause that doubles. */
const [FIRST_PAUSE, LONGEST_PAUSE] = [60_000, 3_600_000];
const MOST_LINES = 20;
const NOT_SAFE = "No longer safe to power off.";
const UNSURE = "may have been told";
/** After a start, the time beyond the settle time in which what was safe gets to be found safe again. */
const FIND_SAFE_AGAIN_WITHIN = 10_000;

const failureIn = (error: unknown) => (error instanceof PostFailure ? error.how : {});

export function startNews(needs: Needs, post: (lines: NewsLine[]) => Promise<void>): void {
  const { cache, memories, operations, database, problemWatch, feed, settings, clock, chance, log } = needs;
  /** The sentence that was last posted, by rabbit. The empty key says that this has run before. */
  const toldSafe = new StoredMap(database, "told safe");
  const isFirstStart = toldSafe.get("") === undefined;
  const toCompare = new Set(toldSafe.entries().flatMap(([name]) => name || []));
  const unconfirmed = new Set(toCompare);
  const confirmBy = clock.elapsed() + settings.settle + FIND_SAFE_AGAIN_WITHIN;
  const problems = new ProblemNews(needs);
  let events: (Item & { at: number })[] = [];
  let spell: { from: number; last: number } | null = null;
  let unanswered: { text: string; pause: number; until: number } | null = null;
  problemWatch.seeWebhook("untried");

  function looksSafe(name: string) {
    const rabbit = cache.rabbit(name);
    return rabbit !== null && looksSafeToPowerOff(rabbit, settings);
  }

  /** Going off is what "safe" was said for, so that must not read as an alarm to whoever has just cut the power. */
  function takeBackSafe(name: string): string {
    const rabbit = cache.rabbit(name);
    if (!cache.live) return `${NOT_SAFE} Warren has no live view of the cluster.`;
    if (!rabbit) return `${NOT_SAFE} Its Storage is gone.`;
    const context = memories.contextOf(name);
    if (rabbit.node && isNodeSilent(rabbit) && isPowerOff(rabbit) && !hasCrashed(rabbit, context))
      return "It is off or unreachable, as expected once it was safe to power off.";
    return `${NOT_SAFE} ${nextStep(rabbit, context)}`;
  }

  /** After a power-up it is safe again, which must not read as a call to cut the power. */
  function safeItem({ rabbit, text }: { rabbit: string; text: string }): Item {
    const { rebooted } = memories.contextOf(rabbit).known;
    return {
      rabbit,
      text: rebooted ? `${text}. It is up again after a reboot, and still out of service.` : `${text}.`,
    };
  }

  /** Nobody waits to hear that it is safe. */
  const isWorkedByScript = (name: string) => operations.underWayOn(name).some(({ operation }) => operation.client);

  function comparePowerOffs() {
    const safe: { rabbit: string; text: string }[] = [];
    const unsafe: typeof safe = [];
    for (const rabbit of toCompare) {
      const [now, told] = [feed.row(rabbit)?.powerOff, toldSafe.get(rabbit)];
      if (now || clock.elapsed() >= confirmBy || (cache.ready && !looksSafe(rabbit))) unconfirmed.delete(rabbit);
      if (unconfirmed.has(rabbit)) continue;
      if (!now && told) unsafe.push({ rabbit, text: takeBackSafe(rabbit) });
      else if (now && now !== told && !isWorkedByScript(rabbit)) safe.push({ rabbit, text: now });
      else toCompare.delete(rabbit);
    }
    return { safe, unsafe };
  }

  async function send(): Promise<number> {
    const { safe, unsafe } = comparePowerOffs();
    const quietAt = spell ? Math.min(spell.last + GATHER_FOR, spell.from + GATHER_AT_MOST) : 0;
    if (unsafe.length === 0 && clock.elapsed() < quietAt) return quietAt - clock.elapsed();
    spell = null;
    const due = problems.due();
    const told = (events = events.filter(({ at }) => clock.elapsed() - at < TRY_AGAIN_FOR)).slice();
    const others = toLines([...due.items, ...told, ...safe.map(safeItem)]);
    const more = others.length > MOST_LINES ? [{ text: `And ${others.length - MOST_LINES} more.`, path: "/" }] : [];
    const lines = [...toLines(unsafe), ...others.slice(0, MOST_LINES), ...more];
    const text = JSON.stringify(lines);
    const isRepeat = unanswered?.text === text;
    if (unanswered && isRepeat && clock.elapsed() < unanswered.until)
      return Math.min(due.again, unanswered.until - clock.elapsed());
    // Noted first: a post can arrive although it seems to fail, so "safe" must then be taken back like any other, and
    // counts as told only once a post has got through.
    const mark = (some: typeof safe) =>
      database.transaction(() => some.forEach(({ rabbit }) => toldSafe.set(rabbit, UNSURE)));
    if (safe.length + unsafe.length > 0) mark([...safe, ...unsafe]);
    if (lines.length > 0) {
      await post(lines).catch((error: unknown) => {
        const how = failureIn(error).unanswered;
        const doubled = Math.min(Math.max(FIRST_PAUSE, isRepeat ? 2 * (unanswered?.pause ?? 0) : 0), LONGEST_PAUSE);
        // A connection that was kept open can be closed just as a post sets out, so that gets one quick try more.
        const pause = how === "hung up" && !isRepeat ? 0 : doubled;
        unanswered = how ? { text, pause, until: clock.elapsed() + pause } : null;
        throw error;
      });
      unanswered = null;
      problemWatch.seeWebhook("well");
      events = events.filter((event) => !told.includes(event));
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
    // What was safe before the webhook was ever set up is no news.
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
    spell = { from: spell?.from ?? clock.elapsed(), last: clock.elapsed() };
    queue.wake("post", GATHER_FOR);
  });
  cache.on("object", ({ name }) => {
    if (!toldSafe.get(name) || cache.rabbit(name)) return;
    toCompare.add(name);
    queue.wake("post", GATHER_FOR);
  });
  for (const listen of SOURCES) listen(needs, tell);
  if (isFirstStart) toldSafe.set("", "yes");
  queue.wake("post", GATHER_FOR);
}
