// Writes, searches and prunes the table `ended_jobs`. Triggers keep `ended_job_rabbits` in step with it.
import { present } from "@/lib/common/collections";
import { jobNumber } from "@/lib/model/jobs/job-ids";
import { type EndedJob, hadTrouble } from "@/lib/model/jobs/job-story";
import type { Database, Value } from "./database";

type Row = {
  job: number;
  ended_at: number;
  ended_after: number | null;
  workflow: string;
  job_id: string;
  user: number | null;
  user_name: string | null;
  rabbits: string;
  details: string;
};
type InColumns = "endedAt" | "endedAfter" | "workflow" | "jobId" | "user" | "userName" | "rabbits";

/** A job's position in search results, which are always sorted by latest end first. `job` is the row's id. */
export type EndedJobCursor = [endedAt: number, job: number];

export type EndedFilter = {
  id?: string;
  users?: number[];
  rabbits?: string[];
  hadTrouble?: boolean;
  /** The range in which the job ended, in milliseconds. Both bounds are inclusive. */
  since?: number;
  until?: number;
};

export function writeEndedJob(database: Database, job: EndedJob): void {
  const { endedAt, endedAfter, workflow, jobId, user, userName, rabbits, ...details } = job;
  const number = (jobNumber(jobId) ?? jobNumber(workflow))?.toString() ?? null;
  const names = [workflow, jobId, number, user, userName];
  const rest = [Number(hadTrouble(job)), JSON.stringify(rabbits), JSON.stringify(details)];
  database.run("INSERT INTO ended_jobs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", [
    endedAt,
    endedAfter,
    ...names,
    ...rest,
  ]);
}

const fromRow = (row: Row): EndedJob => ({
  ...(JSON.parse(row.details) as Omit<EndedJob, InColumns>),
  endedAt: row.ended_at,
  endedAfter: row.ended_after,
  workflow: row.workflow,
  jobId: row.job_id,
  user: row.user,
  userName: row.user_name,
  rabbits: JSON.parse(row.rabbits) as string[],
});

/** Follows IN, and takes the whole list as one parameter with a JSON array. */
const EACH = "(SELECT value FROM json_each(?))";

/**
 * A query for the `ended_at` and `job` of each matching job. The table to search is chosen here, because SQLite has no
 * statistics with which to choose well.
 */
function matchingJobs({ id, users, rabbits, hadTrouble, since, until }: EndedFilter, before?: EndedJobCursor) {
  const isByRabbit = rabbits !== undefined && id === undefined;
  const tests = present<[sql: string, ...values: Value[]]>([
    id !== undefined && [
      "(workflow = ? OR job_id = ? OR job_number = ?)",
      id.toLowerCase(),
      id,
      jobNumber(id)?.toString() ?? null,
    ],
    users && (users.length === 1 ? ["user = ?", ...users] : [`user IN ${EACH}`, JSON.stringify(users)]),
    rabbits && [
      isByRabbit ? `rabbit IN ${EACH}` : `EXISTS (SELECT 1 FROM json_each(rabbits) WHERE value IN ${EACH})`,
      JSON.stringify(rabbits),
    ],
    hadTrouble !== undefined && [hadTrouble ? "had_trouble" : "NOT had_trouble"],
    since !== undefined && ["ended_at >= ?", since],
    until !== undefined && ["ended_at <= ?", until],
    before && ["(ended_at, job) < (?, ?)", ...before],
  ]);
  const [first, ...others] = tests.map(([sql]) => sql);
  // In a search by id, a unary plus on the other conditions keeps SQLite from using their indexes instead of the id's.
  const where = [first ?? "1", ...others.map((sql) => (id === undefined ? sql : `+(${sql})`))].join(" AND ");
  const rows = isByRabbit ? "DISTINCT ended_at, job FROM ended_job_rabbits" : "ended_at, job FROM ended_jobs";
  return { sql: `SELECT ${rows} WHERE ${where}`, values: tests.flatMap(([, ...values]) => values) };
}

export function readEndedJobs(database: Database, filter: EndedFilter, limit: number, before?: EndedJobCursor) {
  const { sql, values } = matchingJobs(filter, before);
  const inOrder = "ORDER BY ended_at DESC, job DESC";
  const rows = database.all<Row>(
    `SELECT * FROM ended_jobs WHERE job IN (SELECT job FROM (${sql} ${inOrder} LIMIT ?)) ${inOrder}`,
    [...values, limit],
  );
  return rows.map((row) => ({ job: fromRow(row), place: [row.ended_at, row.job] satisfies EndedJobCursor }));
}

/**
 * Changes the latest job that had this Workflow. The row is deleted and inserted again, because there are triggers only
 * for those two.
 */
export function amendEndedJob(database: Database, workflow: string, change: (job: EndedJob) => EndedJob): void {
  const latest = "SELECT * FROM ended_jobs WHERE workflow = ? ORDER BY job DESC LIMIT 1";
  const [row] = database.all<Row>(latest, [workflow]);
  if (!row) return;
  const before = fromRow(row);
  const after = change(before);
  if (after === before) return;
  database.run("DELETE FROM ended_jobs WHERE job = ?", [row.job]);
  writeEndedJob(database, after);
}

export function countEndedJobs(database: Database, filter: EndedFilter, most: number): number {
  const { sql, values } = matchingJobs(filter);
  return database.all<{ n: number }>(`SELECT count(*) AS n FROM (${sql} LIMIT ?)`, [...values, most])[0]?.n ?? 0;
}

export const countAllEndedJobs = (database: Database) =>
  database.all<{ n: number }>("SELECT count(*) AS n FROM ended_jobs")[0]?.n ?? 0;

/** Those of `names` that some ended job had as a rabbit. Such a rabbit may have left the fleet since. */
export const rabbitsOfEndedJobs = (database: Database, names: string[]) =>
  database
    .all<{ name: string }>(
      "SELECT value AS name FROM json_each(?) WHERE EXISTS (SELECT 1 FROM ended_job_rabbits WHERE rabbit = value)",
      [JSON.stringify(names)],
    )
    .map(({ name }) => name);

/** The id of the user who last had this name. The name may be gone from the users file by now. */
export const userOfEndedJobs = (database: Database, name: string) =>
  database.all<{ user: number | null }>("SELECT user FROM ended_jobs WHERE user_name = ? ORDER BY job DESC LIMIT 1", [
    name,
  ])[0]?.user ?? null;

/** Deletes up to `most` jobs that ended before `before`, oldest first. Returns how many. */
export function dropEndedJobs(database: Database, before: number, most: number): number {
  const oldest = "SELECT job FROM ended_jobs WHERE ended_at < ? ORDER BY ended_at LIMIT ?";
  const jobs = database.all<{ job: number }>(oldest, [before, most]).map(({ job }) => job);
  if (jobs.length > 0)
    database.transaction(
      () => database.run(`DELETE FROM ended_jobs WHERE job IN ${EACH}`, [JSON.stringify(jobs)]),
      "lazy",
    );
  return jobs.length;
}
