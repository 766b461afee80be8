// The list that the fleet page, the wall display and `warren status` all show. A rabbit appears in it at most once, in
// the first section that applies to it. Rabbits of which the same would be said share one entry.
import type * as z from "zod";
import { groupBy, present, unique } from "@/lib/common/collections";
import { plural } from "@/lib/common/words";
import { compressHostlist, expandHostlist } from "@/lib/model/hostlists/hostlist";
import type { Credit } from "@/lib/model/outages/outage";
import { brief, outageLineOf } from "@/lib/model/outages/outage-line";
import { byWhom } from "@/lib/model/outages/reasons";
import { byTime, inBursts, likenessOf, type ProblemLine, ONE_BURST } from "@/lib/model/problems/lines";
import { inOrder, type Problem, startOf, textAfterName, textAsSeen, unknownAmong } from "@/lib/model/problems/problem";
import { type State, STATE_LABELS } from "@/lib/model/rabbits/states";
import type { Row } from "@/lib/model/rabbits/views";
import type { workAheadSchema } from "./fleet-schemas";

/** The most pressing first. "known" is for what is in service and has only acknowledged problems. */
export const SECTIONS = {
  attention: "Needs attention",
  out: "Out of service",
  known: "Known, in service",
  ahead: "Coming up",
} as const;
export type Section = keyof typeof SECTIONS;

/** An operation, with the rabbits on which it has yet to begin. */
export type WorkAhead = z.infer<typeof workAheadSchema>;

export type ListEntry = {
  section: Section;
  /** The rabbits of this entry. No other entry has them. */
  rabbits: string[];
  /** The rabbits' hostlist or count, or the subject of a problem that is not about a rabbit. */
  name: string;
  /** The page to link to. Null means the rabbits' own page. */
  path: string | null;
  /** The problems of its first rabbit (the others' read the same), or the one problem that is not about a rabbit. */
  problems: Problem[];
  /** Null for rabbits in service, for planned work, and for a problem that is not about a rabbit. */
  state: State | null;
  urgent: boolean;
  /** The main line, which names every urgent problem that is not acknowledged. `details` matter less. */
  text: string;
  details: string[];
  /**
   * The "Safe to power off" sentence. Never truncate it: it can end with the file systems that a power-off takes down.
   */
  powerOff: string | null;
  who: Credit | null;
  /** When it began, or will. `latest` is set where the last of several began much later than the first. */
  since: string | null;
  latest: string | null;
  dueBy: string | null;
  /** The last time that one of its unacknowledged problems began or worsened. */
  raisedAt: string | null;
};

const ENTRY_DEFAULTS = {
  path: null,
  powerOff: null,
  state: null,
  who: null,
  latest: null,
  dueBy: null,
  raisedAt: null,
  urgent: false,
};

const wordsOf = (problem: Problem) => textAsSeen({ text: textAfterName(problem), seen: problem.seen });
const moreProblems = (count: number) => count > 0 && plural(count, "more problem");
const lastOf = (times: (string | null)[]) => present(times).sort(byTime).at(-1) ?? null;
const isMuchLater = (time: string | null, than: string | null) =>
  Date.parse(time ?? "") - Date.parse(than ?? "") > ONE_BURST;

/** An entry's fields, led by the problem `first`. Other problems are only counted, unless urgent and unacknowledged. */
function ofProblems(first: Problem, problems: Problem[]) {
  const unacknowledged = unknownAmong(problems);
  const named = unique([first, ...unacknowledged.filter(({ urgent }) => urgent)]);
  const lastNote = first.notes.at(-1);
  const by = lastNote?.by ?? first.ack?.by;
  const said = lastNote?.text ?? first.ack?.note;
  const remark = said && !first.text.includes(said) ? said : null;
  return {
    ...ENTRY_DEFAULTS,
    section: first.ack ? ("known" as const) : ("attention" as const),
    problems,
    urgent: first.urgent && !first.ack,
    text: named.map(wordsOf).join(" · "),
    details: present([remark, moreProblems(problems.length - named.length)]).map(brief),
    who: by ? { by, via: null } : null,
    since: startOf(first),
    raisedAt: lastOf(unacknowledged.map(({ raisedAt }) => raisedAt)),
  };
}

function ofRabbit(row: Row): ListEntry | null {
  const problems = inOrder(row.problems);
  const first = unknownAmong(problems)[0] ?? problems[0];
  const own = { rabbits: [row.name], name: row.name };
  if (row.inService) return first ? { ...ofProblems(first, problems), ...own } : null;

  const { state, why, who, since } = outageLineOf(row);
  if (first && !first.ack) {
    const entry = ofProblems(first, problems);
    // Flux's own reason only repeats the "disabled-by-flux" problem in a machine's words, so it is left out.
    const addsNothing = !who || row.notes.every(({ via, reworded }) => via === "Flux" && !reworded);
    // The entry's `since` is the fault's start. So whoever took the rabbit out is named after their reason, and not in
    // `who`, where they would seem to belong to that time.
    const reason = !addsNothing && present([why, byWhom(who)]).join(", ");
    return {
      ...entry,
      ...own,
      state: row.states[0],
      details: present([reason, ...entry.details]),
    };
  }
  // The reason for taking a rabbit out is copied as a note to its problems. Skip those notes, as `why` has the reason.
  const notes = problems.flatMap((problem) => problem.notes).filter(({ text }) => !why?.includes(brief(text)));
  const lastNote = notes.toSorted((a, b) => byTime(a.time, b.time)).at(-1);
  const text = why ?? (first ? wordsOf(first) : "");
  const by = first?.ack?.by;
  return {
    ...ENTRY_DEFAULTS,
    ...own,
    section: "out",
    problems,
    state,
    text,
    powerOff: row.powerOff,
    details: present([
      first && why && !why.includes(first.text) && wordsOf(first),
      moreProblems(problems.length - 1),
      lastNote && brief(lastNote.text),
    ]),
    who: who ?? (by ? { by, via: null } : null),
    since: since ?? (first ? startOf(first) : null),
  };
}

