// When this browser last had the fleet page in view.
import { useEffect, useState } from "react";

const [SEEN, UNREAD] = ["warren.fleet-seen", "warren.fleet-unread-since"];
/** Coming back sooner, as from a rabbit's page, is the same visit. */
const SAME_VISIT = 30 * 60_000;

export type Absence = { since: string; until: string };

/** What is noted as unread stays so until it is dismissed, or the visit ends. */
export const keepUnread = (since: string | null) =>
  since ? localStorage.setItem(UNREAD, since) : localStorage.removeItem(UNREAD);

/** Null at a first visit. */
export function useLastVisit(): Absence | null {
  const [absence, setAbsence] = useState<Absence | null>(null);
  useEffect(() => {
    let arriving = true;
    function look() {
      if (document.hidden) return;
      const [seen, until] = [localStorage.getItem(SEEN), new Date().toISOString()];
      const isNewVisit = seen !== null && Date.parse(until) - Date.parse(seen) > SAME_VISIT;
      if (isNewVisit) keepUnread(null);
      if (seen && (arriving || isNewVisit)) setAbsence({ since: localStorage.getItem(UNREAD) ?? seen, until });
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
  return absence;
}
