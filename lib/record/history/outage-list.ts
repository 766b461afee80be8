// Outages as the API gives them.
import { isoTime } from "@/lib/common/clock";
import { Refusal } from "@/lib/common/refusal";
import { compareNames } from "@/lib/model/hostlists/hostlist";
import { type Outage, type OutageCause, overlap, type Period } from "@/lib/model/outages/outages";
import type { History } from "./history";

const viewCause = ({ kind, origin, by, via, beganAt, seenAt, endedAt, reasons }: OutageCause) => ({
  kind,
  origin,
  by,
  via,
  since: isoTime(beganAt ?? seenAt),
  foundLater: beganAt === null,
  until: endedAt === null ? null : isoTime(endedAt),
  reasons: reasons.flatMap(({ text, by, via, at, maybeOlder }) =>
    text === null || maybeOlder ? [] : { text, by, via, time: isoTime(at) },
  ),
});

/**
 * Whether `later` only continues `drain`. A restore keeps a drained rabbit disabled until it is up again. The cause of
 * that disable is a copy of the drain's, and is not something that a person did separately.
 */
const continuesDrain = (later: OutageCause, drain: OutageCause) =>
  later.kind === "disabled" &&
  drain.kind === "drained" &&
  later.seenAt > drain.seenAt &&
  later.beganAt === drain.beganAt &&
  later.entry === drain.entry;

/** An outage's causes for the API. A disable that only continues a drain is shown as part of that drain. */
export const viewCauses = (causes: OutageCause[]) =>
  causes
    .filter((cause) => !causes.some((drain) => continuesDrain(cause, drain)))
    .map((cause) => {
      const { endedAt, reasons } = causes.findLast((later) => continuesDrain(later, cause)) ?? cause;
      const isDrainInForce = cause.endedAt === null;
      return viewCause(isDrainInForce ? cause : { ...cause, endedAt, reasons });
    });

const beginningOf = ({ causes }: Outage) => Math.min(...causes.map(({ beganAt, seenAt }) => beganAt ?? seenAt));

/** Putting a list together blocks the process, and this many outages take a third of a second. */
const MOST_OUTAGES = 10_000;

export function requireFewOutages(history: Pick<History, "spansOf">, rabbits: string[], period: Period): void {
  const spansIn = (rabbit: string) => history.spansOf(rabbit).filter((span) => overlap(span, period) > 0);
  const count = rabbits.reduce((sum, rabbit) => sum + new Set(spansIn(rabbit).map(({ outage }) => outage)).size, 0);
  if (count <= MOST_OUTAGES) return;
  const message = `That is ${count} outages, and a reply holds ${MOST_OUTAGES}. Ask for a shorter period, or fewer rabbits.`;
  throw new Refusal(400, "too-many-outages", message);
}

/** Each outage that overlaps the period, oldest first. Its times are not cut to the period. */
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
      causes: viewCauses(causes),
    }));
}
