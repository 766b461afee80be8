// What the webhook is told, and when. Nothing waits for a post. One that fails is dropped, except that taking back
// "safe to power off" is tried until it gets through, across restarts too.
import { listed, messageOf } from "@/lib/common/words";
import { WorkQueue } from "@/lib/common/work-queue";
import type { Services } from "@/lib/engine/services";
import type { Feed } from "@/lib/live/feed";
import type { FleetRow } from "@/lib/live/messages";
import { looksSafeToPowerOff, nextStep, powerOffVerdict } from "@/lib/model/rabbits/swap";
import { EVICT_TAINT, hasTaint } from "@/lib/model/pods/taints";
import { StoredMap } from "@/lib/store/stored-map";
import { jobNews } from "./job-news";
import { type Item, linesOf, type NewsSource } from "./news-item";
import { planNews } from "./plan-news";
import { stepNews } from "./step-news";

const SOURCES: NewsSource[] = [jobNews, planNews, stepNews];

/** A cabinet's worth of news makes one post. */
const GATHER_FOR = 2000;
const MOST_LINES = 20;
/** After a start, the time beyond the settle time in which what was safe gets to be found safe again. */
const FIND_SAFE_AGAIN_WITHIN = 10_000;

/** The alarm for a job on a drained rabbit. A drain that is backing out of the job's way has it in hand. */
function alarmOn(row: FleetRow | undefined) {
  const backsOut = row?.step?.action === "drain" && !row.step.planned && !hasTaint(row.taints, EVICT_TAINT);
  return backsOut ? undefined : row?.attention.find(({ code }) => code === "job-on-drained");
}

export function startNews(services: Services, feed: Feed, post: (lines: string[]) => Promise<void>): void {
  const { cache, memories, database, settings, clock, chance, log } = services;
  /** The sentence that was last posted, by rabbit. The empty key says that this has run before. */
  const toldSafe = new StoredMap<string>(database, "told safe");
  const isFirstStart = toldSafe.get("") === undefined;
  const toCompare = new Set(toldSafe.entries().flatMap(([name]) => name || []));
  const unconfirmed = new Set(toCompare);
  const confirmBy = clock.elapsed() + settings.settle + FIND_SAFE_AGAIN_WITHIN;
  const items: Item[] = [];

  function looksSafe(name: string) {
    const rabbit = cache.rabbit(name);
    return rabbit !== null && looksSafeToPowerOff(rabbit, settings);
  }

  function whyNotSafe(name: string): string {
    const rabbit = cache.rabbit(name);
    if (!cache.live) return "Warren has no live view of the cluster.";
    return rabbit ? nextStep(rabbit, memories.contextOf(name)) : "Its Storage is gone.";
  }

  async function send(): Promise<number> {
    const [safe, unsafe]: [Required<Item>[], Required<Item>[]] = [[], []];
    for (const rabbit of toCompare) {
      const [now, told] = [feed.row(rabbit)?.powerOff, toldSafe.get(rabbit)];
      if (now || clock.elapsed() >= confirmBy || (cache.ready && !looksSafe(rabbit))) unconfirmed.delete(rabbit);
      if (unconfirmed.has(rabbit)) continue;
      if (!now && told) unsafe.push({ rabbit, text: `No longer safe to power off. ${whyNotSafe(rabbit)}` });
      else toCompare.delete(rabbit);
      if (now && now !== told) safe.push({ rabbit, text: now });
    }
    // Noted first: a post can arrive although it seems to fail, and must then be taken back like any other.
    database.transaction(() => safe.forEach(({ rabbit, text }) => toldSafe.set(rabbit, text)));

    const others = linesOf([...items.splice(0), ...safe.map(({ rabbit, text }) => ({ rabbit, text: `${text}.` }))]);
    const more = others.length > MOST_LINES ? [`And ${others.length - MOST_LINES} more.`] : [];
    const lines = [...linesOf(unsafe), ...others.slice(0, MOST_LINES), ...more];
    // Whether or not this one arrives, "safe" must be said anew before it counts as told.
    database.transaction(() => unsafe.forEach(({ rabbit }) => toldSafe.set(rabbit, "being taken back")));
    if (lines.length > 0) await post(lines);
    database.transaction(() => unsafe.forEach(({ rabbit }) => toldSafe.delete(rabbit)));
    return unconfirmed.size > 0 ? Math.max(0, confirmBy - clock.elapsed()) : Infinity;
  }

  const onError = (error: unknown) => log.warn(`the webhook was not delivered: ${messageOf(error)}`);
  const queue = new WorkQueue(send, { clock, chance, onError, restFor: GATHER_FOR });
  function tell(item: Item) {
    items.push(item);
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
    const alarm = alarmOn(row);
    if (alarm && (!alarmOn(before) || row.jobNames.some((job) => !before?.jobNames.includes(job)))) {
      const jobs = rabbit?.jobs?.map(({ jobId }) => jobId) ?? [];
      tell({ rabbit: name, text: `It is drained, and a job is on it: ${listed(jobs)}. ${alarm.remedy}` });
    }
  });
  cache.on("object", ({ name }) => {
    if (!toldSafe.get(name) || cache.rabbit(name)) return;
    toCompare.add(name);
    queue.wake("post", GATHER_FOR);
  });
  for (const listen of SOURCES) listen(services, tell);
  if (isFirstStart) toldSafe.set("", "yes");
  if (toCompare.size > 0) queue.wake("post", GATHER_FOR);
}
