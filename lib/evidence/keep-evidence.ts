// Kubernetes forgets a condition's message at the next change, and Events within an hour. An outage's entry keeps both.
import pLimit from "p-limit";
import type { Api } from "@/lib/cluster/api";
import { sleep } from "@/lib/common/clock";
import { present } from "@/lib/common/collections";
import type { Services } from "@/lib/engine/services";
import { isBadCondition } from "@/lib/model/objects/objects";
import { tidyText } from "@/lib/model/outages/notes-text";
import { partsOf, readEvents } from "./events";

const CHANGES_OF_HEALTH = ["went-offline", "came-back", "health"];
/** The node controller posts its Events just after it changes the condition. */
const WAIT_FOR_EVENTS = 2000;
const MOST_EVENTS_KEPT = 15;

/** Returns a function that stops it. */
export function keepEvidence({ record, cache, clock, database, log }: Services, api: Api): () => void {
  // A fault of the whole fleet must not add to an API server's trouble.
  const inTurn = pLimit(1);
  let stopped = false;

  async function keep(id: number, name: string) {
    const rabbit = cache.rabbit(name);
    if (!rabbit) return;
    const conditions = (rabbit.node?.conditions ?? [])
      .filter(isBadCondition)
      .map(({ type, status, reason, message }) => tidyText(present([`${type}=${status}`, reason, message]).join(": ")));
    const save = (evidence: string[]) =>
      !stopped && evidence.length > 0 && database.transaction(() => record.complete(id, { evidence }), "lazy");
    await sleep(clock, WAIT_FOR_EVENTS);
    save(conditions);
    const { events, unread } = await inTurn(() => readEvents(api, stopped ? [] : partsOf(rabbit)));
    const lines = events
      ?.slice(0, MOST_EVENTS_KEPT)
      .map(({ time, about, reason, message }) => `${time.slice(0, 19)}Z ${about}: ${reason}: ${message}`);
    save([...conditions, ...(lines ?? present([unread]))]);
  }

  record.on("entry", ({ id, action, rabbit }, before) => {
    if (!before && CHANGES_OF_HEALTH.includes(action))
      keep(id, rabbit).catch((error: unknown) => log.warn({ err: error }, "an outage's Events cannot be kept"));
  });
  return () => {
    stopped = true;
  };
}
