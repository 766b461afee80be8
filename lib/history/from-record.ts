// Works out the history from a record that was kept before there was one. The words and shapes that it reads are
// those of formats 1 to 3, and so are spelt out here, whatever Warren writes today.
import { groupBy } from "@/lib/common/collections";
import { tidyText } from "@/lib/model/outages/notes-text";
import { DRAIN_KEY } from "@/lib/model/pods/taints";
import type { StorageFacts, NodeFacts } from "@/lib/audit/differences";
import type { Details, Entry } from "@/lib/audit/entry";
import type { Database } from "@/lib/store/database";
import { StoredMap } from "@/lib/store/stored-map";
import { CAUSES, IN_SERVICE, type Standing } from "./causes";
import type { History } from "./history";

const FLAGS = ["drained", "disabled", "no-node", "offline", "fenced", "unhealthy"] as const;
type Flag = (typeof FLAGS)[number];
/** Why each cause holds, for those that do. */
type Flags = Partial<Record<Flag, { reason: string | null }>>;

/** `was` is given where the entry says how it stood before. */
type Change = { flag: Flag; on: boolean; was?: boolean };
type Event = Change & { at: number; rabbit: string; reason: string | null; reasonWas: string | null; gapFrom?: number };
type Stored = Pick<Entry, "id" | "time" | "source" | "action" | "rabbit" | "reason" | "message"> & { details: string };
type Seen = { storage?: StorageFacts; node?: NodeFacts };

const WRITES: [start: string, flag: Flag, on: boolean][] = [
  ["Set the Storage to Disabled", "disabled", true],
  ["Set the Storage to Enabled", "disabled", false],
  ["Add the NoSchedule drain taint", "drained", true],
  ["Add the drain taints", "drained", true],
  ["Lift the NoSchedule drain taint", "drained", false],
  ["Remove the drain taints", "drained", false],
];
const FAULTS = { fenced: /a reboot is required/, unhealthy: /status \w/ };
const PAGE = 5000;

const hasDrain = (taints: string[] | undefined) => taints?.some((text) => text.startsWith(DRAIN_KEY));
const tidy = (reason: string | null | undefined) => (reason && reason !== "none" ? tidyText(reason) : null);

function outsideChanges({ action, message }: Stored, { before, after }: Details): Change[] {
  if (action === "disable" || action === "enable") return [{ flag: "disabled", on: action === "disable" }];
  if (action === "reason") return [{ flag: "disabled", on: true, was: true }];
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

function eventsIn(entry: Stored): Event[] {
  const details = JSON.parse(entry.details) as Details;
  const { before, changes = [], foundLaterSince } = details;
  const about = ({ flag }: Pick<Change, "flag">) => ({
    rabbit: entry.rabbit,
    reason: tidy(entry.reason),
    reasonWas: tidy(flag === "disabled" ? before?.disableReason : flag === "drained" ? before?.drainReason : null),
  });
  if (entry.source === "outside") {
    const when = { at: Date.parse(entry.time), gapFrom: foundLaterSince ? Date.parse(foundLaterSince) : undefined };
    const found = outsideChanges(entry, details);
    // An entry of any kind may be the only sign of a gap.
    const events = found.length === 0 && foundLaterSince ? [{ flag: "offline", on: false } as const] : found;
    return events.map((change) => ({
      ...change,
      ...about(change),
      ...when,
      ...(found.length === 0 && { rabbit: "" }),
    }));
  }
  return changes.flatMap(({ time, change }) => {
    const [, flag, on = false] = WRITES.find(([start]) => change.startsWith(start)) ?? [];
    const was = flag === "disabled" ? before?.state === "Disabled" : hasDrain(before?.taints);
    return flag ? { flag, on, was, at: Date.parse(time), ...about({ flag }) } : [];
  });
}

function readEvents(database: Database): Event[] {
  const sql = `
    SELECT id, time, source, action, rabbit, reason, message, details FROM audit
    WHERE id > ? AND json_valid(details) ORDER BY id LIMIT ${PAGE}`;
  const events: Event[] = [];
  for (let page = database.all<Stored>(sql, [0]); page.length > 0; page = database.all(sql, [page.at(-1)?.id ?? 0]))
    events.push(...page.flatMap(eventsIn));
  return events.filter(({ at }) => Number.isFinite(at)).sort((a, b) => a.at - b.at);
}

/** As it was before its first change, or else as it was last seen. */
function flagsAtFirst({ storage, node }: Seen, events: Event[] = []): Flags {
  const troubles = storage?.troubles.join() ?? "";
  const last: Record<Flag, boolean | undefined> = {
    drained: hasDrain(node?.taints.map(({ key }) => key)),
    disabled: storage?.disabled,
    "no-node": node?.deleted,
    offline: node && !node.ready,
    fenced: FAULTS.fenced.test(troubles),
    unhealthy: FAULTS.unhealthy.test(troubles),
  };
  const flags: Flags = {};
  for (const flag of FLAGS) {
    const first = events.find((event) => event.flag === flag);
    const reason = first ? first.reasonWas : flag === "disabled" ? tidy(storage?.reason) : null;
    if (first ? (first.was ?? !first.on) : last[flag]) flags[flag] = { reason };
  }
  return flags;
}

function apply(flags: Flags, { flag, on, reason }: Event): void {
  if (on) flags[flag] = { reason: reason ?? flags[flag]?.reason ?? null };
  else delete flags[flag];
  // These hide an unhealthy status, which got a new entry if it was still there afterwards.
  if (on && (flag === "disabled" || flag === "drained" || flag === "offline")) delete flags.unhealthy;
}

function standingBy(flags: Flags): Standing {
  const state = CAUSES.find((cause) => cause in flags);
  return state ? { state, reason: flags.drained?.reason ?? flags.disabled?.reason ?? null } : IN_SERVICE;
}

/** From the record's first entry to the last time that Warren was watching. */
export function fillFromRecord(history: History, database: Database): void {
  const [{ first } = { first: null }] = database.all<{ first: string | null }>("SELECT min(time) AS first FROM audit");
  const seen = new StoredMap<Seen>(database, "seen").entries();
  if (!first || seen.length === 0) return;
  const events = readEvents(database);
  const byRabbit = groupBy(events, ({ rabbit }) => rabbit);
  const fleet = new Map(seen.map(([name, facts]) => [name, flagsAtFirst(facts, byRabbit.get(name))]));
  const all = () => [...fleet].map(([name, flags]) => [name, standingBy(flags)] as const);
  const gaps = groupBy(events, ({ gapFrom }) => gapFrom);

  database.transaction(() => {
    history.record(Date.parse(first), all());
    for (const event of events) {
      const together = event.gapFrom === undefined ? [event] : (gaps.get(event.gapFrom) ?? []);
      if (together[0] !== event) continue;
      for (const change of together) apply(fleet.get(change.rabbit) ?? {}, change);
      const flags = fleet.get(event.rabbit);
      if (event.gapFrom !== undefined) {
        history.loseSight(event.gapFrom);
        history.record(event.at, all());
      } else if (flags) history.record(event.at, [[event.rabbit, standingBy(flags)]]);
    }
    const watchedUntil = new StoredMap<string>(database, "observer").get("watchedUntil");
    history.loseSight(watchedUntil ? Date.parse(watchedUntil) : 0);
  });
}
