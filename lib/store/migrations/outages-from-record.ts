// Reads an audit record of formats 1 to 7: who began and ended each outage, and, for a record that was kept before
// there was a history, the history itself. The words and shapes are spelt out here, whatever Warren writes today.
import type Sqlite from "libsql";

/** A row of the table `history`. The state is a cause, "in-service", "unknown" or "absent". */
export type HistoryRow = { at: number; state: string; reason: string | null };

/** Of the shelf `seen`. */
export type Facts = {
  storage?: { disabled: boolean; reason: string | null; troubles: string[] };
  node?: { taints: { key: string }[]; cordoned: boolean; ready: boolean; deleted: boolean };
};

/** In order of precedence. A cordon takes no rabbit out. */
const FLAGS = ["drained", "disabled", "no-node", "offline", "fenced", "unhealthy", "cordoned"] as const;
export type Flag = (typeof FLAGS)[number];

/** `was` is given where the entry says how it stood before. `rewords` is for an entry that only gave a reason. */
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
  /** A restore's disable, which only carries on the drain. */
  restoring: boolean;
  reason: string | null;
  reasonWas: string | null;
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
const TOOLS: Record<string, string | null> = {
  "OpenAPI-Generator": "nnf rabbit",
  warren: "Warren",
  // It rewrites the taint list for its own ends, and was taken for who drained the rabbit.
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
    // An entry of any kind may be the only sign of a gap.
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

/** As it was before its first change, or else as it was last seen. */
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
  // These hide an unhealthy status, which got a new entry if it was still there afterwards.
  if (on && (flag === "disabled" || flag === "drained" || flag === "offline")) flags.delete("unhealthy");
}

function addRow(rows: HistoryRow[], at: number, flags: Reasons | null): void {
  const state = flags ? (FLAGS.find((flag) => flag !== "cordoned" && flags.has(flag)) ?? "in-service") : "unknown";
  const reason = flags?.get("drained") ?? flags?.get("disabled") ?? null;
  const last = rows.at(-1);
  if (last?.state === state && last.reason === reason) return;
  // A reason that follows its change closely belongs to it.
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
