// When a rabbit's health changes, copies its Node's bad conditions and its Events into the audit entry. Kubernetes
// overwrites a condition's message at the next change, and deletes Events within an hour.
import pLimit from "p-limit";
import type { ClusterCache } from "@/lib/cluster/cache";
import type { Api } from "@/lib/cluster/connection/api";
import { type Clock, sleep } from "@/lib/common/clock";
import { present } from "@/lib/common/collections";
import type { Log } from "@/lib/common/log";
import { plural } from "@/lib/common/words";
import { isBadCondition } from "@/lib/model/objects/objects";
import { tidyText } from "@/lib/model/outages/tidy-text";
import type { AuditRecord } from "@/lib/record/audit/record";
import type { Database } from "@/lib/store/database";
import { EventLists, type Events, type KubeEvent } from "./event-lists";
import { eventsOfRabbit } from "./events";
import { withoutSecrets } from "./secrets";

type Needs = { api: Api; cache: ClusterCache; database: Database; record: AuditRecord; clock: Clock; log: Log };

const CHANGES_OF_HEALTH = ["went-offline", "came-back", "health"];
/** The node controller posts its Events just after it changes the condition. */
const WAIT_FOR_EVENTS = 2000;
const MOST_EVENTS_KEPT = 15;

/**
 * Routine Events are the first to be dropped. After a boot, the starts of containers would otherwise crowd out the
 * rest.
 */
const isRoutine = ({ type, about }: KubeEvent) => type === "Normal" && about !== "Node";

/** The Events as lines for an audit entry, newest first. Secrets are removed, as the record is kept for a long time. */
export function linesToKeep({ events, unread }: Events): string[] {
  const all = (events ?? []).toSorted((a, b) => Number(isRoutine(a)) - Number(isRoutine(b)));
  const lines = all
    .slice(0, MOST_EVENTS_KEPT)
    .sort((a, b) => b.time.localeCompare(a.time))
    .map(({ time, about, reason, message }) => `${time.slice(0, 19)}Z ${about}: ${reason}: ${withoutSecrets(message)}`);
  const rest = all.length - lines.length;
  return present([...lines, rest > 0 && `Not kept: ${plural(rest, "other Event")}.`, unread]);
}

/** Returns a function that stops it. */
export function keepEvidence({ api, record, cache, clock, database, log }: Needs): () => void {
  // Read for one rabbit at a time, so that a fault of the whole fleet does not add load to a struggling API server.
  const oneAtATime = pLimit(1);
  let stopped = false;
  // Entries that are queued share one EventLists, to save reads. An entry may only join one that has not begun to read,
  // since an earlier read could lack that entry's Events.
  let unreadLists: EventLists | null = null;

  async function keep(id: number, name: string) {
    const rabbit = cache.rabbit(name);
    if (!rabbit) return;
    const conditions = (rabbit.node?.conditions ?? [])
      .filter(isBadCondition)
      .map(({ type, status, reason, message }) =>
        tidyText(present([`${type}=${status}`, reason, message && withoutSecrets(message)]).join(": ")),
      );
    function save(evidence: string[]) {
      if (!stopped && evidence.length > 0) database.transaction(() => record.complete(id, { evidence }), "lazy");
    }
    await sleep(clock, WAIT_FOR_EVENTS);
    save(conditions);
    const lists = (unreadLists ??= new EventLists(api));
    await oneAtATime(async () => {
      if (unreadLists === lists) unreadLists = null;
      if (!stopped) save([...conditions, ...linesToKeep(await lists.read(eventsOfRabbit(rabbit)))]);
    });
  }

  record.on("entry", ({ id, action, rabbit }, before) => {
    if (!before && CHANGES_OF_HEALTH.includes(action))
      keep(id, rabbit).catch((error: unknown) => log.warn({ err: error }, "an outage's Events cannot be kept"));
  });
  return () => {
    stopped = true;
  };
}
