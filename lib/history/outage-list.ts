// Outages as the API gives them.
import { isoTime } from "@/lib/common/clock";
import { compareNames } from "@/lib/model/hostlists/hostlist";
import type { Outage, OutageCause, Period } from "@/lib/model/outages/outages";
import type { History } from "./history";

export const viewCause = ({ kind, origin, by, via, beganAt, seenAt, endedAt, reasons }: OutageCause) => ({
  kind,
  origin,
  by,
  via,
  since: isoTime(beganAt ?? seenAt),
  /** Nothing tells when it began, and `since` is when Warren found it. */
  foundLater: beganAt === null,
  until: endedAt === null ? null : isoTime(endedAt),
  reasons: reasons.flatMap(({ text, by, via, at, maybeOlder }) =>
    text === null || maybeOlder ? [] : { text, by, via, time: isoTime(at) },
  ),
});

const beginningOf = ({ causes }: Outage) => Math.min(...causes.map(({ beganAt, seenAt }) => beganAt ?? seenAt));

/** Each that reaches into the period, whole, and oldest first. */
export function listOutages(history: History, rabbits: string[], period: Period) {
  return rabbits
    .flatMap((rabbit) =>
      history.outages(rabbit, period).map((outage) => ({ rabbit, outage, since: beginningOf(outage) })),
    )
    .sort((a, b) => a.since - b.since || compareNames(a.rabbit, b.rabbit))
    .map(({ rabbit, since, outage: { until, causes } }) => ({
      rabbit,
      since: isoTime(since),
      until: until === Infinity ? null : isoTime(until),
      causes: causes.map(viewCause),
    }));
}
