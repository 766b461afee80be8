import { present } from "@/lib/common/collections";
import { messageOf } from "@/lib/common/words";
import { WorkQueue } from "@/lib/common/work-queue";
import { fileSystemsIn } from "@/lib/jobs/file-systems";
import type { Entry } from "@/lib/jobs/job-board";
import { leftoverAttention } from "@/lib/jobs/rabbit-lines";
import { isDegraded } from "@/lib/model/objects/job-objects";
import { userText } from "@/lib/model/jobs/job-words";
import type { Item, NewsSource } from "./news-item";

/** Flux soon ends a job that has an error, as it does for each mistyped directive. That is no news. */
const WAIT_FOR_CLEAN_UP = 20_000;

function stuckText({ view, facts }: Entry): string {
  return present([
    `Job ${view.jobId} of user ${userText(view)} is stuck in ${view.state}.`,
    view.problem,
    facts.workflow.error,
  ]).join(" ");
}

/** Tells of a stuck job once for each state, and of trouble with storage once. A start tells again of what is still so. */
export const jobNews: NewsSource = ({ jobs, cache, clock, chance, settings, log }, tell) => {
  /** By what the news is about: when to tell it, or Infinity once it is told. */
  let dueAt = new Map<string, number>();

  function look(): number {
    const entries = jobs.entries();
    if (!entries) return Infinity;
    const [before, now] = [dueAt, clock.elapsed()];
    dueAt = new Map();
    function consider(key: string, wait: number, item: () => Item) {
      const due = before.get(key) ?? now + wait;
      if (due <= now) tell(item());
      dueAt.set(key, due <= now ? Infinity : due);
    }
    for (const entry of entries) {
      const { stuck, workflow, state, since } = entry.view;
      const key = `${workflow} ${state}`;
      const isYoung = clock.now() - Date.parse(since) < settings.stuckAfter;
      if (stuck) consider(key, isYoung ? WAIT_FOR_CLEAN_UP : 0, () => ({ text: stuckText(entry) }));
      // A copy that stops and starts is told of once.
      else if (before.get(key) === Infinity) dueAt.set(key, Infinity);
    }
    for (const leftover of jobs.leftovers()) {
      const { rabbit, name } = leftover;
      consider(`${rabbit}/${name}`, 0, () => ({ rabbit, text: `${leftoverAttention([leftover]).problem}.` }));
    }
    for (const { name } of fileSystemsIn(cache.index)?.filter(isDegraded) ?? [])
      consider(name, 0, () => ({ text: `The persistent file system ${name} has a degraded RAID.` }));
    return Math.min(...dueAt.values()) - now;
  }

  const onError = (error: unknown) => log.warn(`the webhook cannot be told of jobs: ${messageOf(error)}`);
  const queue = new WorkQueue(look, { clock, chance, onError });
  jobs.on("changed", () => queue.wake("look"));
};
