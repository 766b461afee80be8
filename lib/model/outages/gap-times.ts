// Dates the changes made during a gap, when Warren was not watching, from the API server's timestamps.
import type { Draft } from "./draft";
import { shownTime } from "./outage";
import type { ObjectSighting } from "./sighting";

/** Warren's clock and the API server's may differ by this much. */
export const CLOCKS_APART = 60_000;

/** After a gap, drops a time from before the gap began, as that must be some earlier write's. Other times are kept. */
export const ifInGap = ({ gap }: ObjectSighting, time: number | null) =>
  time !== null && gap && time < gap.since - CLOCKS_APART ? null : time;

export const asText = (time: number | null) => (time === null ? undefined : shownTime(time));

/**
 * The time from which to count a change that was found after a gap: the API server's, but kept after the hours already
 * counted and no later than now. Undefined for a change that was seen as it happened, or that has no time.
 */
export function timeInGap({ now }: Draft, { gap }: ObjectSighting, time: number | null): number | undefined {
  return gap && time !== null ? Math.min(now, Math.max(gap.countedUntil + 1, time)) : undefined;
}
