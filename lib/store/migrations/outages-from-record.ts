// Part of the migration to format 9. It reads old audit entries as events, each of which sets or clears one flag of a
// rabbit, such as "disabled" or "offline". The events tell who began and ended each outage. For a record from before
// format 6, which has no table `history`, they are also replayed to rebuild that.
//
// The texts and shapes here are those of the old formats. They are spelt out, and not imported, because they must not
// change when the rest of Warren does.
import type Sqlite from "libsql";

/** A row of the table `history`. The state is a cause, "in-service", "unknown" or "absent". */
export type HistoryRow = { at: number; state: string; reason: string | null };

/** What the shelf "seen" had of a rabbit's Storage and Node. */
export type Facts = {
  storage?: { disabled: boolean; reason: string | null; troubles: string[] };
  node?: { taints: { key: string }[]; cordoned: boolean; ready: boolean; deleted: boolean };
};

/** A rabbit's state in the history is the first of these that is set. "cordoned" never is, as Flux ignores a cordon. */
const FLAGS = ["drained", "disabled", "no-node", "offline", "fenced", "unhealthy", "cordoned"] as const;
export type Flag = (typeof FLAGS)[number];

/**
 * `on` is the flag's new value, and `was` its old one if the entry says. `rewords` marks an entry that only changed the
 * reason.
 */
type Change = { flag: Flag; on: boolean; was?: boolean; rewords?: boolean };

export type Event = Change & {
  rabbit: string;
  /** When Warren saw it, and when it happened if that is known. */
  at: number;
  happenedAt: number | null;
  entry: number;
  by: string | null;
  via: string | null;
  byRule: boolean;
  /** The disable that a restore adds while it waits, which only continues the outage of the drain. */
  restoring: boolean;
  reason: string | null;
  reasonWas: string | null;
  /** For a change that was found only after a time in which Warren was not watching: when that time began. */
  gapFrom?: number;
};

type Entry = Record<"time" | "source" | "action" | "rabbit" | "details", string> &
  Record<"actor" | "reason" | "message", string | null> & { id: number };
type Snapshot = { state?: string; disableReason?: string | null; drainReason?: string | null; taints?: string[] };
type Details = Partial<Record<"manager" | "via" | "changedAt" | "foundLaterSince", string>> & {
  before?: Snapshot;
  after?: Snapshot;
  changes?: { time: string; change: string }[];
};

/** How the audit record's description of each of Warren's own writes began, and what that write did. */
const WRITES: [start: string, flag: Flag, on: boolean][] = [
  ["Set the Storage to Disabled", "disabled", true],
  ["Set the Storage to Enabled", "disabled", false],
  ["Add the NoSchedule drain taint", "drained", true],
  ["Add the drain taints", "drained", true],
  ["Lift the NoSchedule drain taint", "drained", false],
  ["Remove the drain taints", "drained", false],
  ["Cordon the Node", "cordoned", true],
  ["Uncordon the Node", "cordoned", false],
];
const FAULTS = { fenced: /a reboot is required/, unhealthy: /status \w/ };
/** The tool behind each field manager. Any other manager's name is used as it is. */
const TOOLS: Record<string, string | null> = {
  "OpenAPI-Generator": "nnf rabbit",
  warren: "Warren",
  // This controller rewrites the taint list for its own ends, so old entries wrongly name it as having drained.
  "kube-controller-manager": null,
};
const ONE_ACT = 10 * 60_000;
const PAGE = 5000;

const hasDrain = (taints: string[] | undefined) => taints?.some((text) => text.startsWith("cray.nnf.node.drain"));

export function tidy(reason: string | null | undefined): string | null {
  const line = (reason ?? "").replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, " ").trim();
  if (!line || line === "none") return null;
  return line.length <= 500 ? line : `${line.slice(0, 499).replace(/\p{Cs}$/u, "")}…`;
}

