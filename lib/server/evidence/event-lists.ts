// Lists Kubernetes Events on demand. They are never watched, since a cluster makes far more of them than of anything
// else.
import type * as z from "zod";
import pLimit from "p-limit";
import type { Api } from "@/lib/cluster/connection/api";
import { unique } from "@/lib/common/collections";
import { withoutEscapeCodes } from "@/lib/common/escape-codes";
import { tidyText } from "@/lib/model/outages/tidy-text";
import { withPatience } from "./patience";
import { whyUnread } from "./unread";
import type { eventsSchema, kubeEventSchema } from "./event-schemas";

export type KubeEvent = z.infer<typeof kubeEventSchema>;
/** An Event, with the kind and name of the object that it is about. `host` is its node, if the Event says. */
export type Listed = { event: KubeEvent; kind: string; name: string; host?: string };
export type Events = z.infer<typeof eventsSchema>;
/** One list of Events to fetch, and a function that picks the wanted ones from it. */
export type EventQuery = { namespace: string; fieldSelector?: string; choose: (all: Listed[]) => Listed[] };

type RawEvent = Partial<Pick<KubeEvent, "type" | "reason" | "message" | "count">> & {
  metadata: { creationTimestamp: string };
  involvedObject: { kind?: string; name?: string };
  source?: { host?: string };
  lastTimestamp?: string | null;
  eventTime?: string | null;
  series?: { count?: number; lastObservedTime?: string };
};
type Page = { metadata: { continue?: string }; items: RawEvent[] };

/** The API server has no index of Events, so each read goes through all those of a namespace. */
const READS_AT_ONCE = 4;
const PAGE_SIZE = "500";

function slim(raw: RawEvent): Listed {
  const { metadata, type = "Normal", reason = "", message = "", count, lastTimestamp, eventTime, series } = raw;
  const { kind = "", name = "" } = raw.involvedObject;
  const event = {
    // The kubelet sets lastTimestamp and count. The scheduler sets the newer fields, eventTime and series.
    time: new Date(series?.lastObservedTime ?? lastTimestamp ?? eventTime ?? metadata.creationTimestamp).toISOString(),
    type,
    reason: tidyText(reason),
    message: tidyText(withoutEscapeCodes(message), 1024),
    count: series?.count ?? count ?? 1,
    about: tidyText(kind === "Pod" ? name : kind === "Node" ? kind : `${kind} ${name}`),
  };
  return { event, kind, name, host: raw.source?.host || /^Successfully assigned \S+ to (\S+)$/.exec(message)?.[1] };
}

/**
 * Fetches each list once and caches it for good, so that the Events of many rabbits cost little more than those of one.
 * To see newer Events, make a new instance.
 */
export class EventLists {
  readonly #lists = new Map<string, Promise<Listed[]>>();
  readonly #limit = pLimit(READS_AT_ONCE);

  constructor(private readonly api: Pick<Api, "read">) {}

  async read(sources: EventQuery[]): Promise<Events> {
    const failures: { namespace: string; error: unknown }[] = [];
    const readOne = (source: EventQuery, signal: AbortSignal) =>
      this.#cachedList(source, signal).then(source.choose, (error: unknown) => {
        failures.push({ namespace: source.namespace, error });
        return [];
      });
    const found = await withPatience((signal) => Promise.all(sources.map((source) => readOne(source, signal))));
    const events = found.flat().map(({ event }) => event);
    const haveAllFailed = failures.length === sources.length;
    const reasons = failures.map(({ namespace, error }) =>
      whyUnread(haveAllFailed ? "Events" : `Events in ${namespace}`, "list events", error),
    );
    return {
      events: haveAllFailed ? null : events.sort((a, b) => b.time.localeCompare(a.time)),
      unread: unique(reasons).sort().join(" ") || null,
    };
  }

  #cachedList(source: EventQuery, signal: AbortSignal): Promise<Listed[]> {
    const key = `${source.namespace}?${source.fieldSelector}`;
    const list = this.#lists.get(key) ?? this.#limit(() => this.#list(source, signal));
    this.#lists.set(key, list);
    return list;
  }

  async #list({ namespace, fieldSelector }: EventQuery, signal: AbortSignal): Promise<Listed[]> {
    const all: Listed[] = [];
    let next: string | undefined;
    do {
      const query = { fieldSelector, limit: PAGE_SIZE, continue: next };
      const page = await this.api.read<Page>(`/api/v1/namespaces/${namespace}/events`, { query, signal });
      for (const item of page.items) all.push(slim(item));
      next = page.metadata.continue;
    } while (next);
    return all;
  }
}
