// Invents the weeks before the demo starts, as if Warren had been watching: a firmware roll, a rabbit that keeps
// failing, dead drives and a few repairs.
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

/** Dates the rabbit's open causes back, as if Warren had seen each begin. Returns the period that it has been out. */
function backdateOutages(needs: PastNeeds, rabbit: string, now: number): Period[] {
  const beginnings = needs.history.openCauses(rabbit).map((cause) => {
    const seenAt = Math.max(cause.beganAt ?? cause.seenAt, now - 2 * DAY);
    writeCause(needs.database, rabbit, { ...cause, seenAt }, cause);
    const entries = isCauseKind(cause.kind) ? ENTRIES[cause.kind] : undefined;
    const beginning = entries?.[0];
    if (beginning) addEntry(needs, seenAt, rabbit, { ...beginning, actor: cause.by, reason: reasonOf(cause)?.text });
    return seenAt;
  });
  return beginnings.length > 0 ? [{ since: Math.min(...beginnings), until: Infinity }] : [];
}

function writePast(needs: PastNeeds): void {
  const { history, database, clock, cache } = needs;
  const now = clock.now();
  const fleet = present([...history.timesInFleet().keys()].sort(compareNames).map((name) => cache.rabbit(name)));
  const outages = [
    ...addIncidents(needs, fleet, now),
    ...addRoll(needs, fleet, now),
    ...fleet.flatMap(({ name }) => backdateOutages(needs, name, now)),
  ];
  addSpace(needs, fleet, outages, { since: now - WATCHED_FOR, until: now });
  database.run("UPDATE gaps SET to_at = ? WHERE from_at = ?", [now - WATCHED_FOR, EVER]);
}

/**
 * The cluster does not say when a drive died. exhibits.ts dates the dead drive's problem back, and this then gives the
 * drive failure and its audit entries the same earlier time.
 */
function followDeadDrive(needs: PastNeeds): void {
  needs.problems.on("changed", ({ code, number, rabbit: name, since }, before) => {
    const isBackdated = before && since < before.since;
    if (code !== "failed-drive" || !isBackdated || !name) return;
    const rabbit = needs.cache.rabbit(name);
    if (!rabbit) return;
    const time = Date.parse(since);
    needs.database.run("UPDATE drive_failures SET failed_at = ? WHERE problem = ?", [time, number]);
    for (const { slot, status } of deadDrives(rabbit))
      addEntry(needs, time, rabbit.name, { action: "health", message: `Now: drive ${slot} ${status}.` });
  });
}

/** Writes the invented past once Warren has first seen the fleet, since it is made to fit the rabbits as they are. */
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
