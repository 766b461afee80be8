// When this browser last had the fleet page in view.
import { useCallback, useEffect, useState } from "react";

const [SEEN, UNREAD] = ["warren.fleet-seen", "warren.fleet-unread-since"];
const NEW_SINCE = "warren.problems-new-since";
/** Coming back sooner, as from a rabbit's page, is the same visit. */
const SAME_VISIT = 30 * 60_000;

export type Absence = { since: string; until: string };

/** What is noted as unread stays so until it is dismissed, or the visit ends. */
export const keepUnread = (since: string | null) =>
  since ? localStorage.setItem(UNREAD, since) : localStorage.removeItem(UNREAD);

/** `absence` is null at a first visit. A problem counts as new from `newSince` on, for the rest of the visit. */
export function useLastVisit() {
  const [newSince, setNewSince] = useState<string | null>(null);
  const markSeen = useCallback(() => {
    localStorage.setItem(NEW_SINCE, new Date().toISOString());
    setNewSince(localStorage.getItem(NEW_SINCE));
  }, []);
  const [absence, setAbsence] = useState<Absence | null>(null);
  useEffect(() => {
    let arriving = true;
    function look() {
      if (document.hidden) return;
      const [seen, until] = [localStorage.getItem(SEEN), new Date().toISOString()];
      const isNewVisit = seen !== null && Date.parse(until) - Date.parse(seen) > SAME_VISIT;
      if (isNewVisit) keepUnread(null);
      if (seen && (arriving || isNewVisit)) setAbsence({ since: localStorage.getItem(UNREAD) ?? seen, until });
      if (isNewVisit || !localStorage.getItem(NEW_SINCE)) localStorage.setItem(NEW_SINCE, seen ?? until);
      setNewSince(localStorage.getItem(NEW_SINCE));
      arriving = false;
      localStorage.setItem(SEEN, until);
    }
    const leave = () => !document.hidden && localStorage.setItem(SEEN, new Date().toISOString());
    const [first, timer] = [setTimeout(look), setInterval(look, 5000)];
    document.addEventListener("visibilitychange", look);
    addEventListener("beforeunload", leave);
    return () => {
      leave();
      clearTimeout(first);
      clearInterval(timer);
      document.removeEventListener("visibilitychange", look);
      removeEventListener("beforeunload", leave);
    };
  }, []);
  return { absence, newSince, markSeen };
}
