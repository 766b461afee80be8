// When this browser last had the fleet page in view. Every time here is the server's, as a browser's clock can be wrong.
import { useCallback, useEffect, useEffectEvent, useRef, useState } from "react";
import type { ReplyOf } from "@/lib/server/api/endpoints";
import { read } from "@/components/live/api";
import { useIsLive, usePushed } from "@/components/live/hooks";

const [SEEN, UNREAD] = ["warren.fleet-seen", "warren.fleet-unread-since"];
const NEW_SINCE = "warren.problems-new-since";
/** Coming back sooner, as from a rabbit's page, is the same visit. */
const SAME_VISIT = 30 * 60_000;
const REMEMBER_EVERY = 5000;
/** A restart is no news. */
export const SECONDS_WORTH_TELLING = 300;

export type Digest = ReplyOf<"digest"> & { since: string };

const hasNews = ({ lines, unwatchedSeconds }: Digest) => lines.length > 0 || unwatchedSeconds > SECONDS_WORTH_TELLING;

/** What has happened since the page was last in view, or since what it showed then and nobody dismissed. */
async function readDigest(): Promise<Digest> {
  const since = localStorage.getItem(UNREAD) ?? localStorage.getItem(SEEN);
  const digest = await read("/digest", { since });
  return { ...digest, since: since ?? digest.until };
}

/** `digest` is null with no news. A problem counts as new from `newSince` on, for the rest of the visit. */
export function useLastVisit() {
  const [digest, setDigest] = useState<Digest | null>(null);
  const [newSince, setNewSince] = useState<string | null>(null);
  /** The server's time and this tab's own, at the same moment. Null until what was missed has been read. */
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

  // A page that has lost its stream shows nothing new, so that time counts as away too.
  const lostSince = usePushed("lostSince");
  const rememberSeen = useEffectEvent(() => {
    const now = serverTime();
    // A silent stream is given up only after a while, in which nothing was shown.
    const silentFor = lostSince ? Date.now() - Date.parse(lostSince) : 0;
    if (now) localStorage.setItem(SEEN, new Date(Date.parse(now) - silentFor).toISOString());
  });
  const live = useIsLive();
  useEffect(() => {
    if (!live) return undefined;
    let [isOver, isReading] = [false, false];
    function leave() {
      rememberSeen();
      clocks.current = null;
    }
    function look() {
      if (document.hidden) return leave();
      if (clocks.current) return rememberSeen();
      if (isReading) return;
      isReading = true;
      void readDigest()
        .then((news) => isOver || document.hidden || arrive(news))
        // The next look tries again, and nothing has been marked as seen meanwhile.
        .catch(() => undefined)
        .finally(() => (isReading = false));
    }
    const [first, timer] = [setTimeout(look), setInterval(look, REMEMBER_EVERY)];
    document.addEventListener("visibilitychange", look);
    addEventListener("pagehide", leave);
    return () => {
      isOver = true;
      leave();
      clearTimeout(first);
      clearInterval(timer);
      document.removeEventListener("visibilitychange", look);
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
