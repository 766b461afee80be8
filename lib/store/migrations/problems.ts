// Format 8: problems move from a shelf into tables, where they stay once they are closed.
//
// Format 7 kept only open problems, without their texts, on the shelf "problems". It had an item for each rabbit, and
// items with a key in brackets for the rest. An item also listed the times at which its rabbit went offline. Here:
// - Each open problem becomes a row. Its text and notes are recovered from the audit record and the webhook's shelf.
// - Each earlier time offline becomes a closed problem.
// - A roll's failed work, which was no problem in format 7, becomes one if its rabbit is still out.
//
// The codes and shapes here are those of formats 7 and 8. They are spelt out, and not imported, because they must not
// change when the rest of Warren does.
import type Sqlite from "libsql";

const TABLES = `
  CREATE TABLE problems (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL,
    code TEXT NOT NULL,
    rabbit TEXT,
    subject TEXT,
    path TEXT NOT NULL,
    text TEXT NOT NULL,
    remedy TEXT NOT NULL DEFAULT '',
    command TEXT,
    urgent INTEGER NOT NULL,
    harm TEXT,
    needs_closing INTEGER NOT NULL DEFAULT 0,
    held_by TEXT,
    parts TEXT NOT NULL,
    hurts TEXT NOT NULL DEFAULT '[]',
    jobs TEXT NOT NULL DEFAULT '[]',
    ack TEXT,
    began TEXT,
    since TEXT NOT NULL,
    raised_at TEXT NOT NULL,
    closed_at TEXT,
    closed_by TEXT
  );
  CREATE INDEX problems_id ON problems (id);
  CREATE INDEX problems_rabbit ON problems (rabbit);
  CREATE INDEX problems_closed ON problems (closed_at, since, code, rabbit);
  CREATE TABLE problem_notes (
    problem INTEGER NOT NULL REFERENCES problems (number),
    place INTEGER NOT NULL,
    author TEXT NOT NULL,
    time TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (problem, place)
  ) WITHOUT ROWID;
  CREATE TABLE stoppages (
    problem INTEGER NOT NULL REFERENCES problems (number),
    rabbit TEXT NOT NULL,
    began_at INTEGER NOT NULL,
    ended_at INTEGER,
    PRIMARY KEY (problem, began_at)
  ) WITHOUT ROWID;
  CREATE INDEX stoppages_ended ON stoppages (ended_at, rabbit);`;

type OldAck = { by: string; note: string; since: string; until: string | null };
type Old = { code: string; urgent: boolean; parts: string[]; since: string; raisedAt: string; ack: OldAck | null };
type Memory = { problems: Record<string, Old & { wasThere?: true }>; downs: number[] };
type Seen = {
  storage?: { disabled: boolean; reason: string | null; troubles: string[] };
  told?: { stories: Partial<Record<string, { since: string | null }>> };
};
type Note = { author: string; time: string; text: string };
type Row = Record<string, string | number | null> & { rabbit: string | null; harm: string | null; since: string };

/** The codes of the problems that stop a rabbit's jobs, and below of those that put them at risk. */
const STOPPING =
  "storage-missing no-node ready-without-node offline nnf-kept-off out-of-service-taint nnf-not-running reboot-required unhealthy";
const RISKING = "crash-loop flapping";
/**
 * An acknowledgement now lists what it covers, and ends when the problem gets worse than that. Format 7 had no such
 * list. So that of an urgent problem gets all of these, and the first check drops those that do not apply.
 */
const IF_URGENT = ["(urgent)", "(hurts a job)", "(open to Flux)", "(risks jobs)", "(stops jobs)"];

/**
 * Format 7 did not store the harm, so it is derived from the code. A crash loop can be either kind. On a rabbit that is
 * out it gets the worse one, or the first check could find that the problem has worsened.
 */
function harmOf({ code, parts }: Old, isOut: boolean): string | null {
  if (STOPPING.split(" ").includes(code) || (code === "failed-drive" && parts.includes("3"))) return "stops-jobs";
  if (code === "crash-loop" && isOut) return "stops-jobs";
  return RISKING.split(" ").includes(code) ? "risks-jobs" : null;
}

