// Events are read when someone asks, and never watched: a cluster makes far more of them than of anything else.
import pLimit from "p-limit";
import type { Api } from "@/lib/cluster/api";
import { tidyText } from "@/lib/model/outages/notes-text";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import { whyUnread } from "./unread";

export type KubeEvent = { time: string; type: string; reason: string; message: string; count: number; about: string };
export type Involved = { kind: string; name: string; namespace?: string };

type RawEvent = Partial<Pick<KubeEvent, "type" | "reason" | "message" | "count">> & {
  metadata: { creationTimestamp: string };
  lastTimestamp?: string | null;
  eventTime?: string | null;
  series?: { count?: number; lastObservedTime?: string };
};

const MOST_EVENTS = 100;
const MOST_PODS = 20;
/** The API server has no index of Events, so each read goes through all those of a namespace. */
const READS_AT_ONCE = 4;

export const partsOf = ({ name, pods }: Rabbit): Involved[] => [
  { kind: "Node", name },
  ...(pods ?? []).slice(0, MOST_PODS).map(({ namespace, name }) => ({ kind: "Pod", namespace, name })),
];

async function eventsOf(api: Api, { kind, name, namespace = "default" }: Involved): Promise<KubeEvent[]> {
  const query = { fieldSelector: `involvedObject.kind=${kind},involvedObject.name=${name}` };
  const { items } = await api.read<{ items: RawEvent[] }>(`/api/v1/namespaces/${namespace}/events`, { query });
  return items.map(
    ({ metadata, type = "Normal", reason = "", message = "", count, lastTimestamp, eventTime, series }) => ({
      // The kubelet fills in the older fields, and the scheduler the newer ones.
      time: new Date(
        series?.lastObservedTime ?? lastTimestamp ?? eventTime ?? metadata.creationTimestamp,
      ).toISOString(),
      type,
      reason: tidyText(reason),
      message: tidyText(message, 1024),
      count: series?.count ?? count ?? 1,
      about: kind === "Pod" ? name : kind,
    }),
  );
}

/** Newest first. `unread` says why `events` is null. */
export async function readEvents(api: Api, involved: Involved[]) {
  try {
    const all = (await pLimit(READS_AT_ONCE).map(involved, (one) => eventsOf(api, one))).flat();
    return { events: all.sort((a, b) => b.time.localeCompare(a.time)).slice(0, MOST_EVENTS), unread: null };
  } catch (error) {
    return { events: null, unread: whyUnread("Events", "list events", error) };
  }
}
