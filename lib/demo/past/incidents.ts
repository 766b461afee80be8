// The faults of the demo's invented past. Each becomes a closed problem, with its outage and its audit entries.
import { saveFailures } from "@/lib/record/history/drive-failures";
import { readyDrives } from "@/lib/model/hardware/drives";
import type { CauseKind } from "@/lib/model/outages/outage";
import type { Period } from "@/lib/model/outages/outages";
import { closedBy, raised, withNote } from "@/lib/model/problems/advance";
import { type Code, idOf, type Problem } from "@/lib/model/problems/problem";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import { timedOut } from "@/lib/demo/fleet/demo-trouble";
import { fluxId } from "@/lib/demo/fleet/jobs";
import { FIRMWARE } from "@/lib/demo/fleet/rabbits";
import { addEntry, addOutage, DAY, type EntryFields, HOUR, MINUTE, type PastNeeds, type PastOutage } from "./past";
import { OLDER_FIRMWARE, ROLL_BEGAN_AGO } from "./roll";

const byNnfTool = { manager: "OpenAPI-Generator", via: "nnf rabbit" };
const REBOOT = { action: "came-back", message: "It has rebooted." };

/** The audit entries with which an outage of each kind begins and ends. */
export const ENTRIES: Partial<Record<CauseKind, [began: EntryFields, ended: EntryFields]>> = {
  drained: [
    { action: "drain", actor: "operator", ...byNnfTool },
    { action: "undrain", actor: "operator", ...byNnfTool },
  ],
  disabled: [
    { action: "disable", actor: "night-shift", ...byNnfTool },
    { action: "enable", actor: "operator", ...byNnfTool },
  ],
  flux: [
    { action: "disable", manager: "OpenAPI-Generator", via: "Flux" },
    { action: "enable", actor: "night-shift", ...byNnfTool },
  ],
  offline: [{ action: "went-offline" }, REBOOT],
  fenced: [
    { action: "health", message: "Now: a reboot is required." },
    { action: "health", message: "No longer: a reboot is required." },
  ],
};

type Incident = Period & { needs: PastNeeds; rabbit: Rabbit; isBeforeRoll: boolean };

/** Stores an outage that lasts from `since` to the end of the incident, with its two audit entries. */
function outage({ needs, rabbit, until }: Incident, kind: CauseKind, since: number, reason?: string): PastOutage[] {
  const [first, last] = ENTRIES[kind] ?? [];
  if (!first || !last) return [];
  addEntry(needs, since, rabbit.name, { ...first, reason });
  addEntry(needs, until, rabbit.name, last);
  const creditOf = ({ actor = null, via }: EntryFields) => ({ by: actor, via: via ?? null });
  const past = { rabbit: rabbit.name, kind, since, until, reason, began: creditOf(first), ended: creditOf(last) };
  addOutage(needs, past);
  return [past];
}

/** Stores a problem that lasts as long as the incident and is then closed, and returns it as stored. */
function problem({ needs, rabbit, since, until }: Incident, code: Code, text: string, note?: string): Problem {
  const opened = { ...raised(undefined, rabbit.name, code, { text }, since), needsClosing: false };
  const notedAt = since + 25 * MINUTE;
  needs.problems.put(closedBy(note ? withNote(opened, "operator", note, notedAt) : opened, null, until));
  const fields = { source: "warren", outcome: "done", action: "note", actor: "operator" } as const;
  if (note) addEntry(needs, notedAt, rabbit.name, { ...fields, reason: note, message: `${text}.` });
  return needs.problems.closedAs(idOf(rabbit.name, code))[0] ?? opened;
}