/** The changes in an entry about something that Warren observed, and did not do itself. */
function outsideChanges({ action, message }: Entry, { before, after }: Details): Change[] {
  if (action === "disable" || action === "enable") return [{ flag: "disabled", on: action === "disable" }];
  if (action === "cordon" || action === "uncordon") return [{ flag: "cordoned", on: action === "cordon" }];
  if (action === "reason")
    return [{ flag: after && "drainReason" in after ? "drained" : "disabled", on: true, was: true, rewords: true }];
  if (after?.taints) return [{ flag: "drained", on: hasDrain(after.taints) ?? false, was: hasDrain(before?.taints) }];
  if (action === "went-offline" || action === "came-back") return [{ flag: "offline", on: action === "went-offline" }];
  if (action === "node-deleted") return [{ flag: "no-node", on: true }];
  if (action === "node-registered") {
    const gone = (["no-node", "offline"] as const).map((flag) => ({ flag, on: false, was: false }));
    return message ? [...gone, { flag: "drained", on: false }] : gone;
  }
  if (action !== "health") return [];
  const [arisen = "", cleared = ""] = (message ?? "").split("No longer:");
  return (["fenced", "unhealthy"] as const).flatMap((flag) =>
    FAULTS[flag].test(arisen + cleared) ? { flag, on: FAULTS[flag].test(arisen) } : [],
  );
}

function eventsIn(entry: Entry): Event[] {
  const details = JSON.parse(entry.details) as Details;
  const { before, changes = [], foundLaterSince, changedAt, manager = "" } = details;
  const about = ({ flag }: Pick<Change, "flag">) => ({
    rabbit: entry.rabbit,
    entry: entry.id,
    by: entry.actor,
    byRule: entry.source === "rule",
    restoring: false,
    reason: tidy(entry.reason),
    reasonWas: tidy(flag === "disabled" ? before?.disableReason : flag === "drained" ? before?.drainReason : null),
  });
  if (entry.source === "outside") {
    const seen = {
      at: Date.parse(entry.time),
      happenedAt: Date.parse(changedAt ?? (foundLaterSince ? "" : entry.time)) || null,
      via: details.via ?? (Object.hasOwn(TOOLS, manager) ? (TOOLS[manager] ?? null) : manager || null),
      gapFrom: foundLaterSince ? Date.parse(foundLaterSince) : undefined,
    };
    const found = outsideChanges(entry, details).map((change) => ({ ...change, ...about(change), ...seen }));
    // An entry that changes no flag may still be the only sign that Warren was not watching. It becomes an event for no
    // rabbit, which carries only `gapFrom`.
    const sign = { flag: "offline", on: false } as const;
    return found.length === 0 && foundLaterSince ? [{ ...sign, ...about(sign), ...seen, rabbit: "" }] : found;
  }
  return changes.flatMap(({ time, change }) => {
    const [, flag, on = false] = WRITES.find(([start]) => change.startsWith(start)) ?? [];
    if (!flag) return [];
    const was =
      flag === "disabled" ? before?.state === "Disabled" : flag === "drained" ? hasDrain(before?.taints) : !on;
    const at = Date.parse(time);
    return {
      flag,
      on,
      was,
      at,
      happenedAt: at,
      via: "Warren",
      ...about({ flag }),
      restoring: change.includes("meanwhile"),
    };
  });
}

/** Oldest first. */
export function readEvents(sqlite: Sqlite.Database): Event[] {
  const select = sqlite.prepare(`SELECT * FROM audit WHERE id > ? AND json_valid(details) ORDER BY id LIMIT ${PAGE}`);
  const pageAfter = (id = 0) => select.all([id]) as Entry[];
  const events: Event[] = [];
  for (let page = pageAfter(); page.length > 0; page = pageAfter(page.at(-1)?.id))
    events.push(...page.flatMap(eventsIn));
  return events.filter(({ at }) => Number.isFinite(at)).sort((a, b) => a.at - b.at);
}

