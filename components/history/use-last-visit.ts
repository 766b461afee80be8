// Remembers in localStorage when this browser last showed the fleet page, for the panel "Since your last visit" and the
// "New" marks in the list. The stored times are the server's, since a browser's clock can be wrong.
import { useCallback, useEffect, useEffectEvent, useRef, useState } from "react";
import type { ReplyOf } from "@/lib/server/api/endpoints";
import { read } from "@/components/live/api";
import { useIsLive, usePushed } from "@/components/live/hooks";

/** When the page was last in view. */
const SEEN = "warren.fleet-seen";
/** The start of a digest that has been shown but not dismissed. */
const UNREAD = "warren.fleet-unread-since";
/** A problem that began or worsened after this time is marked as new. */
const NEW_SINCE = "warren.problems-new-since";
/** Coming back within this time, such as from a rabbit's page, counts as the same visit. */
const SAME_VISIT = 30 * 60_000;
const REMEMBER_EVERY = 5000;
/** A shorter gap in Warren's watching, such as a restart, is not worth a mention. */
export const SECONDS_WORTH_TELLING = 300;

export type Digest = ReplyOf<"digest"> & { since: string };

const hasNews = ({ lines, unwatchedSeconds }: Digest) => lines.length > 0 || unwatchedSeconds > SECONDS_WORTH_TELLING;

/**
 * What has happened since the page was last in view. If the last digest was not dismissed, this one starts where that
 * did.
 */
async function readDigest(): Promise<Digest> {
  const since = localStorage.getItem(UNREAD) ?? localStorage.getItem(SEEN);
  const digest = await read("/digest", { since });
  return { ...digest, since: since ?? digest.until };
}

/** `digest` is null if there is no news. A problem raised after `newSince` counts as new for the rest of the visit. */
export function useLastVisit() {
  const [digest, setDigest] = useState<Digest | null>(null);
  const [newSince, setNewSince] = useState<string | null>(null);
  /**
   * The server's time and `performance.now()` at one moment, from which the server's time is worked out later. Null
   * until the digest has been read, so that nothing is marked as seen before that.
   */
  const clocks = useRef<{ server: number; own: number } | null>(null);
  const serverTime = useCallback(() => {
    const both = clocks.current;
    return both && new Date(both.server + performance.now() - both.own).toISOString();
  }, []);

  const arrive = useEffectEvent((news: Digest) => {
    const seen = localStorage.getItem(SEEN) ?? news.until;
    const isNewVisit = Date.parse(news.until) - Date.parse(seen) > SAME_VISIT;
    if (isNewVisit || !localStorage.getItem(NEW_SINCE)) localStorage.setItem(NEW_SINCE, seen);
    setNewSince(localStorage.getItem(NEW_SINCE));
    if (hasNews(news)) localStorage.setItem(UNREAD, news.since);
    setDigest(hasNews(news) ? news : null);
    localStorage.setItem(SEEN, news.until);
    clocks.current = { server: Date.parse(news.until), own: performance.now() };
  });

  // A page that has lost its event stream shows nothing new, so that time counts as time away.
  const lostSince = usePushed("lostSince");
  const rememberSeen = useEffectEvent(() => {
    const now = serverTime();
    // A silent stream is declared lost only after a while. The page showed nothing new in that time, so it is taken
    // off.
    const silentFor = lostSince ? Date.now() - Date.parse(lostSince) : 0;
    if (now) localStorage.setItem(SEEN, new Date(Date.parse(now) - silentFor).toISOString());
  });
  const live = useIsLive();
  useEffect(() => {
    if (!live) return undefined;
    let isOver = false;
    let isReading = false;
    function leave() {
      rememberSeen();
      clocks.current = null;
    }
    function update() {
      if (document.hidden) return leave();
      if (clocks.current) return rememberSeen();
      if (isReading) return;
      isReading = true;
      void readDigest()
        .then((news) => {
          if (!isOver && !document.hidden) arrive(news);
        })
        // The next update tries again, and nothing is marked as seen meanwhile.
        .catch(() => undefined)
        .finally(() => (isReading = false));
    }
    const first = setTimeout(update);
    const timer = setInterval(update, REMEMBER_EVERY);
    document.addEventListener("visibilitychange", update);
    addEventListener("pagehide", leave);
    return () => {
      isOver = true;
      leave();
      clearTimeout(first);
      clearInterval(timer);
      document.removeEventListener("visibilitychange", update);
      removeEventListener("pagehide", leave);
    };
  }, [live, serverTime]);

  const markSeen = useCallback(() => {
    const now = serverTime();
    if (!now) return;
    localStorage.setItem(NEW_SINCE, now);
    setNewSince(now);
  }, [serverTime]);
  const dismiss = useCallback(() => {
    localStorage.removeItem(UNREAD);
    setDigest(null);
  }, []);
  return { digest, dismiss, newSince, markSeen };
}
