// Groups problems into the lines of a list, so that the same fault on a whole cabinet reads as one line.
import type * as z from "zod";
import { groupBy, unique } from "@/lib/common/collections";
import { plural } from "@/lib/common/words";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { idOf, inOrder, keyIn, type Problem, startOf } from "./problem";
import type { problemLineSchema } from "./problem-schemas";

/** One problem, or several as one. */
export type ProblemLine = z.infer<typeof problemLineSchema>;

const MOST_JOBS_NAMED = 3;
const isStuckJob = ({ code }: Problem) => code === "job-stuck";

/**
 * Faults that begin within this many milliseconds count as having begun together. When a cabinet loses its power,
 * Kubernetes can take a minute to notice each of its rabbits.
 */
export const ONE_BURST = 120_000;

export const byTime = (a: string, b: string) => Date.parse(a) - Date.parse(b);

/** Splits items into groups that began together, so that a new fault is never shown with the age of an old one. */
export function inBursts<Item>(items: Item[], timeOf: (item: Item) => string | null): Item[][] {
  const times = new Map(items.map((item) => [item, Date.parse(timeOf(item) ?? "") || 0]));
  const burstAt = new Map<number | undefined, number>();
  let first = -Infinity;
  for (const time of [...times.values()].sort((a, b) => a - b)) {
    if (time - first > ONE_BURST) first = time;
    burstAt.set(time, first);
  }
  return [...groupBy(items, (item) => burstAt.get(times.get(item))).values()];
}

function merged(first: Problem, same: Problem[]): ProblemLine {
  if (same.length === 1) return first;
  const keys = same.map(({ id }) => keyIn(id));
  const earliest = (field: "since" | "began") => same.flatMap((one) => one[field] ?? []).sort(byTime)[0];
  const line = {
    ...first,
    since: earliest("since") ?? first.since,
    hurts: unique(same.flatMap(({ hurts }) => hurts)),
    jobs: unique(same.flatMap(({ jobs }) => jobs)),
  };
  if (first.rabbit) {
    const rabbit = compressHostlist(keys);
    const path = `/?q=${encodeURIComponent(rabbit)}`;
    return { ...line, id: idOf(rabbit, first.code), rabbit, path, began: earliest("began") ?? null };
  }
  const subject = plural(same.length, "job");
  const words = { subject, text: `${subject} are stuck`, remedy: "Each job's page names what holds it." };
  const [oldest = first.since, ...later] = same.map(startOf).sort(byTime);
  const ages = { oldest, newest: later.at(-1) ?? oldest };
  // The jobs got stuck at different times, so the line has a range in `ages`, and no `began`.
  return { ...line, ...words, id: idOf(keys.join(), first.code), path: "/jobs?stuck=true", began: null, ages };
}

/** Problems share a line only if their notes and acknowledgements are the same, or the line would hide some. */
const stateKey = ({ urgent, seen, ack, notes }: Problem) =>
  JSON.stringify([urgent, seen, ack?.by, ack?.note, ack?.until, notes.map(({ by, text }) => [by, text])]);

/** The same for two rabbits' problems if a reader could not tell them apart. */
export const likenessOf = (problem: Problem) =>
  [problem.code, problem.text, problem.remedy, stateKey(problem)].join("\n");

/**
 * Equal problems that began together on several rabbits make one line, whose `rabbit` is a hostlist and whose `id`
 * names them all. Stuck jobs are merged too, where there are more than a few.
 */
export function linesOf(problems: Problem[]): ProblemLine[] {
  const stuckJobs = groupBy(problems.filter(isStuckJob), stateKey);
  function lineKey(problem: Problem) {
    if (problem.rabbit) return likenessOf(problem);
    const state = stateKey(problem);
    return isStuckJob(problem) && (stuckJobs.get(state)?.length ?? 0) > MOST_JOBS_NAMED ? state : problem.id;
  }
  const groups = [...groupBy(inOrder(problems), lineKey).values()];
  const lines = groups.flatMap((same) => (same[0]?.rabbit ? inBursts(same, startOf) : [same]));
  return inOrder(lines.flatMap((same) => (same[0] ? merged(same[0], same) : [])));
}