export function flagsIn({ storage, node }: Facts): Record<Flag, boolean | undefined> {
  const troubles = storage?.troubles.join() ?? "";
  return {
    drained: !node?.deleted && hasDrain(node?.taints.map(({ key }) => key)),
    disabled: storage?.disabled,
    "no-node": node?.deleted,
    offline: node && !node.deleted && !node.ready,
    fenced: FAULTS.fenced.test(troubles),
    unhealthy: FAULTS.unhealthy.test(troubles),
    cordoned: !node?.deleted && node?.cordoned,
  };
}

/** The reason of each flag that is set. */
type Reasons = Map<Flag, string | null>;

/** The flags when the audit record began. Each is as it was before its first event or, with none, as last seen. */
function flagsAtFirst(facts: Facts, events: Event[]): Reasons {
  const [last, flags] = [flagsIn(facts), new Map<Flag, string | null>()];
  for (const flag of FLAGS) {
    const first = events.find((event) => event.flag === flag);
    const reason = first ? first.reasonWas : flag === "disabled" ? tidy(facts.storage?.reason) : null;
    if (first ? (first.was ?? !first.on) : last[flag]) flags.set(flag, reason);
  }
  return flags;
}

function apply(flags: Reasons, { flag, on, reason }: Event): void {
  if (on) flags.set(flag, reason ?? flags.get(flag) ?? null);
  else flags.delete(flag);
  // These states hide an unhealthy status. If it was still unhealthy afterwards, that got a new entry.
  if (on && (flag === "disabled" || flag === "drained" || flag === "offline")) flags.delete("unhealthy");
}

/** Adds a history row if the state or the reason has changed. `flags` is null while Warren was not watching. */
function addRow(rows: HistoryRow[], at: number, flags: Reasons | null): void {
  const state = flags ? (FLAGS.find((flag) => flag !== "cordoned" && flags.has(flag)) ?? "in-service") : "unknown";
  const reason = flags?.get("drained") ?? flags?.get("disabled") ?? null;
  const last = rows.at(-1);
  if (last?.state === state && last.reason === reason) return;
  // A reason that was given soon after its change is put in that change's row.
  if (last && (last.at === at || (last.state === state && last.reason === null && at - last.at < ONE_ACT)))
    Object.assign(last, { state, reason });
  else rows.push({ at, state, reason });
}

/** Each rabbit's history, from the record's first entry to the last time that Warren was watching. */
export function historyFrom(
  events: Event[],
  eventsOf: (rabbit: string) => Event[],
  seen: Map<string, Facts>,
  { since, until }: { since: number; until: number },
): Map<string, HistoryRow[]> {
  const fleet = new Map(
    [...seen].map(([name, facts]) => [name, { flags: flagsAtFirst(facts, eventsOf(name)), rows: [] as HistoryRow[] }]),
  );
  let latest = since;
  function addRows(time: number, rabbits: Iterable<{ flags: Reasons; rows: HistoryRow[] }>, known: boolean) {
    latest = Math.max(latest, time);
    for (const { flags, rows } of rabbits) addRow(rows, latest, known ? flags : null);
  }

  addRows(since, fleet.values(), true);
  const gapsDone = new Set<number>();
  for (const event of events) {
    const { gapFrom, at } = event;
    if (gapFrom !== undefined && gapsDone.has(gapFrom)) continue;
    const together = gapFrom === undefined ? [event] : events.filter((other) => other.gapFrom === gapFrom);
    for (const change of together) apply(fleet.get(change.rabbit)?.flags ?? new Map<Flag, null>(), change);
    const rabbit = fleet.get(event.rabbit);
    if (gapFrom !== undefined) {
      gapsDone.add(gapFrom);
      addRows(gapFrom, fleet.values(), false);
      addRows(at, fleet.values(), true);
    } else if (rabbit && event.flag !== "cordoned") addRows(at, [rabbit], true);
  }
  addRows(until, fleet.values(), false);
  return new Map([...fleet].map(([name, { rows }]) => [name, rows]));
}
