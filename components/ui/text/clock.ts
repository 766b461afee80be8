import { useSyncExternalStore } from "react";

const listeners = new Set<() => void>();
let timer: ReturnType<typeof setInterval> | undefined;

/** One timer serves all the times on a page. */
function everySecond(listener: () => void) {
  if (listeners.size === 0) timer = setInterval(() => listeners.forEach((tick) => tick()), 1000);
  listeners.add(listener);
  return () => {
    listeners.delete(listener);
    if (listeners.size === 0) clearInterval(timer);
  };
}

/**
 * Calls `read` every second, and renders again when its result changes. `onServer` is used for the server's render and
 * for hydration, where the viewer's time zone is not known.
 */
export const useClock = <Value>(read: () => Value, onServer = read) =>
  useSyncExternalStore(everySecond, read, onServer);

const ZONE = new Intl.DateTimeFormat().resolvedOptions().timeZone;

/** The viewer's time zone, such as America/Los_Angeles. */
export const useZone = () =>
  useClock(
    () => ZONE,
    () => "UTC",
  );

/** The time now, which moves on once a minute. */
export const useMinute = () => useClock(() => Math.floor(Date.now() / 60_000) * 60_000);
