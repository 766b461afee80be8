import { present } from "@/lib/common/collections";
import { type Outage, overlap, type Period } from "@/lib/model/outages/outages";
import type { History } from "./history";

const whoPutItBack = ({ causes }: Outage) =>
  present(causes.toSorted((a, b) => (b.endedAt ?? 0) - (a.endedAt ?? 0)).map(({ undone }) => undone?.by))[0] ?? null;

function kindOfChange(wasOut: boolean, isOut: boolean) {
  if (isOut) return wasOut ? "out-again" : "went-out";
  return wasOut ? "came-back" : "out-and-back";
}

/** The rabbits that went out of service or came back during the period, and for how long Warren was not watching. */
export function changesIn(history: History, period: Period) {
  const { until } = period;
  // A rabbit that was out when the history began did not go out then.
  const since = Math.min(Math.max(period.since, history.begins ?? until), until);
  const rabbits = [...history.timesInFleet()].flatMap(([name, inFleet]) => {
    if (!inFleet.some((one) => one.since <= until && until < one.until)) return [];
    const outages = history.outages(name, { since, until: until + 1 });
    const [first, last] = [outages[0], outages.at(-1)];
    if (!first || !last) return [];
    const wasOut = first.since <= since;
    const isOut = last.until > until;
    const wasOutThroughout = wasOut && isOut && first === last;
    if (wasOutThroughout) return [];
    const change = kindOfChange(wasOut, isOut);
    return { name, change, by: isOut ? (last.causes[0]?.by ?? null) : whoPutItBack(last) } as const;
  });
  return { rabbits, unwatchedSeconds: history.gaps().reduce((sum, gap) => sum + overlap(gap, period), 0) / 1000 };
}
