// A weekly maintenance window, such as "Mon-Fri 22:00-06:00 America/Los_Angeles". Its times are local to that zone, and
// so follow daylight saving time.
import { Temporal } from "temporal-polyfill";
import { Refusal } from "@/lib/common/refusal";

/**
 * `days` are those on which the window opens, with Monday as 1. `opens` and `closes` are minutes after that day's
 * midnight, so `closes` is over 24 hours for a window that ends on the next day.
 */
export type Window = { days: number[]; opens: number; closes: number; zone: string };
/** One stretch of time for which a window is open, in milliseconds since 1970. */
export type Opening = { from: number; until: number };

const DAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const A_DAY = 24 * 60;
const EXAMPLE = "Mon-Fri 22:00-06:00 America/Los_Angeles";

const bad = (cause: string) => new Refusal(400, "bad-window", `${cause} A window looks like "${EXAMPLE}".`);

function dayOf(word: string): number {
  const day = word.length < 3 ? 0 : DAYS.findIndex((name) => name.startsWith(word.toLowerCase())) + 1;
  if (day === 0) throw bad(`"${word}" is not a day of the week.`);
  return day;
}

function daysIn(text: string): number[] {
  const parts = text.split(/[\s,;]+/).filter(Boolean);
  return (parts.length > 0 ? parts : ["Mon-Sun"]).flatMap((part) => {
    const [first = 1, last = first, extra] = part.split("-").map(dayOf);
    if (extra) throw bad(`"${part}" is not a range of days.`);
    // A range may wrap around the end of the week, as Fri-Mon does.
    const length = ((last - first + 7) % 7) + 1;
    return Array.from({ length }, (_, at) => ((first - 1 + at) % 7) + 1);
  });
}

function minutesIn(text: string): number {
  const [hours = NaN, minutes = NaN] = text.split(":").map(Number);
  if (!(minutes < 60 && hours * 60 + minutes <= A_DAY)) throw bad(`"${text}" is not a time of day.`);
  return hours * 60 + minutes;
}

function zoneIn(text: string): string {
  if (!text) throw bad("The window has no time zone.");
  try {
    return Temporal.Instant.fromEpochMilliseconds(0).toZonedDateTimeISO(text).timeZoneId;
  } catch {
    throw bad(`"${text}" is not a time zone.`);
  }
}

export function parseWindow(text: string): Window {
  const tidy = text.trim().replaceAll(/\s*[-–—]\s*/g, "-");
  if (!tidy) throw bad("The window is empty.");
  const [, days = "", from, to, zone = ""] = /^(\D*)(\d\d?:\d\d)-(\d\d?:\d\d)(?:[\s,;]+(.*))?$/s.exec(tidy) ?? [];
  if (!from || !to) throw bad("The window needs a start and an end, each as hours:minutes on a 24-hour clock.");
  const [opens, closes] = [minutesIn(from), minutesIn(to)];
  if (opens === A_DAY) throw bad("A window cannot open at 24:00. Give the next day and 00:00.");
  if (opens === closes)
    throw bad(`The window is empty, as it opens and closes at ${from}. A whole day is 00:00-24:00.`);
  return { days: daysIn(days), opens, closes: closes > opens ? closes : closes + A_DAY, zone: zoneIn(zone) };
}

/**
 * The moment of a local time. If daylight saving skips that time, this is the moment at which the clocks change. If it
 * repeats that time, this is the first of the two.
 */
function instantOf(day: Temporal.PlainDate, minutes: number, zone: string): number {
  const wall = day.toPlainDateTime().add({ minutes });
  const earlier = wall.toZonedDateTime(zone, { disambiguation: "earlier" });
  const isSkipped = !earlier.toPlainDateTime().equals(wall);
  const clockChange = isSkipped ? earlier.getTimeZoneTransition("next") : null;
  return (clockChange ?? earlier).epochMilliseconds;
}

/** Yields the window's openings without end, starting with the one that contains `time` or else the next. */
export function* openingsFrom({ days, opens, closes, zone }: Window, time: number): Generator<Opening, never> {
  const today = Temporal.Instant.fromEpochMilliseconds(Math.floor(time)).toZonedDateTimeISO(zone).toPlainDate();
  // Start with yesterday, whose opening may last past midnight.
  for (let day = today.subtract({ days: 1 }); ; day = day.add({ days: 1 })) {
    if (!days.includes(day.dayOfWeek)) continue;
    const [from, until] = [instantOf(day, opens, zone), instantOf(day, closes, zone)];
    if (until > from && until > time) yield { from, until };
  }
}
