// A period cut into steps for a chart. They begin at round times on the clocks of a zone, so the first and last can be short.
import { Temporal } from "temporal-polyfill";
import type { Period } from "@/lib/model/outages/outages";

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
const LENGTHS = [MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR, 3 * HOUR, 6 * HOUR, DAY, 7 * DAY];
/** With a short step at each end, that makes 60 at most. */
const MOST_WHOLE_STEPS = 58;

export const stepLength = ({ since, until }: Period) =>
  LENGTHS.find((length) => length * MOST_WHOLE_STEPS >= until - since) ??
  Math.ceil((until - since) / MOST_WHOLE_STEPS / DAY) * DAY;

/** Weeks begin on Mondays. */
export function stepsOf(period: Period, zone: string): Period[] {
  const length = stepLength(period);
  const start = Temporal.Instant.fromEpochMilliseconds(Math.floor(period.since)).toZonedDateTimeISO(zone);
  const day = start.toPlainDate().subtract({ days: length === 7 * DAY ? start.dayOfWeek - 1 : 0 });
  const sinceMidnight = start.hour * HOUR + start.minute * MINUTE;
  const first = day.toPlainDateTime().add({ milliseconds: sinceMidnight - (sinceMidnight % length) });
  // Steps of up to an hour keep their length when the clocks change. Longer ones keep their time of day.
  const endOf = (step: number, last: number) =>
    length <= HOUR
      ? last + length - ((((last + start.offsetNanoseconds / 1e6) % length) + length) % length)
      : first.add({ milliseconds: step * length }).toZonedDateTime(zone).epochMilliseconds;
  const steps: Period[] = [];
  for (let step = 1, since = period.since; since < period.until; step++) {
    const until = Math.min(endOf(step, since), period.until);
    if (until > since) steps.push({ since, until });
    since = Math.max(since, until);
  }
  return steps;
}
