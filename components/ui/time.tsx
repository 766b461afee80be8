import { useSyncExternalStore } from "react";
import { duration } from "@/lib/common/words";

function everySecond(tick: () => void) {
  const timer = setInterval(tick, 1000);
  return () => clearInterval(timer);
}

const useClock = (read: () => string, onServer = read) => useSyncExternalStore(everySecond, read, onServer);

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
export const Expected = ({ time }: { time: string }) => (
  <>
    at <Clock time={time} /> (<Relative time={time} words={(span, passed) => (passed ? "now" : `in ${span}`)} />)
  </>
);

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
