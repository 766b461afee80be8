// The API server's times, where Warren sets them beside its own.
import type { Draft } from "./draft";
import { shownTime } from "./outage";
import type { ObjectSighting } from "./sighting";

/** Warren's clock and the API server's may differ by this much. */
export const CLOCKS_APART = 60_000;

/** A time from before Warren last looked is that of some earlier write. */
export const ifInGap = ({ gap }: ObjectSighting, time: number | null) =>
  time !== null && gap && time < gap.since - CLOCKS_APART ? null : time;

export const asText = (time: number | null) => (time === null ? undefined : shownTime(time));

/** When a change that was found later took effect. Undefined for one that was seen as it happened, or has no time. */
export function timeInGap({ now }: Draft, { gap }: ObjectSighting, time: number | null): number | undefined {
  return gap && time !== null ? Math.min(now, Math.max(gap.countedUntil + 1, time)) : undefined;
}
