// Where an axis gets its ticks: on round times in the viewer's zone, and on round amounts.
import { timeParts } from "@/lib/common/time-text";

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
const MINUTES = [1, 5, 15, 30, 60, 120, 180, 360, 720];
const MONTHS = [1, 2, 3, 6, 12, 24, 60, 120, 1200, 6000];

/**
 * Picks a round spacing of about `least` milliseconds or more, and returns a function that gives its nth tick. Tick 0
 * is at or before `start`. The Date constructor carries over minutes, days and months, which keeps ticks on local round
 * times.
 */
function spacing(start: Date, least: number): (nth: number) => Date {
  const [year, month, day] = [start.getFullYear(), start.getMonth(), start.getDate()];
  const minutes = MINUTES.find((count) => count * MINUTE >= least);
  if (minutes) return (nth) => new Date(year, month, day, 0, nth * minutes);
  if (least <= 3 * DAY) return (nth) => new Date(year, month, day + nth * Math.ceil(least / DAY));
  const monday = day - ((start.getDay() + 6) % 7);
  if (least <= 14 * DAY) return (nth) => new Date(year, month, monday + 7 * nth * Math.ceil(least / 7 / DAY));
  const months = MONTHS.find((count) => count * 31 * DAY >= least) ?? 12_000;
  return (nth) => new Date(new Date(2000, 0).setFullYear(year, nth * months));
}

export function timeTicks(since: number, until: number, most: number): { at: number; label: string }[] {
  const least = (until - since) / most;
  const timeOf = spacing(new Date(since), least);
  const ticks = new Set<number>();
  for (let nth = 0; timeOf(nth).getTime() <= until; nth++) ticks.add(timeOf(nth).getTime());
  return [...ticks]
    .filter((at) => at >= since)
    .map((at) => {
      const { month, day, year, hour, minute } = timeParts(at);
      if (least > 14 * DAY) return { at, label: month === "Jan" ? `${year}` : `${month}` };
      if (least > 12 * HOUR) return { at, label: `${month} ${day}` };
      return { at, label: hour === "00" && minute === "00" ? `${month} ${day}` : `${hour}:${minute}` };
    });
}

/** From 0 to the first round amount that is not below `highest`. */
export function amountTicks(highest: number): number[] {
  const least = (highest || 1) / 4;
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  return Array.from({ length: Math.ceil((highest || 1) / step) + 1 }, (_, nth) => Number((nth * step).toPrecision(6)));
}
