// When a request may begin on a rabbit, going by its start time and its window. Times are milliseconds since 1970.
import { LRUCache } from "lru-cache";
import { isoTime } from "@/lib/common/clock";
import type { Waiting } from "@/lib/maintenance/actions/progress";
import type { Request, Timing } from "@/lib/maintenance/actions/situation";
import { type Opening, openingsFrom, parseWindow } from "./window";

/** The last opening found for each window. Time zone arithmetic is slow, and every waiting step asks for it. */
const lastFound = new LRUCache<string, Opening & { asked: number }>({ max: 100 });

/** The opening of the window that contains `time`, or else the next one. Throws if the window is malformed. */
export function openingAt(window: string, time: number): Opening {
  const kept = lastFound.get(window);
  if (kept && kept.asked <= time && time < kept.until) return kept;
  const opening = openingsFrom(parseWindow(window), time).next().value;
  lastFound.set(window, { ...opening, asked: time });
  return opening;
}

/** A time as it is written in a sentence. Pages recognize this form, and show it in the viewer's zone. */
export const utc = (time: number) => `${isoTime(time).slice(0, 16).replace("T", " ")} UTC`;

/** The first moment from `now` that is both past the start time and inside the window. */
export function firstStartOf({ notBefore, window }: Timing, now: number): number {
  const start = Math.max(now, notBefore ? Date.parse(notBefore) : now);
  return window ? Math.max(start, openingAt(window, start).from) : start;
}

/** Undefined once the start time has come and the window is open. */
export function waitForTime({ notBefore, window }: Request, now: number): Waiting | undefined {
  const start = notBefore ? Date.parse(notBefore) : -Infinity;
  if (now < start) return { on: "start", waitsFor: `its start time, ${utc(start)}`, expectedAt: start };
  const opens = window ? openingAt(window, now).from : -Infinity;
  return now < opens ? { on: "window", waitsFor: `its window, ${window}`, expectedAt: opens } : undefined;
}
