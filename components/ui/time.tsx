"use client";
import { useSyncExternalStore } from "react";
import { duration } from "@/lib/common/words";

function everySecond(tick: () => void) {
  const timer = setInterval(tick, 1000);
  return () => clearInterval(timer);
}

const useClock = <Value,>(read: () => Value, onServer = read) => useSyncExternalStore(everySecond, read, onServer);

/** Sweden's way of writing a time happens to be ISO 8601, in the browser's own zone. */
const LOCAL = new Intl.DateTimeFormat("sv-SE", { dateStyle: "short", timeStyle: "medium" });

/** `words` gets the distance from now, and whether the time has passed. */
export function Relative({ time, words }: { time: string; words: (span: string, passed: boolean) => string }) {
  const text = useClock(() => {
    const elapsed = Date.now() - Date.parse(time);
    return words(duration(Math.abs(elapsed)), elapsed >= 0);
  });
  return (
    <time dateTime={time} title={time} suppressHydrationWarning className="whitespace-nowrap">
      {text}
    </time>
  );
}

export const Ago = ({ time }: { time: string }) => (
  <Relative time={time} words={(span, passed) => (passed ? `${span} ago` : "just now")} />
);

const WITH_ZONE = new Intl.DateTimeFormat("en-US", {
  weekday: "short",
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  hourCycle: "h23",
  timeZoneName: "short",
});

/** A time that is planned or expected, in the viewer's zone and naming it: "Tue, Dec 29, 22:00 PST (in 2d 4h)". */
export function Expected({ time }: { time: string }) {
  const text = useClock(
    () => WITH_ZONE.format(new Date(time)),
    () => time,
  );
  return (
    <>
      <time dateTime={time} title={time} className="whitespace-nowrap">
        {text}
      </time>{" "}
      <span className="whitespace-nowrap">
        (<Relative time={time} words={(span, passed) => (passed ? `${span} ago` : `in ${span}`)} />)
      </span>
    </>
  );
}

/** The server writes a time in a sentence as "2027-01-05 22:00 UTC", as it does not know the viewer's zone. */
export const WithLocalTimes = ({ text }: { text: string }) =>
  text.split(/(\d{4}-\d\d-\d\d \d\d:\d\d UTC)/).map((part, at) => {
    const time = part.replace(" ", "T").replace(" UTC", ":00Z");
    return at % 2 === 1 && Date.parse(time) ? <Expected key={at} time={time} /> : part;
  });

/** The viewer's, such as America/Los_Angeles. The server, which renders first, does not know it. */
export const useZone = () =>
  useClock(
    () => WITH_ZONE.resolvedOptions().timeZone,
    () => "UTC",
  );

/** The time now, which moves on once a minute. */
export const useMinute = () => useClock(() => Math.floor(Date.now() / 60_000) * 60_000);

export function Clock({ time }: { time: string }) {
  const text = useClock(
    () => LOCAL.format(new Date(time)),
    () => time,
  );
  return (
    <time dateTime={time} title={time} className="whitespace-nowrap">
      {text}
    </time>
  );
}
