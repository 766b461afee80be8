// What the fleet's search box finds. An exact name or id wins over text that merely contains it.
import { present } from "@/lib/common/collections";
import { personText, serviceAccountOf } from "@/lib/common/people";
import { isRefusal } from "@/lib/common/refusal";
import { listed } from "@/lib/common/words";
import type { FleetRow } from "@/lib/server/live/messages";
import { compressHostlist, expandHostlist } from "@/lib/model/hostlists/hostlist";
import { howToSpell, jobIdFor, namesJob } from "@/lib/model/jobs/job-ids";
import { nameOf } from "@/lib/model/outages/outage";
import { type Matcher, notableTaints } from "./filtering";
import { isPlace } from "@/components/fleet/map/map-groups";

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

/** `row.notes` are the causes for which the rabbit is out. The notes that people write are on `row.problems`. */
function index(row: FleetRow) {
  const computes = readHostlist(row.computeHostlist).names;
  const texts = Object.entries({
    "a rabbit's name": [row.name],
    "a compute's name": computes,
    "a job id": row.jobNames,
    "a job's name": row.activeJobs.map(({ name }) => name),
    "a file system's name": row.storageNames,
    "a label": Object.entries(row.labels).flatMap(([key, value]) => (isPlace(key) ? value : [])),
    "a user's name": row.activeJobs.map(({ userName }) => userName),
    "a reason": row.notes.map(({ reason, olderReason }) => reason ?? olderReason),
    "a problem": row.problems.flatMap(({ text, parts }) => [text, ...parts]),
    "a note": row.problems.flatMap(({ notes }) => notes.flatMap(({ text, by }) => [text, by])),
    "who took it out": row.notes.flatMap(({ by, via }) => [by, via]),
    "who gave its reason": row.notes.map(({ reworded }) => reworded && nameOf(reworded)),
    "a taint": notableTaints(row).map(({ key }) => key),
  }).map(([field, values]) => ({ field, text: folded(values.join("\n")) }));
  return { hosts: [row.name, ...computes], texts };
}

const indexed = new WeakMap<FleetRow, ReturnType<typeof index>>();

/** A row's host names, the rabbit's own first, and its texts by field. Cached, since a changed row is a new object. */
export function searchableOf(row: FleetRow) {
  const known = indexed.get(row) ?? index(row);
  indexed.set(row, known);
  return known;
}

/**
 * One interpretation of the query, such as a rabbit's name or a job's id. `finds` completes the sentence "Showing …".
 */
export type Reading = { finds: string; matches: Matcher };

/** People write rabbit201-208 for rabbit[201-208]. */
const withBrackets = (query: string) => query.replace(/^([a-z]+)(\d+-\d+)$/i, "$1[$2]");

const WITH_KIND = /^(user|job)[\s:=]+(\S+)$/i;

/** The word that may be a job's id. */
export const jobWordIn = (query: string) => /^(?:job[\s:=]+)?(\S+)$/i.exec(query)?.[1] ?? null;

const leftoversOf = ({ problems }: FleetRow) =>
  problems.flatMap(({ code, parts }) => (code === "leftover-storage" ? parts : []));

/** Whether `typed` is the user's full name, the short form that pages show, or a service account's bare name. */
function isCalled(user: string | null, typed: string): boolean {
  const names = user ? [user, personText(user), serviceAccountOf(user)?.name] : [];
  return names.some((name) => name?.toLowerCase() === typed);
}

/**
 * Every way to read the query as an exact name or id. A number can be both a user and a job, unless the query says
 * which: "user 1001" or "job:1001".
 */
export function exactReadings(query: string): Reading[] {
  const [, kind = "", word = query] = WITH_KIND.exec(query) ?? [];
  const mayBe = (wanted: string) => kind === "" || kind.toLowerCase() === wanted;
  const lower = word.toLowerCase();
  const hosts = new Set(kind ? [] : readHostlist(withBrackets(query)).names);
  const [host = ""] = hosts;
  const isJob = namesJob(word);
  return present<Reading>([
    query !== withBrackets(query) && { finds: `the rabbit called ${lower}`, matches: ({ name }) => name === lower },
    hosts.size > 1 && {
      finds: "the rabbits that the list names, or whose computes it names",
      matches: (row) => searchableOf(row).hosts.some((name) => hosts.has(name)),
    },
    hosts.size === 1 && { finds: `the rabbit called ${host}`, matches: ({ name }) => name === host },
    hosts.size === 1 && {
      finds: `the rabbit of the compute ${host}`,
      matches: (row) => searchableOf(row).hosts.includes(host, 1),
    },
    !kind && {
      finds: `the rabbits with the label ${word}`,
      matches: ({ labels }) =>
        Object.entries(labels).some(([key, value]) => isPlace(key) && value.toLowerCase() === lower),
    },
    mayBe("job") && { finds: `the rabbits of job ${word}`, matches: ({ activeJobs }) => activeJobs.some(isJob) },
    mayBe("job") && {
      finds: `the rabbits on which job ${word} has left storage`,
      matches: (row) => leftoversOf(row).some((workflow) => isJob({ workflow, jobId: jobIdFor(workflow) })),
    },
    mayBe("user") && {
      finds: `the rabbits with a job of user ${word}`,
      matches: ({ activeJobs }) =>
        activeJobs.some(({ user, userName }) => user?.toString() === word || userName?.toLowerCase() === lower),
    },
    !kind && {
      finds: `the rabbits that ${word} took out`,
      matches: ({ notes }) => notes.some(({ by }) => isCalled(by, lower)),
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

/**
 * Says what the search could not parse or could not look in. Without this, an empty table would read as "there is
 * none".
 */
export function whatWasUnread(query: string, rows: FleetRow[]): string | null {
  const { names, fault } = readHostlist(query);
  if (fault && /[[\]]/.test(query)) return fault;
  if (names.length > 1) {
    const unknown = new Set(names);
    for (const row of rows) for (const host of searchableOf(row).hosts) unknown.delete(host);
    const isHostlist = unknown.size < names.length || query.includes("[");
    if (isHostlist) return unknown.size > 0 ? `No rabbit or compute is called ${compressHostlist(unknown)}.` : null;
  }
  if (rows.some(({ jobCount }) => jobCount === null)) return "Jobs cannot be read, so no job or user can be found.";
  return rows.some(textMatcher(query)) ? null : howToSpell(query);
}