/** Invents a drive that died, and whose replacement is the drive that is in the slot now. */
function deadDrive(incident: Incident): PastOutage[] {
  const { needs, rabbit, since, until, isBeforeRoll } = incident;
  const drives = readyDrives(rabbit);
  const fitted = drives[Math.floor(since / DAY) % drives.length];
  if (!fitted) return [];
  const { slot } = fitted;
  const serialNumber = `Y${since.toString(16).toUpperCase()}`;
  const firmware =
    isBeforeRoll && fitted.firmware === FIRMWARE && !rabbit.standing?.length ? OLDER_FIRMWARE : fitted.firmware;
  const text = `The drive in slot ${slot} is dead`;
  const stored = problem(incident, "failed-drive", text, "Drive ordered");
  saveFailures(needs.database, stored, [{ ...fitted, serialNumber, firmware }], since);
  addEntry(needs, since, rabbit.name, { action: "health", message: `Now: drive ${slot} Offline.` });
  const message = `Slot ${slot} now holds ${fitted.serialNumber} with firmware ${firmware}, in place of ${serialNumber}.`;
  addEntry(needs, until - 10 * MINUTE, rabbit.name, { action: "drive", message });
  return outage(incident, "drained", until - 1.5 * HOUR, `Replace the drive in slot ${slot}`);
}

const INCIDENTS = {
  "failed-drive": deadDrive,
  offline(incident) {
    problem(incident, "offline", "Offline, and nobody took it out");
    return outage(incident, "offline", incident.since);
  },
  "disabled-by-flux"(incident) {
    problem(incident, "disabled-by-flux", "Flux disabled it and will not enable it again");
    return outage(incident, "flux", incident.since, timedOut(`fluxjob-${fluxId(new Date(incident.since - HOUR), 1)}`));
  },
  "failed-link"(incident) {
    problem(
      incident,
      "failed-link",
      `No PCIe link to ${incident.rabbit.computes[3]?.name}`,
      "The cable needs reseating",
    );
    return outage(incident, "disabled", incident.until - 4 * HOUR, "Reseat a PCIe cable");
  },
  "reboot-required"(incident) {
    problem(incident, "reboot-required", "Fenced: a reboot is required");
    addEntry(incident.needs, incident.until - MINUTE, incident.rabbit.name, { action: "rebooted" });
    return outage(incident, "fenced", incident.since);
  },
} satisfies Partial<Record<Code, (incident: Incident) => PastOutage[]>>;

/**
 * Oldest first. No incident overlaps another, the roll or the last two days. `rabbit` is an index into the fleet, and
 * the one at index 2 keeps failing.
 */
const CALENDAR: [daysAgo: number, code: keyof typeof INCIDENTS, rabbit: number, hours: number][] = [
  [34, "disabled-by-flux", 5, 9],
  [33, "offline", 2, 1],
  [32.6, "failed-drive", 14, 44],
  [29, "failed-link", 23, 20],
  [27, "offline", 2, 2],
  [26, "disabled-by-flux", 32, 3],
  [24.6, "failed-drive", 41, 29],
  [22, "reboot-required", 50, 0.6],
  [20.5, "disabled-by-flux", 59, 7],
  [19, "offline", 2, 3],
  [18, "failed-drive", 12, 71],
  [14, "failed-link", 44, 9],
  [12, "offline", 2, 1],
  [11.3, "failed-drive", 34, 26],
  [9, "offline", 2, 2],
  [8, "disabled-by-flux", 20, 11],
  [6.95, "failed-drive", 29, 22],
  [4.9, "offline", 2, 3],
  [4.6, "failed-link", 38, 7],
  [4.2, "disabled-by-flux", 9, 5],
  [3.9, "failed-drive", 52, 27],
  [2.7, "reboot-required", 26, 0.8],
  [2.5, "offline", 2, 1],
];

export function addIncidents(needs: PastNeeds, fleet: Rabbit[], now: number): PastOutage[] {
  return CALENDAR.flatMap(([daysAgo, code, place, hours]) => {
    // Skip a rabbit that has this problem now: storing a closed one with the same id would close it.
    const free = fleet.filter(({ name }) => !needs.problems.get(idOf(name, code)));
    const rabbit = free[place % free.length];
    const since = Math.round(now - daysAgo * DAY);
    const isBeforeRoll = daysAgo * DAY > ROLL_BEGAN_AGO;
    return rabbit ? INCIDENTS[code]({ needs, rabbit, since, until: since + hours * HOUR, isBeforeRoll }) : [];
  });
}
