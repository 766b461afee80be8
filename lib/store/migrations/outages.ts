// Format 9: outages move into tables of their own, with their ends. Times are in milliseconds.
//
// Before, what was known of an outage was spread over three places:
// - The table `history` (from format 6 on) had a row whenever a rabbit's leading state or its reason changed.
// - The audit record had the people who made each change.
// - The shelf "seen" had a "story" for each disable, drain, cordon or time offline that was still in force.
//
// These are merged into `causes` (why a rabbit was out, from when to when, and by whom), their `reasons`, `gaps` (when
// Warren was not watching) and `stays` (when each rabbit was in the fleet). The old tables and the stories are then
// dropped. outages-from-record.ts reads the audit record, and outages-causes.ts does the merging.
import type Sqlite from "libsql";
import { type Cause, causesOf, type Stories } from "./outages-causes";
import { type Event, type Facts, historyFrom, type HistoryRow, readEvents, tidy } from "./outages-from-record";

const TABLES = `
  CREATE TABLE causes (
    id INTEGER PRIMARY KEY,
    rabbit TEXT NOT NULL,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    "by" TEXT,
    via TEXT,
    entry_id INTEGER,
    began_at INTEGER,
    seen_at INTEGER NOT NULL,
    ended_at INTEGER,
    undone INTEGER NOT NULL,
    undone_by TEXT,
    undone_via TEXT,
    undone_entry_id INTEGER
  );
  CREATE INDEX causes_rabbit ON causes (rabbit, seen_at);
  CREATE INDEX causes_open ON causes (rabbit) WHERE ended_at IS NULL;
  CREATE TABLE reasons (
    cause_id INTEGER NOT NULL,
    position INTEGER NOT NULL,
    at INTEGER NOT NULL,
    text TEXT,
    "by" TEXT,
    via TEXT,
    entry_id INTEGER,
    later INTEGER NOT NULL,
    maybe_older INTEGER NOT NULL,
    PRIMARY KEY (cause_id, position)
  ) WITHOUT ROWID;
  CREATE TABLE gaps (from_at INTEGER NOT NULL, to_at INTEGER);
  CREATE INDEX gaps_open ON gaps (from_at) WHERE to_at IS NULL;
  CREATE TABLE stays (
    rabbit TEXT NOT NULL,
    joined_at INTEGER NOT NULL,
    left_at INTEGER,
    PRIMARY KEY (rabbit, joined_at)
  ) WITHOUT ROWID;
`;

/** The earliest time that a Date can hold. It stands for "since before Warren first looked". */
const EVER = -8.64e15;

/** What format 8 kept of a rabbit's reason annotations. */
type Noted = { digest: string; date: number | null; at: number | null };
type Seen = Facts & {
  storage?: { stateManager?: string; drives?: object };
  node?: { bootId?: string | null };
  own?: { by?: string };
  told?: { stories: Stories; noted: Partial<Record<"disable" | "drain", Noted>> };
};

function shelf<Item>(sqlite: Sqlite.Database, name: string): Map<string, Item> {
  const rows = sqlite.prepare("SELECT key, body FROM shelves WHERE shelf = ? AND json_valid(body)").all([name]);
  return new Map((rows as { key: string; body: string }[]).map(({ key, body }) => [key, JSON.parse(body) as Item]));
}

function readHistory(sqlite: Sqlite.Database): Map<string, HistoryRow[]> {
  const sql = `
    SELECT rabbit, json_group_array(json_object('at', at, 'state', state, 'reason', reason) ORDER BY at) AS rows
    FROM history GROUP BY rabbit`;
  const found = sqlite.prepare(sql).all([]) as { rabbit: string; rows: string }[];
  return new Map(found.map(({ rabbit, rows }) => [rabbit, JSON.parse(rows) as HistoryRow[]]));
}

/** An item of the shelf "seen" in format 9: without its stories, and with every field that older items may lack. */
function upgraded({ storage, node, own, told, ...rest }: Seen): object {
  const slots = storage?.troubles.flatMap((trouble) => /^drive (\S+)/.exec(trouble)?.[1] ?? []) ?? [];
  const notes = Object.entries(told?.noted ?? {}).map(([kind, { digest, date, at }]) => [
    kind,
    { digest, date, unusedSince: told && kind in told.stories ? null : at },
  ]);
  const { by = "Warren", ...write } = own ?? {};
  return {
    ...rest,
    storage: storage && {
      ...storage,
      reason: tidy(storage.reason),
      stateManager: storage.stateManager ?? null,
      drives: storage.drives ?? Object.fromEntries(slots.map((slot) => [slot, {}])),
    },
    node: node && { ...node, bootId: node.bootId ?? null },
    own: own && { ...write, author: { by, byRule: by === "rule", reason: null, entry: null } },
    notes: told && (Object.fromEntries(notes) as object),
  };
}

