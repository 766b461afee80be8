// The weeks that lead up to the demo's fleet as it stands: a firmware roll, a rabbit that keeps failing, dead drives and
// the odd repair. Warren was watching throughout.
import { present } from "@/lib/common/collections";
import { writeCause } from "@/lib/record/history/cause-table";
import { EVER } from "@/lib/record/history/gaps";
import { deadDrives } from "@/lib/model/hardware/drives";
import { compareNames } from "@/lib/model/hostlists/hostlist";
import { isCauseKind, reasonOf } from "@/lib/model/outages/outage";
import type { Period } from "@/lib/model/outages/outages";
import { addIncidents, ENTRIES } from "./past/incidents";
import { addEntry, DAY, type PastNeeds } from "./past/past";
import { addRoll } from "./past/roll";
import { addSpace } from "./past/space";

const WATCHED_FOR = 40 * DAY;

/** What is out now has been watched since it began. */
function backdateOutages(needs: PastNeeds, rabbit: string, now: number): Period[] {
  const beginnings = needs.history.openCauses(rabbit).map((cause) => {
    const seenAt = Math.max(cause.beganAt ?? cause.seenAt, now - 2 * DAY);
    writeCause(needs.database, rabbit, { ...cause, seenAt }, cause);
    const [beginning] = (isCauseKind(cause.kind) && ENTRIES[cause.kind]) || [];
    if (beginning) addEntry(needs, seenAt, rabbit, { ...beginning, actor: cause.by, reason: reasonOf(cause)?.text });
    return seenAt;
  });
  return beginnings.length > 0 ? [{ since: Math.min(...beginnings), until: Infinity }] : [];
}

function writePast(needs: PastNeeds): void {
  const { history, database, clock, cache } = needs;
  const now = clock.now();
  const fleet = present([...history.stays().keys()].sort(compareNames).map((name) => cache.rabbit(name)));
  const outages = [
    ...addIncidents(needs, fleet, now),
    ...addRoll(needs, fleet, now),
    ...fleet.flatMap(({ name }) => backdateOutages(needs, name, now)),
  ];
  addSpace(needs, fleet, outages, { since: now - WATCHED_FOR, until: now });
  database.run("UPDATE gaps SET to_at = ? WHERE from_at = ?", [now - WATCHED_FOR, EVER]);
}

/** The cluster does not tell when a drive died. The exhibits date its problem back, and the rest of the past follows. */
function followDeadDrive(needs: PastNeeds): void {
  needs.problems.on("changed", ({ code, number, rabbit: name, since }, before) => {
    const rabbit = code === "failed-drive" && before && since < before.since && name && needs.cache.rabbit(name);
    if (!rabbit) return;
    const time = Date.parse(since);
    needs.database.run("UPDATE drive_failures SET failed_at = ? WHERE problem = ?", [time, number]);
    for (const { slot, status } of deadDrives(rabbit))
      addEntry(needs, time, rabbit.name, { action: "health", message: `Now: drive ${slot} ${status}.` });
  });
}

/** It waits for Warren's first look at the fleet. */
export function giveDemoHistory(needs: PastNeeds): void {
  const { history, database } = needs;
  function give() {
    database.transaction(() => writePast(needs));
    history.load();
  }
  followDeadDrive(needs);
  if (history.begins === null) history.once("begun", give);
  else give();
}
