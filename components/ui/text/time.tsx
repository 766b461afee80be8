"use client";
import { timeText, wholeTimeText } from "@/lib/common/time-text";
import { duration } from "@/lib/common/words";
import { useClock } from "./clock";
import { unbroken } from "./unbroken";

const fromNow = (time: number, now: number) =>
  time > now ? `in ${duration(time - now)}` : `${duration(now - time)} ago`;

/**
 * The ways to write a time. "age" and "ago" are for past events, and never read as the future, even if the browser's
 * clock is behind the server's.
 */
const FORMS = {
  date: timeText,
  age: (time: number, now: number) => duration(now - time),
  ago: (time: number, now: number) => (time > now ? "just now" : fromNow(time, now)),
  "from-now": fromNow,
  expected: (time: number, now: number, zone?: string) => `${timeText(time, now, zone)} (${fromNow(time, now)})`,
};

type Props = { at: string | number; as?: keyof typeof FORMS };

/**
 * Draws a time in the viewer's zone, and keeps it current. Use it for all times. Its tooltip adds the year, second and
 * zone.
 */
export function Time({ at, as = "date" }: Props) {
  const date = new Date(at);
  const time = date.getTime();
  const text = useClock(
    () => FORMS[as](time, Date.now()),
    () =>
      as === "date" || as === "expected" ? `${timeText(time, Date.now(), "UTC")} UTC` : FORMS[as](time, Date.now()),
  );
  return (
    <time
      dateTime={date.toISOString()}
      onPointerEnter={({ currentTarget }) => (currentTarget.title = wholeTimeText(time))}
      suppressHydrationWarning
      className={unbroken(text)}
    >
      {text}
    </time>
  );
}
