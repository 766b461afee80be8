// How much of the fleet's space was in use. Kubernetes keeps no past, so Warren takes a sample every few minutes.
import { isoTime } from "@/lib/common/clock";
import type { Period } from "@/lib/model/outages/outages";
import type { Database } from "@/lib/store/database";

export const SAMPLE_EVERY = 5 * 60_000;
const MOST_POINTS = 240;

/** In bytes, over the rabbits in service. */
export type Space = { used: number; capacity: number };

/** Keeps the first sample of each five minutes, dated to the start of those five minutes. */
export function saveSpace(database: Database, time: number, { used, capacity }: Space): void {
  const at = time - (time % SAMPLE_EVERY);
  if (database.all("SELECT 1 FROM space_samples WHERE at = ?", [at]).length > 0) return;
  const insert = () => database.run("INSERT INTO space_samples VALUES (?, ?, ?)", [at, used, capacity]);
  database.transaction(insert, "lazy");
}

type Step = Record<"step" | "at" | "peak" | "capacity" | "total" | "samples", number>;

/** The space used in a period, or null if it has no sample. The series leaves out the steps that have none. */
export function spaceIn(database: Database, { since, until }: Period) {
  const first = Math.floor(since / SAMPLE_EVERY) * SAMPLE_EVERY;
  const length = Math.ceil((until - first) / MOST_POINTS / SAMPLE_EVERY) * SAMPLE_EVERY;
  // A subquery for each step reads the samples in their own order, where GROUP BY would sort them all.
  // SQLite takes `capacity` and `at` from the row that has the maximum.
  const sql = `
    WITH RECURSIVE steps (step) AS (SELECT 0 UNION ALL SELECT step + 1 FROM steps WHERE ?1 + (step + 1) * ?3 < ?2)
    SELECT (
      SELECT json_object('step', step, 'at', at, 'peak', max(used), 'capacity', capacity, 'total', total(used), 'samples', count(*))
      FROM space_samples WHERE at >= ?1 + step * ?3 AND at < min(?2, ?1 + (step + 1) * ?3)
    ) AS figures FROM steps`;
  const steps = database
    .all<{ figures: string }>(sql, [first, until, length])
    .map(({ figures }) => JSON.parse(figures) as Step)
    .filter(({ samples }) => samples > 0);
  const [fullest] = steps.toSorted((a, b) => b.peak - a.peak);
  if (!fullest) return null;
  const sumOf = (field: "total" | "samples") => steps.reduce((sum, step) => sum + step[field], 0);
  return {
    meanUsed: Math.round(sumOf("total") / sumOf("samples")),
    peak: { time: isoTime(Math.max(since, fullest.at)), used: fullest.peak, capacity: fullest.capacity },
    /** Each step at its fullest. */
    series: steps.map(({ step, peak, capacity }) => ({
      since: isoTime(Math.max(since, first + step * length)),
      until: isoTime(Math.min(until, first + (step + 1) * length)),
      used: peak,
      capacity,
    })),
  };
}
