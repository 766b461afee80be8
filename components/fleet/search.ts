// What the fleet's search box finds. An exact name or id wins over text that merely contains it.
import { present } from "@/lib/common/collections";
import { isRefusal } from "@/lib/common/refusal";
import { listed } from "@/lib/common/words";
import type { FleetRow } from "@/lib/live/messages";
import { expandHostlist } from "@/lib/model/hostlists/hostlist";
import { namesJob } from "@/lib/model/jobs/job-ids";
import { nameOf } from "@/lib/model/outages/outage";
import { type Matcher, notableTaints } from "./filtering";

/** A hostlist's names, or why the text is not one. */
export function readHostlist(text: string): { names: string[]; fault?: string } {
  try {
    return { names: expandHostlist(text) };
  } catch (error) {
    if (isRefusal(error)) return { names: [], fault: error.message };
    throw error;
  }
}

/** Flux prints a job id with ƒ, and stores it with f. */
const folded = (text: string) => text.toLowerCase().replaceAll("ƒ", "f");
const wordsOf = (query: string) => folded(query).match(/\S+/g) ?? [];

function index(row: FleetRow) {
  const computes = readHostlist(row.computeHostlist).names;
  const texts = Object.entries({
    "a rabbit's name": [row.name],
    "a compute's name": computes,
    "a job id": row.jobNames,
    "a user's name": row.activeJobs.map(({ userName }) => userName),
    "a reason": row.notes.map(({ reason, olderReason }) => reason ?? olderReason),
    "who took it out": row.notes.flatMap(({ by, via }) => [by, via]),
    "who gave its reason": row.notes.map(({ reworded }) => reworded && nameOf(reworded)),
    "a taint": notableTaints(row).map(({ key }) => key),
  }).map(([field, values]) => ({ field, text: folded(values.join("\n")) }));
  return { hosts: [row.name, ...computes], texts };
}

const indexed = new WeakMap<FleetRow, ReturnType<typeof index>>();

export function searchableOf(row: FleetRow) {
  const known = indexed.get(row) ?? index(row);
  indexed.set(row, known);
  return known;
}

/** One way to take the query. `finds` completes "Showing …". */
export type Reading = { finds: string; matches: Matcher };

/** A number can be a user and a job at once. "user 1001" or "job:1001" says which. */
export function exactReadings(query: string): Reading[] {
  const [, kind = "", word = query] = /^(user|job)[\s:=]+(\S+)$/i.exec(query) ?? [];
  const may = (wanted: string) => kind === "" || kind.toLowerCase() === wanted;
  const lower = word.toLowerCase();
  const hosts = new Set(kind ? [] : readHostlist(query).names);
  const [host = ""] = hosts;
  const isJob = namesJob(word);
  return present<Reading>([
    hosts.size > 1 && {
      finds: "the rabbits that the list names, or whose computes it names",
      matches: (row) => searchableOf(row).hosts.some((name) => hosts.has(name)),
    },
    hosts.size === 1 && { finds: `the rabbit called ${host}`, matches: ({ name }) => name === host },
    hosts.size === 1 && {
      finds: `the rabbit of the compute ${host}`,
      matches: (row) => searchableOf(row).hosts.includes(host, 1),
    },
    may("job") && { finds: `the rabbits of job ${word}`, matches: ({ activeJobs }) => activeJobs.some(isJob) },
    may("user") && {
      finds: `the rabbits with a job of user ${word}`,
      matches: ({ activeJobs }) =>
        activeJobs.some(({ user, userName }) => user?.toString() === word || userName?.toLowerCase() === lower),
    },
    !kind && {
      finds: `the rabbits that ${word} took out`,
      matches: ({ notes }) => notes.some(({ by }) => by?.toLowerCase() === lower),
    },
  ]);
}

/** Finds the rows that hold every word, anywhere. */
export function textMatcher(query: string): Matcher {
  const words = wordsOf(query);
  return (row) => words.every((word) => searchableOf(row).texts.some(({ text }) => text.includes(word)));
}

/** A sentence on why these rows were found. `exact` are the readings that find something. */
export function whatMatched(query: string, exact: Reading[], found: FleetRow[]): string | null {
  if (exact.length > 0) return `Showing ${listed(exact.map(({ finds }) => finds))}.`;
  const words = wordsOf(query);
  const fields = new Set<string>();
  for (const row of words.length > 0 ? found : [])
    for (const { field, text } of searchableOf(row).texts)
      if (words.some((word) => text.includes(word))) fields.add(field);
  return fields.size > 0 ? `The text is part of ${[...fields].join(" or ")}.` : null;
}
