// Five weeks that lead up to the demo's fleet as it stands: a firmware rollout, a rabbit that keeps failing, the odd
// repair, and a night on which Warren was down.
import type { NewEntry } from "@/lib/audit/entry";
import { AuditRecord } from "@/lib/audit/record";
import { systemClock } from "@/lib/common/clock";
import { type Cause, IN_SERVICE, type Standing, standingOf } from "@/lib/history/causes";
import type { Backstory } from "@/lib/history/keep-history";

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
const GAP = { from: 16.4 * DAY, to: 16.1 * DAY };

/** `began` is how long ago. */
type Outage = { name: string; cause: Cause; reason: string | null; began: number; lasts: number };
type Told = Pick<NewEntry, "action"> & Partial<NewEntry>;

const byNnfTool = { manager: "OpenAPI-Generator", via: "nnf rabbit" };
const ENTRIES: Partial<Record<Cause, [began: Told, ended: Told]>> = {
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
  offline: [{ action: "went-offline" }, { action: "came-back", message: "It has rebooted." }],
};

const REPAIRS: [Cause, string | null, hours: number][] = [
  ["flux", "a job timed out in Teardown with storage left on this rabbit", 9],
  ["drained", "Replace the drive in slot 7", 5],
  ["disabled", "PCIe errors on two computes", 20],
  ["flux", "a job timed out in PostRun with storage left on this rabbit", 3],
];

/** None of them reaches into the gap or the last two days, and no rabbit has two at once. */
function pastOutages(names: string[]): Outage[] {
  const nameAt = (index: number) => names[index % names.length] ?? "";
  const rollout = names.slice(0, Math.ceil((names.length * 7) / 8)).map((name, at, all): Outage => {
    const wave = Math.floor((at * 14) / all.length);
    return {
      name,
      cause: "drained",
      reason: "Drive firmware update",
      began: 23 * DAY - wave * 2 * HOUR,
      lasts: 100 * MINUTE,
    };
  });
  const flapping = [33, 27, 19, 12, 9, 5, 2.5].map((days, at): Outage => ({
    name: nameAt(2),
    cause: "offline",
    reason: null,
    began: days * DAY,
    lasts: (1 + (at % 3)) * HOUR,
  }));
  const repairs = [34, 31, 29, 26, 20.5, 18, 14, 11, 8, 6.5, 4].flatMap((days, at): Outage[] => {
    const [cause, reason, hours] = REPAIRS[at % REPAIRS.length] ?? [];
    return cause && hours
      ? [{ name: nameAt(5 + (at % 7) * 9), cause, reason: reason ?? null, began: days * DAY, lasts: hours * HOUR }]
      : [];
  });
  return [...rollout, ...flapping, ...repairs];
}

export const demoBackstory: Backstory = ({ history, database, rows, now }) => {
  const names = rows.map(({ name }) => name);
  const present = rows.flatMap((row) => {
    const { state, reason } = standingOf(row);
    const began = row.since ? Math.min(now - Date.parse(row.since), 2 * DAY) : 0;
    return state in ENTRIES && began > 0
      ? { name: row.name, cause: state as Cause, reason, began, lasts: Infinity }
      : [];
  });
  let time = now;
  const record = new AuditRecord(database, { ...systemClock, now: () => time });
  function change(name: string, standing: Standing, told: Told | undefined) {
    history.record(time, [[name, standing]]);
    if (told) record.add({ source: "outside", outcome: "observed", rabbit: name, reason: standing.reason, ...told });
  }
  const allWell = () =>
    history.record(
      time,
      names.map((name) => [name, IN_SERVICE]),
    );

  const events: [ago: number, happen: () => void][] = [
    [35 * DAY, allWell],
    [GAP.from, () => history.loseSight(time)],
    [GAP.to, allWell],
  ];
  for (const { name, cause, reason, began, lasts } of [...pastOutages(names), ...present]) {
    const [beginning, end] = ENTRIES[cause] ?? [];
    // The row of a rabbit that is still out names no person, and the record must agree.
    const told = beginning && lasts > began ? { ...beginning, actor: null } : beginning;
    events.push([began, () => change(name, { state: cause, reason }, told)]);
    if (lasts < began) events.push([began - lasts, () => change(name, IN_SERVICE, end)]);
  }
  for (const [ago, happen] of events.sort(([a], [b]) => b - a)) {
    time = now - ago;
    happen();
  }
};