function causeWriter(sqlite: Sqlite.Database) {
  const addCause = sqlite.prepare("INSERT INTO causes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
  const addReason = sqlite.prepare("INSERT INTO reasons VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)");
  return (rabbit: string, { kind, origin, by, via, entry, beganAt, seenAt, endedAt, undone, reasons }: Cause) => {
    const undoing = [Number(undone !== undefined), undone?.by ?? null, undone?.via ?? null, undone?.entry ?? null];
    const id = addCause.run([
      rabbit,
      kind,
      origin,
      by,
      via,
      entry ?? null,
      beganAt,
      seenAt,
      endedAt,
      ...undoing,
    ]).lastInsertRowid;
    for (const [position, { at, text, by, via, entry, later, maybeOlder = false }] of reasons.entries())
      addReason.run([id, position, at, text, by, via, entry ?? null, Number(later), Number(maybeOlder)]);
  };
}

/**
 * Fills `gaps` from the history's "unknown" rows, and `stays` from its "absent" rows. Returns when Warren was last
 * watching. A Warren that was killed wrote no final "unknown" row, so `heartbeat`, its last sign of life, is used.
 */
function writeGapsAndStays(sqlite: Sqlite.Database, history: Map<string, HistoryRow[]>, heartbeat: number): number {
  const known = [...history.values()].flatMap((rows) => rows.find(({ state }) => state !== "unknown")?.at ?? []);
  if (known.length === 0) return heartbeat;
  const begins = Math.min(...known);
  const gaps = new Map([[EVER, begins]]);
  const addStay = sqlite.prepare("INSERT INTO stays VALUES (?, ?, ?)");
  let [latest, isStopped] = [begins, false];
  for (const [rabbit, rows] of history) {
    let joinedAt: number | null = null;
    for (const [index, { at, state }] of rows.entries()) {
      const next = rows[index + 1];
      latest = Math.max(latest, at);
      if (state === "unknown" && next) gaps.set(at, Math.min(next.at, gaps.get(at) ?? Infinity));
      else if (state === "unknown") isStopped = true;
      else if (state !== "absent") joinedAt ??= at === begins ? EVER : at;
      else if (joinedAt !== null) {
        addStay.run([rabbit, joinedAt, at]);
        joinedAt = null;
      }
    }
    if (joinedAt !== null) addStay.run([rabbit, joinedAt, null]);
  }
  const lastSeen = isStopped ? latest : Math.max(latest, heartbeat);
  const addGap = sqlite.prepare("INSERT INTO gaps VALUES (?, ?)");
  for (const gap of gaps) addGap.run(gap);
  addGap.run([lastSeen, null]);
  return lastSeen;
}

export function outagesIntoTables(sqlite: Sqlite.Database): void {
  sqlite.exec(TABLES);
  const seen = shelf<Seen>(sqlite, "seen");
  const events = readEvents(sqlite);
  const byRabbit = new Map<string, Event[]>(events.map(({ rabbit }) => [rabbit, []]));
  for (const event of events) byRabbit.get(event.rabbit)?.push(event);
  const eventsOf = (rabbit: string) => byRabbit.get(rabbit) ?? [];

  let history = readHistory(sqlite);
  const watchedUntil = Date.parse(shelf<string>(sqlite, "observer").get("watchedUntil") ?? "") || 0;
  const [{ first } = { first: null }] = sqlite.prepare("SELECT min(time) AS first FROM audit").all([]) as {
    first: string | null;
  }[];
  // A record from before format 6 has no history, so one is rebuilt from the audit entries.
  if (history.size === 0 && first)
    history = historyFrom(events, eventsOf, seen, { since: Date.parse(first), until: watchedUntil });
  const lastSeen = writeGapsAndStays(
    sqlite,
    history,
    shelf<number>(sqlite, "history").get("watchedUntil") ?? watchedUntil,
  );

  const writeCause = causeWriter(sqlite);
  for (const rabbit of new Set([...history.keys(), ...seen.keys()])) {
    const facts = seen.get(rabbit) ?? {};
    const sources = { rows: history.get(rabbit) ?? [], events: eventsOf(rabbit), facts, stories: facts.told?.stories };
    for (const cause of causesOf(sources, lastSeen)) writeCause(rabbit, cause);
  }

  const store = sqlite.prepare("UPDATE shelves SET body = ? WHERE shelf = 'seen' AND key = ?");
  for (const [rabbit, facts] of seen) store.run([JSON.stringify(upgraded(facts)), rabbit]);
  sqlite.exec("DROP TABLE history; DROP TABLE fleet_history; DELETE FROM shelves WHERE shelf = 'history'");
}
