// Cuts a period into steps, which are the bars of a chart. Steps begin at round times in a given time zone, so the
// first and the last can be short.
import { Temporal } from "temporal-polyfill";
import type { Period } from "@/lib/model/outages/outages";

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
const LENGTHS = [MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR, 3 * HOUR, 6 * HOUR, DAY, 7 * DAY];
/** With a short step at each end, that makes 60 at most. */
const MOST_WHOLE_STEPS = 58;

export const stepLength = ({ since, until }: Period) =>
  LENGTHS.find((length) => length * MOST_WHOLE_STEPS >= until - since) ??
  Math.ceil((until - since) / MOST_WHOLE_STEPS / DAY) * DAY;

/** Steps of a week begin on Mondays. */
export function stepsOf(period: Period, zone: string): Period[] {
  const length = stepLength(period);
  const start = Temporal.Instant.fromEpochMilliseconds(Math.floor(period.since)).toZonedDateTimeISO(zone);
  const day = start.toPlainDate().subtract({ days: length === 7 * DAY ? start.dayOfWeek - 1 : 0 });
  const sinceMidnight = start.hour * HOUR + start.minute * MINUTE;
  const first = day.toPlainDateTime().add({ milliseconds: sinceMidnight - (sinceMidnight % length) });
  function endOf(step: number, since: number): number {
    // At a change to or from summer time, long steps keep their time of day, and those of up to an hour their length.
    if (length > HOUR) return first.add({ milliseconds: step * length }).toZonedDateTime(zone).epochMilliseconds;
    const localTime = since + start.offsetNanoseconds / 1e6;
    const pastRoundTime = ((localTime % length) + length) % length;
    return since + length - pastRoundTime;
  }
  const steps: Period[] = [];
  for (let step = 1, since = period.since; since < period.until; step++) {
    const until = Math.min(endOf(step, since), period.until);
    if (until > since) steps.push({ since, until });
    since = Math.max(since, until);
  }
  return steps;
}