/** Merges entries that read the same into one. */
function joined(same: ListEntry[]): ListEntry[] {
  const rabbits = same.flatMap((entry) => entry.rabbits);
  const [since = null, ...later] = present(same.map((entry) => entry.since)).sort(byTime);
  const latest = lastOf(later);
  return same.slice(0, 1).map((first) => ({
    ...first,
    rabbits,
    name: compressHostlist(rabbits),
    since,
    latest: isMuchLater(latest, since) ? latest : null,
    raisedAt: lastOf(same.map(({ raisedAt }) => raisedAt)),
  }));
}

/**
 * Rabbits that one person took out for one reason share an entry, however far apart in time. Rabbits with faults share
 * one only if the faults began together.
 */
function ofRabbits(rows: Row[]): ListEntry[] {
  const likeness = ({ section, state, text, details, powerOff, who, problems }: ListEntry) =>
    JSON.stringify([section, state, text, details, powerOff, who, problems.map(likenessOf)]);
  const isPlannedWork = ([first]: ListEntry[]) => first?.problems.length === 0 && first.who !== null;
  return [...groupBy(present(rows.map(ofRabbit)), likeness).values()]
    .flatMap((same) => (isPlannedWork(same) ? [same] : inBursts(same, ({ since }) => since)))
    .flatMap(joined);
}

function ofOtherProblem(line: ProblemLine): ListEntry {
  const { oldest = startOf(line), newest = null } = line.ages ?? {};
  return {
    ...ofProblems(line, [line]),
    rabbits: [],
    name: line.subject ?? "",
    path: line.path,
    since: oldest,
    latest: isMuchLater(newest, oldest) ? newest : null,
  };
}

/**
 * An entry for planned work. It adds its rabbits to `alreadyListed`. If any of them is listed already, the entry gives
 * only a count: a rabbit may appear only once, and naming just the rest would make the work look smaller than it is.
 * Scattered rabbits, whose hostlist has commas, are shown as a count too.
 */
function ofWork(work: WorkAhead, alreadyListed: Set<string>): ListEntry {
  const names = expandHostlist(work.rabbits);
  const isNamed = !names.some((name) => alreadyListed.has(name));
  if (isNamed) for (const name of names) alreadyListed.add(name);
  const isOneRange = names.length === 1 || !work.rabbits.includes(",");
  return {
    ...ENTRY_DEFAULTS,
    section: "ahead",
    rabbits: isNamed ? names : [],
    name: isNamed && isOneRange ? work.rabbits : plural(names.length, "rabbit"),
    path: `/operations/${work.operation}`,
    problems: [],
    text: present([work.label, work.reason && brief(work.reason)]).join(": "),
    details: present([work.isPaused && "Paused"]),
    who: { by: work.actor, via: null },
    since: work.startsAt,
    dueBy: work.dueBy,
  };
}

/** Whether the list has anything to say of a rabbit, apart from the work ahead. */
export const isListed = ({ inService, problems }: Row) => !inService || problems.length > 0;

/** Within a section, what is urgent comes first, then what is out of service, and then the newest. */
export function fleetList(rows: Row[], lines: ProblemLine[], ahead: WorkAhead[]): ListEntry[] {
  const sections = Object.keys(SECTIONS);
  const lastBegun = ({ latest, since }: ListEntry) => Date.parse(latest ?? since ?? "") || 0;
  const entries = [...ofRabbits(rows), ...lines.filter(({ rabbit }) => !rabbit).map(ofOtherProblem)].sort(
    (a, b) =>
      sections.indexOf(a.section) - sections.indexOf(b.section) ||
      Number(b.urgent) - Number(a.urgent) ||
      Number(b.state !== null) - Number(a.state !== null) ||
      lastBegun(b) - lastBegun(a),
  );
  const alreadyListed = new Set(entries.flatMap(({ rabbits }) => rabbits));
  return [...entries, ...ahead.map((work) => ofWork(work, alreadyListed))];
}

/** Whether the entry is urgent or out of service. No view may hide such an entry behind a click. */
export const isPressing = ({ urgent, state }: ListEntry) => urgent || state !== null;

/**
 * The label of the entry's state, or null if its text already says that. Outside "Needs attention" the text is a
 * person's reason, which may use the word of something else ("fan disabled"), so only its start counts.
 */
export function stateToSay({ section, state, text }: ListEntry): string | null {
  if (!state) return null;
  const word = STATE_LABELS[state];
  const isSaid = section === "attention" ? text.toLowerCase().includes(word.toLowerCase()) : text.startsWith(word);
  return isSaid ? null : word;
}

/** The words for an empty "Needs attention". They must not claim that all is well in what Warren has not read. */
export const allClearOf = ({ ready, unreadable }: { ready: boolean; unreadable: unknown[] }) =>
  `Nothing needs attention${ready && unreadable.length === 0 ? "" : " in the part that Warren has read"}.`;
