// Five weeks that lead up to the demo's fleet as it stands: a firmware rollout, a rabbit that keeps failing, the odd
// repair, and a night on which Warren was down.
import type { NewEntry } from "@/lib/audit/entry";
import { AuditRecord } from "@/lib/audit/record";
import type { Services } from "@/lib/engine/services";
import { writeCause } from "@/lib/history/cause-table";
import { EVER } from "@/lib/history/gaps";
import { compareNames } from "@/lib/model/hostlists/hostlist";
import { type CauseKind, isCauseKind, reasonOf } from "@/lib/model/outages/outage";
import { closedBy, raised, withNote } from "@/lib/model/problems/advance";
import { idOf, type Problem } from "@/lib/model/problems/problem";
import { timedOut } from "./fleet/demo-trouble";

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
const GAP = { from: 16.4 * DAY, to: 16.1 * DAY };

/** `began` is how long ago. */
type Outage = { name: string; cause: CauseKind; reason: string | null; began: number; lasts: number; fault?: Fault };
/** The problem behind an outage. It was open for as long as the outage lasted. */
type Fault = Pick<Problem, "code" | "text">;
type EntryFields = Pick<NewEntry, "action"> & Partial<NewEntry>;

const byNnfTool = { manager: "OpenAPI-Generator", via: "nnf rabbit" };
const ENTRIES: Partial<Record<CauseKind, [began: EntryFields, ended: EntryFields]>> = {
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

const CRASH: Fault = { code: "offline", text: "Offline, and nobody took it out" };
const BY_FLUX: Fault = { code: "disabled-by-flux", text: "Flux disabled it and will not enable it again" };
const DEAD_DRIVE: Fault = { code: "failed-drive", text: "15 of 16 drives are Ready: it has lost 1 drive in slot 7" };

const REPAIRS: [CauseKind, string | null, hours: number, Fault?][] = [
  ["flux", timedOut("fluxjob-402653184000"), 9, BY_FLUX],
  ["drained", "Replace the drive in slot 7", 5, DEAD_DRIVE],
  ["disabled", "PCIe errors on two computes", 20],
  ["flux", timedOut("fluxjob-918552576000"), 3, BY_FLUX],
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
    fault: CRASH,
  }));
  const repairs = [34, 31, 29, 26, 20.5, 18, 14, 11, 8, 6.5, 4].flatMap((days, at): Outage[] => {
    const [cause, reason = null, hours, fault] = REPAIRS[at % REPAIRS.length] ?? [];
    const name = nameAt(5 + (at % 7) * 9);
    return cause && hours ? [{ name, cause, reason, began: days * DAY, lasts: hours * HOUR, fault }] : [];
  });
  return [...rollout, ...flapping, ...repairs];
}

type Parts = Pick<Services, "history" | "problems" | "database" | "clock">;

function writeClosedProblems({ problems, clock }: Parts, outages: Outage[]): void {
  for (const { name, cause, reason, began, lasts, fault } of outages.toSorted((a, b) => b.began - a.began)) {
    // Storing a closed problem would close the open one with its id.
    if (!fault || problems.get(idOf(name, fault.code))) continue;
    const since = clock.now() - began;
    const problem = { ...raised(undefined, name, fault.code, fault, since), needsClosing: false };
    const noted = cause === "drained" && reason ? withNote(problem, "operator", reason, since) : problem;
    problems.put(closedBy(noted, null, since + lasts));
  }
}

function writePast(parts: Parts): void {
  const { history, database, clock } = parts;
  const now = clock.now();
  const names = [...history.stays().keys()].sort(compareNames);
  const entries: [time: number, rabbit: string, fields: EntryFields][] = [];

  const outages = pastOutages(names);
  writeClosedProblems(parts, outages);
  for (const { name, cause: kind, reason, began, lasts } of outages) {
    const [beginning, end] = ENTRIES[kind] ?? [];
    if (!beginning || !end) continue;
    const [seenAt, endedAt] = [now - began, now - began + lasts];
    const actOf = ({ actor = null, via }: EntryFields) => ({ by: actor, via: via ?? null, entry: null });
    const act = actOf(beginning);
    const origin = kind === "flux" ? "flux" : kind === "offline" ? "fault" : "person";
    const reasons = reason ? [{ ...act, text: reason, at: seenAt, later: false, maybeOlder: false }] : [];
    writeCause(database, name, {
      ...act,
      id: null,
      kind,
      origin,
      beganAt: seenAt,
      seenAt,
      undone: actOf(end),
      endedAt,
      reasons,
    });
    entries.push([seenAt, name, { ...beginning, reason }], [endedAt, name, end]);
  }
  // What is out now has been watched since it began.
  for (const name of names) {
    for (const cause of history.openCauses(name)) {
      if (cause.beganAt === null) continue;
      const seenAt = Math.max(cause.beganAt, now - 2 * DAY);
      writeCause(database, name, { ...cause, seenAt }, cause);
      const [beginning] = (isCauseKind(cause.kind) && ENTRIES[cause.kind]) || [];
      if (beginning) entries.push([seenAt, name, { ...beginning, actor: cause.by, reason: reasonOf(cause)?.text }]);
    }
  }
  database.run("UPDATE gaps SET to_at = ? WHERE from_at = ?", [now - 35 * DAY, EVER]);
  database.run("INSERT INTO gaps VALUES (?, ?)", [now - GAP.from, now - GAP.to]);
  for (const [time, rabbit, fields] of entries.sort(([a], [b]) => a - b))
    new AuditRecord(database, { ...clock, now: () => time }).add({
      source: "outside",
      outcome: "observed",
      rabbit,
      ...fields,
    });
}

/** It waits for Warren's first look at the fleet. */
export function giveDemoHistory(parts: Parts): void {
  const { history, database } = parts;
  function give() {
    database.transaction(() => writePast(parts));
    history.load();
  }
  if (history.begins === null) history.once("begun", give);
  else give();
}