/**
 * The problem's parts in format 8. Format 7 counted dead drives as "1", "2" and so on, which become "1 short" and "2
 * short". It had no slots, so those are taken from the Storage as it was last seen.
 */
function partsOf({ code, parts }: Old, seen: Seen | undefined): string[] {
  if (code === "status-lags") return [];
  // Format 7 did not keep why a job was stuck. This part keeps open a problem that only Flux's next report can judge.
  if (code === "job-stuck") return [...parts, "forgotten by Flux"];
  if (code !== "failed-drive") return parts;
  const slots = seen?.storage?.troubles.flatMap((trouble) => /^drive (\S+)/.exec(trouble)?.[1] ?? []) ?? [];
  return [
    ...parts.map((part) => (/^\d{1,2}$/.test(part) ? `${part} short` : part)),
    ...slots.map((at) => `slot ${at}`),
  ];
}

/**
 * The value for `held_by`: who kept the rabbit out at the last check. In format 7, a fault from before a person took
 * its rabbit out counted as known. Now a check acknowledges a problem when it finds a person keeping the rabbit out and
 * `held_by` is not yet "person". So only a fault that came afterwards gets "person" here.
 */
function heldBy({ raisedAt, wasThere }: Memory["problems"][string], seen: Seen | undefined): string {
  const { disable, drain } = seen?.told?.stories ?? {};
  const times = [disable, drain].flatMap((cause) => (cause?.since ? Date.parse(cause.since) : []));
  const cameLater = times.length > 0 && !wasThere && Date.parse(raisedAt) > Math.max(...times) + 5000;
  return cameLater ? "person" : times.length > 0 ? "other" : "nobody";
}

