// The list of the fleet page, the wall and `warren status`. Each rabbit stands in it once, under what it needs most.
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

/** In order of need. */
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
  /** The rabbits that stand here, and nowhere else in the list. */
  rabbits: string[];
  /** Their hostlist, or else what it is about. */
  name: string;
  /** Null where the rabbits' own page is meant. */
  path: string | null;
  /** Those of one of its rabbits, or the one that it is about. */
  problems: Problem[];
  /** Null for what is in service, or no rabbit. */
  state: State | null;
  urgent: boolean;
  /** It has every urgent fault. `details` matter less. */
  text: string;
  details: string[];
  /** It can end with the file systems that a power-off takes down, so a view shows all of it or none. */
  powerOff: string | null;
  who: Credit | null;
  /** When it began, or will. `latest` is set where the last of several began much later than the first. */
  since: string | null;
  latest: string | null;
  dueBy: string | null;
  /** The last time that one of its unknown problems began or worsened. */
  raisedAt: string | null;
};

const NOTHING_MORE = {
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
const others = (count: number) => count > 0 && plural(count, "more problem");
const lastOf = (times: (string | null)[]) => present(times).sort(byTime).at(-1) ?? null;
const isLater = (time: string | null, than: string | null) =>
  Date.parse(time ?? "") - Date.parse(than ?? "") > ONE_BURST;

/** What the first of `problems` says of an entry. A fault that is urgent is never left to a count. */
function ofProblems(first: Problem, problems: Problem[]) {
  const unknown = unknownAmong(problems);
  const told = unique([first, ...unknown.filter(({ urgent }) => urgent)]);
  const lastNote = first.notes.at(-1);
  const [by, said] = [lastNote?.by ?? first.ack?.by, lastNote?.text ?? first.ack?.note];
  return {
    ...NOTHING_MORE,
    section: first.ack ? ("known" as const) : ("attention" as const),
    problems,
    urgent: first.urgent && !first.ack,
    text: told.map(wordsOf).join(" · "),
    details: present([said && !first.text.includes(said) && said, others(problems.length - told.length)]).map(brief),
    who: by ? { by, via: null } : null,
    since: startOf(first),
    raisedAt: lastOf(unknown.map(({ raisedAt }) => raisedAt)),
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
    // Flux's reason says what its problem does, in the words of a machine.
    const isTold = !who || row.notes.every(({ via, reworded }) => via === "Flux" && !reworded);
    // The line's age is the fault's, so whoever took the rabbit out stands with their reason, and not beside that age.
    const reason = !isTold && present([why, byWhom(who)]).join(", ");
    return {
      ...entry,
      ...own,
      state: row.states[0],
      details: present([reason, ...entry.details]),
    };
  }
  // Taking a rabbit out makes its reason a note on each of its problems.
  const notes = problems.flatMap((problem) => problem.notes).filter(({ text }) => !why?.includes(brief(text)));
  const lastNote = notes.toSorted((a, b) => byTime(a.time, b.time)).at(-1);
  const text = why ?? (first ? wordsOf(first) : "");
  const by = first?.ack?.by;
  return {
    ...NOTHING_MORE,
    ...own,
    section: "out",
    problems,
    state,
    text,
    powerOff: row.powerOff,
    details: present([
      first && why && !why.includes(first.text) && wordsOf(first),
      others(problems.length - 1),
      lastNote && brief(lastNote.text),
    ]),
    who: who ?? (by ? { by, via: null } : null),
    since: since ?? (first ? startOf(first) : null),
  };
}

function joined(same: ListEntry[]): ListEntry[] {
  const rabbits = same.flatMap((entry) => entry.rabbits);
  const [since = null, ...later] = present(same.map((entry) => entry.since)).sort(byTime);
  const latest = lastOf(later);
  return same.slice(0, 1).map((first) => ({
    ...first,
    rabbits,
    name: compressHostlist(rabbits),
    since,
    latest: isLater(latest, since) ? latest : null,
    raisedAt: lastOf(same.map(({ raisedAt }) => raisedAt)),
  }));
}

/** One person's work is one line, however long it took. Faults share a line only if they began together. */
function ofRabbits(rows: Row[]): ListEntry[] {
  const likeness = ({ section, state, text, details, powerOff, who, problems }: ListEntry) =>
    JSON.stringify([section, state, text, details, powerOff, who, problems.map(likenessOf)]);
  return [...groupBy(present(rows.map(ofRabbit)), likeness).values()]
    .flatMap((same) => (same[0]?.problems.length === 0 && same[0].who ? [same] : inBursts(same, ({ since }) => since)))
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
    latest: isLater(newest, oldest) ? newest : null,
  };
}

/** To leave out the rabbits that stand above would make the work look smaller than it is, so it then goes by a count. So does a scattered rest. */
function ofWork(work: WorkAhead, standing: Set<string>): ListEntry {
  const names = expandHostlist(work.rabbits);
  const isNamed = !names.some((name) => standing.has(name));
  if (isNamed) for (const name of names) standing.add(name);
  return {
    ...NOTHING_MORE,
    section: "ahead",
    rabbits: isNamed ? names : [],
    name:
      isNamed && (names.length === 1 || !work.rabbits.includes(",")) ? work.rabbits : plural(names.length, "rabbit"),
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
  const standing = new Set(entries.flatMap(({ rabbits }) => rabbits));
  return [...entries, ...ahead.map((work) => ofWork(work, standing))];
}

/** No view may fold these away. */
export const isPressing = ({ urgent, state }: ListEntry) => urgent || state !== null;

/** The word for its state, unless its text says that already. A person's reason may use the word of something else. */
export function stateToSay({ section, state, text }: ListEntry): string | null {
  if (!state) return null;
  const word = STATE_LABELS[state];
  const isSaid = section === "attention" ? text.toLowerCase().includes(word.toLowerCase()) : text.startsWith(word);
  return isSaid ? null : word;
}

/** The words for an empty "Needs attention", which must not vouch for what has not been read. */
export const allClearOf = ({ ready, unreadable }: { ready: boolean; unreadable: unknown[] }) =>
  `Nothing needs attention${ready && unreadable.length === 0 ? "" : " in the part that Warren has read"}.`;
