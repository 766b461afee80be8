// The one form in which a person reads a time: "Thu Jan 7, 08:00", with the year if it is far off.

const formats = new Map<string | undefined, Intl.DateTimeFormat>();

/** A time's weekday, day, hour and so on, as text. With no `zone`, the browser's or the process's own zone is used. */
export function timeParts(time: number, zone?: string): Partial<Record<Intl.DateTimeFormatPartTypes, string>> {
  // A cached format keeps the zone that it was made in, while Node's default zone changes as soon as TZ is set. So on
  // the server, TZ is part of the cache key.
  const key = zone ?? (typeof window === "undefined" ? process.env.TZ : undefined);
  const format =
    formats.get(key) ??
    new Intl.DateTimeFormat("en-US", {
      weekday: "short",
      year: "numeric",
      month: "short",
      day: "numeric",
      hour: "2-digit",
      minute: "2-digit",
      second: "2-digit",
      hourCycle: "h23",
      timeZoneName: "short",
      timeZone: zone,
    });
  formats.set(key, format);
  return Object.fromEntries(format.formatToParts(time).map(({ type, value }) => [type, value]));
}

const HALF_A_YEAR = 183 * 86_400_000;

/** The year is left out within half a year of `now`, where a day and month can mean only one date. */
export function timeText(time: number, now: number, zone?: string): string {
  const { weekday, month, day, year, hour, minute } = timeParts(time, zone);
  return `${weekday} ${month} ${day}${Math.abs(time - now) > HALF_A_YEAR ? ` ${year}` : ""}, ${hour}:${minute}`;
}

/** For a message, whose readers may be anywhere: "Thu Jan 7, 08:00 PST". */
export const zonedTimeText = (time: number, now: number, zone?: string) =>
  `${timeText(time, now, zone)} ${timeParts(time, zone).timeZoneName}`;

/** The long form, with year, seconds and zone: "Thu Jan 7 2027, 08:00:12 PST". */
export function wholeTimeText(time: number, zone?: string): string {
  const { weekday, month, day, year, hour, minute, second, timeZoneName } = timeParts(time, zone);
  return `${weekday} ${month} ${day} ${year}, ${hour}:${minute}:${second} ${timeZoneName}`;
}
