// Reads and writes a problem's rows in the tables `problems`, `problem_notes` and `stoppages`.
import { groupBy } from "@/lib/common/collections";
import type { Ack, Problem, ProblemNote } from "@/lib/model/problems/problem";
import type { Database, Value } from "./database";

type Row = Pick<Problem, "number" | "id" | "code" | "rabbit" | "subject" | "path" | "text" | "remedy" | "command"> &
  Pick<Problem, "harm" | "began" | "since"> & {
    urgent: number;
    needs_closing: number;
    held_by: Problem["heldBy"];
    parts: string;
    hurts: string;
    jobs: string;
    ack: string | null;
    raised_at: string;
    closed_at: string | null;
    closed_by: string | null;
  };

function toRow({ seen: _seen, notes: _notes, cost: _cost, ...stored }: Problem): Row {
  const { needsClosing, heldBy, raisedAt, closed, ...problem } = stored;
  return {
    ...problem,
    urgent: Number(problem.urgent),
    needs_closing: Number(needsClosing),
    held_by: heldBy,
    parts: JSON.stringify(problem.parts),
    hurts: JSON.stringify(problem.hurts),
    jobs: JSON.stringify(problem.jobs),
    ack: problem.ack && JSON.stringify(problem.ack),
    raised_at: raisedAt,
    closed_at: closed?.time ?? null,
    closed_by: closed?.by ?? null,
  };
}

function fromRow(
  { needs_closing, held_by, raised_at, closed_at, closed_by, ...row }: Row,
  notes: ProblemNote[],
): Problem {
  return {
    ...row,
    cost: null,
    urgent: row.urgent === 1,
    // `seen` is not stored. An open problem counts as unseen until a check in this process finds it, unless it is one
    // that only a person can close. A closed one counts as seen if a check closed it.
    seen: needs_closing === 1 || (closed_at !== null && closed_by === null),
    needsClosing: needs_closing === 1,
    heldBy: held_by,
    parts: JSON.parse(row.parts) as string[],
    hurts: JSON.parse(row.hurts) as string[],
    jobs: JSON.parse(row.jobs) as string[],
    ack: row.ack === null ? null : (JSON.parse(row.ack) as Ack),
    raisedAt: raised_at,
    notes,
    closed: closed_at === null ? null : { time: closed_at, by: closed_by },
  };
}

/** `rest` is the SQL that follows WHERE. */
export function readProblems(database: Database, rest: string, values: Value[] = []): Problem[] {
  const rows = database.all<Row>(`SELECT * FROM problems WHERE ${rest}`, values);
  if (rows.length === 0) return [];
  const notes = database.all<ProblemNote & { problem: number }>(
    `SELECT problem, author AS by, time, text FROM problem_notes
     WHERE problem IN (SELECT value FROM json_each(?)) ORDER BY problem, place`,
    [JSON.stringify(rows.map(({ number }) => number))],
  );
  const byProblem = groupBy(notes, ({ problem }) => problem);
  return rows.map((row) =>
    fromRow(row, byProblem.get(row.number)?.map(({ problem: _problem, ...note }) => note) ?? []),
  );
}

/**
 * Inserts or updates the problem, so it is safe to repeat. It also opens or ends the problem's "stoppage": the time for
 * which it harms its rabbit's jobs, which reports book to faults. `at` is the time to use for that.
 */
export function writeProblem(database: Database, problem: Problem, at: number): void {
  const { number, rabbit, harm, closed, notes } = problem;
  const row = Object.entries(toRow(problem));
  const [columns, marks] = [row.map(([column]) => column), row.map(() => "?")];
  database.run(
    `INSERT INTO problems (${columns.join()}) VALUES (${marks.join()})
     ON CONFLICT DO UPDATE SET ${columns.map((column) => `${column} = excluded.${column}`).join()}`,
    row.map(([, value]) => value),
  );
  for (const [place, { by, time, text }] of notes.entries())
    database.run("INSERT OR REPLACE INTO problem_notes VALUES (?, ?, ?, ?, ?)", [number, place, by, time, text]);
  if (rabbit === null) return;
  const isOpen = "problem = ?1 AND ended_at IS NULL";
  if (harm === null || closed)
    database.run(`UPDATE stoppages SET ended_at = max(began_at, ?2) WHERE ${isOpen}`, [number, at]);
  else
    database.run(
      `INSERT INTO stoppages SELECT ?1, ?2, ?3, NULL WHERE NOT EXISTS (SELECT 1 FROM stoppages WHERE ${isOpen})
       ON CONFLICT DO UPDATE SET ended_at = NULL`,
      [number, rabbit, at],
    );
}