export function problemsIntoTables(sqlite: Sqlite.Database): void {
  const all = <Found>(sql: string, ...values: string[]) => sqlite.prepare(sql).all(values) as Found[];
  function shelf<Item>(name: string): Map<string, Item> {
    const rows = all<{ key: string; body: string }>(
      "SELECT key, body FROM shelves WHERE shelf = ? AND json_valid(body)",
      name,
    );
    return new Map(rows.map(({ key, body }) => [key, JSON.parse(body) as Item]));
  }
  function insert(table: string, row: Record<string, string | number | null>): number {
    const marks = Object.keys(row).map(() => "?");
    const sql = `INSERT INTO ${table} (${Object.keys(row).join()}) VALUES (${marks.join()})`;
    return Number(sqlite.prepare(sql).run(Object.values(row)).lastInsertRowid);
  }
  function add(row: Row, notes: Note[] = []): void {
    const problem = insert("problems", { path: row.rabbit ? `/rabbits/${row.rabbit}` : "/", ...row });
    for (const [place, note] of notes.entries()) insert("problem_notes", { problem, place, ...note });
    if (row.harm && row.rabbit && !row.closed_at)
      insert("stoppages", { problem, rabbit: row.rabbit, began_at: Date.parse(row.since) });
  }

  /**
   * A problem's text and notes, from its acknowledgements. In format 7 a second acknowledgement replaced the first, but
   * the audit record has both, each with the problem's text at the time.
   */
  function acknowledgementsOf({ ack, since }: Old, rabbit: string | null) {
    const entries = all<Note & { message: string }>(
      `SELECT actor AS author, time, reason AS text, message FROM audit
       WHERE action = 'ack' AND outcome = 'done' AND rabbit = ? AND time >= ? ORDER BY id`,
      rabbit ?? "",
      since,
    ).map(({ message, ...note }) => ({ note, about: message.replace(/\.( Known until .*)?$/, "") }));
    const last = entries.findLast(({ note }) => note.text === ack?.note && note.author === ack.by);
    const earlier = entries.filter((entry) => entry !== last && entry.about === last?.about).map(({ note }) => note);
    return { text: last?.about, notes: ack ? [...earlier, { author: ack.by, time: ack.since, text: ack.note }] : [] };
  }

  sqlite.exec(TABLES);
  const [memories, seenByRabbit] = [shelf<Memory>("problems"), shelf<Seen>("seen")];
  const told = shelf<{ text: string }>("told problems");
  for (const [scope, { problems, downs }] of memories) {
    const [rabbit, seen] = [scope.startsWith("(") ? null : scope, seenByRabbit.get(scope)];
    // Earlier times offline are kept because the check for flapping counts them. Their ends were not stored, so each
    // closes when it began. The last is skipped if it is the open problem, which is added below.
    for (const time of problems[`${scope}:offline`] ? downs.slice(0, -1) : downs) {
      const since = new Date(time).toISOString();
      const times = { since, raised_at: since, closed_at: since };
      const words = { id: `${scope}:offline`, code: "offline", text: "Offline, and nobody took it out" };
      add({ ...words, ...times, rabbit, urgent: 1, harm: "stops-jobs", parts: "[]" });
    }
    for (const [id, old] of Object.entries(problems)) {
      const { code, urgent, since, raisedAt, ack } = old;
      const holder = heldBy(old, seen);
      const [parts, harm] = [partsOf(old, seen), harmOf(old, holder !== "nobody")];
      const harms = harm ? ["(risks jobs)", "(stops jobs)"] : [];
      const covers = [...parts, ...harms, ...(urgent ? IF_URGENT : [])];
      const { text, notes } = acknowledgementsOf(old, rabbit);
      const row = {
        id,
        code,
        rabbit,
        // The text may only be a stand-in. The first check that can see the fault replaces it.
        text: told.get(id)?.text ?? text ?? code.replaceAll("-", " ").replace(/^./, (letter) => letter.toUpperCase()),
        urgent: Number(urgent),
        harm,
        held_by: rabbit && holder,
        parts: JSON.stringify(parts),
        ack: ack && JSON.stringify({ ...ack, covers }),
        since,
        raised_at: raisedAt,
      };
      add(row, notes);
    }
  }

  // Each rabbit's latest failed work becomes a problem if the rabbit has been disabled ever since, whatever its reason
  // is now, or if it is disabled and still has the failure as its reason.
  const failures = all<{ rabbit: string; operation: string; failure: string; since: string; isOver: number }>(
    `SELECT body ->> 'rabbit' AS rabbit, operation_id AS operation, body ->> '$.roll.failure' AS failure,
       EXISTS (SELECT 1 FROM audit WHERE audit.rabbit = steps.body ->> 'rabbit' AND audit.id > steps.id
         AND action IN ('enable', 'restore', 'roll') AND outcome IN ('done', 'observed')) AS isOver,
       coalesce(body ->> 'endedAt', body ->> 'begunAt', (SELECT time FROM audit WHERE audit.id = steps.id)) AS since
     FROM steps WHERE CASE WHEN json_valid(body) THEN body ->> '$.roll.phase' = 'failed' END ORDER BY id`,
  );
  for (const [rabbit, { operation, failure, since, isOver }] of new Map(failures.map((one) => [one.rabbit, one]))) {
    const storage = seenByRabbit.get(rabbit)?.storage;
    if (!storage?.disabled || (isOver && !storage.reason?.startsWith(failure.slice(0, 100)))) continue;
    // The command's output may hold a password, and must not go to the chat again.
    const text = failure.replace(/( Its last output: .*)?$/s, "").replace(/\.$/, "");
    const about = {
      id: `${rabbit}:work-failed`,
      code: "work-failed",
      rabbit,
      text,
      parts: JSON.stringify(failure.startsWith("The work failed") ? [operation] : [operation, "the check"]),
    };
    add({ ...about, urgent: 0, harm: "risks-jobs", needs_closing: 1, since, raised_at: since });
  }

  sqlite.exec("DELETE FROM shelves WHERE shelf = 'problems'");
  if (memories.has("(elsewhere)")) sqlite.exec("INSERT INTO shelves VALUES ('problems', 'hasLooked', 'true')");
}
