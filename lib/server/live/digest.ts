// The digest of a period, for someone who was away: what began, what ended and what people noted, each with who did it.
import type * as z from "zod";
import { NAMES, ACTIONS } from "@/lib/model/actions/names";
import type { Entry } from "@/lib/record/audit/entry";
import type { AuditRecord } from "@/lib/record/audit/record";
import { isoTime } from "@/lib/common/clock";
import { groupBy, present, unique } from "@/lib/common/collections";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { isInForce, reasonOf } from "@/lib/model/outages/outage";
import type { Period } from "@/lib/model/outages/outages";
import { isOfOperation } from "@/lib/model/problems/checks";
import { type Problem, textAfterName } from "@/lib/model/problems/problem";
import type { OperationStore } from "@/lib/maintenance/operations/operation-store";
import type { ProblemStore } from "@/lib/store/problem-store";
import { changesIn } from "@/lib/record/history/changes";
import type { History } from "@/lib/record/history/history";
import type { digestLineSchema } from "./digest-schemas";

export type DigestNeeds = { history: History; record: AuditRecord; operations: OperationStore; problems: ProblemStore };

/** A line is shown as "`name`: `text`". */
export type DigestLine = z.infer<typeof digestLineSchema>;
type Item = Omit<DigestLine, "name" | "path"> & { rabbit: string | null; subject?: string | null; path?: string };

const MOST_READ = 3000;
/** A problem is left out if it ended by itself within this time, and is not urgent. */
const A_MOMENT = 60_000;

const CHANGES = {
  "went-out": ["began", "Went out of service"],
  "out-again": ["began", "Came back and went out again"],
  "out-and-back": ["ended", "Went out and came back"],
  "came-back": ["ended", "Came back"],
} as const;

/** A rabbit that went out or came back has a line for that. These actions by the same person would only repeat it. */
const OUT_OR_BACK = ["disable", "drain", "enable", "undrain", "restore"];
/** By the action of an audit entry: its topic and its words. Other actions are left out. */
const ACTS: Record<string, [DigestLine["topic"], string]> = {
  disable: ["began", "Disabled"],
  drain: ["began", "Drained"],
  "drain-csi": ["began", "CSI driver drained"],
  cordon: ["began", "Cordoned"],
  "pause-rules": ["began", "Rules paused"],
  pause: ["began", "Operation paused"],
  enable: ["ended", "Enabled"],
  undrain: ["ended", "Undrained"],
  restore: ["ended", "Restored"],
  uncordon: ["ended", "Uncordoned"],
  roll: ["ended", "Rolled"],
  "clear-pods": ["ended", "Pods cleared"],
  cancel: ["ended", "Operation cancelled"],
  reject: ["ended", "Request turned down"],
  "resume-rules": ["ended", "Rules resumed"],
  resume: ["ended", "Operation resumed"],
  approve: ["noted", "Request approved"],
  "set-reason": ["noted", "New reason"],

  ack: ["noted", "Acknowledged"],
  unack: ["noted", "No longer known"],
  note: ["noted", "Note"],
};
const ON_A_PROBLEM = ["ack", "unack", "note"];

const withReason = (words: string, reason: string | null | undefined) => (reason ? `${words}: “${reason}”` : words);

/** `changed` has the rabbits that went out or came back, each with the person whom the line for that names. */
function ofEntry(entry: Entry, changed: ReadonlyMap<string, string | null>): Item[] {
  const { action, outcome, rabbit, reason, message, operation, actor, via, manager } = entry;
  const about = { rabbit: rabbit || null, by: actor ?? via ?? manager ?? null };
  const request = ACTIONS.find((known) => known === action);
  if (request && ["pending", "waiting", "failed", "partial"].includes(outcome)) {
    const state = outcome === "pending" || outcome === "waiting" ? "is planned or under way" : "failed";
    return [
      {
        ...about,
        topic: "began",
        text: withReason(`The ${NAMES[request].noun} ${state}`, reason),
        path: `/operations/${operation}`,
      },
    ];
  }
  const [topic, words] = ACTS[action] ?? [];
  const isRepeat = OUT_OR_BACK.includes(action) && changed.get(rabbit) === actor;
  const hasHappened = outcome === "done" || outcome === "observed";
  if (!topic || !words || isRepeat || !hasHappened) return [];
  const what = ON_A_PROBLEM.includes(action) ? `${message} ${words}` : words;
  return [{ ...about, topic, text: withReason(what, reason) }];
}

function ofProblem(problem: Problem, { since }: Period): Item[] {
  const { rabbit, subject, path, closed, urgent, notes } = problem;
  const about = { rabbit, subject, path };
  const text = textAfterName(problem);
  const isNew = Date.parse(problem.since) >= since;
  if (!closed) {
    if (Date.parse(problem.raisedAt) < since) return [];
    // If a person reported the problem, its first note has the problem's own start time, and names that person.
    const by = isNew && notes[0]?.time === problem.since && problem.needsClosing ? notes[0].by : null;
    return [{ ...about, topic: "began", by, text: isNew ? text : `${text}. It is raised again` }];
  }
  const wasBrief = Date.parse(closed.time) - Date.parse(problem.since) < A_MOMENT;
  if (isNew && wasBrief && !urgent && !closed.by) return [];
  // Such a problem ends when its operation goes on or is cancelled, which the audit entries already say.
  if (isOfOperation(problem)) return [];
  const byItself = isNew ? "It came and went" : "It is mended";
  const how = closed.by ? withReason("Closed", notes.at(-1)?.text) : byItself;
  return [{ ...about, topic: "ended", by: closed.by, text: `${text}. ${how}` }];
}

/** Rabbits with the same news share a line. */
function groupedLines(items: Item[], since: number): DigestLine[] {
  const groups = groupBy(items, ({ topic, text, by, subject }) => JSON.stringify([topic, text, by, subject]));
  return [...groups.values()].flatMap((same) =>
    same.slice(0, 1).map(({ topic, text, by, subject }) => {
      const rabbit = compressHostlist(unique(present(same.map((item) => item.rabbit))));
      const [path, ...others] = unique(same.map((item) => item.path));
      const inRecord = `/audit?${new URLSearchParams({ ...(rabbit && { rabbit }), since: isoTime(since) }).toString()}`;
      return { topic, name: subject ?? rabbit, text, by, path: path && others.length === 0 ? path : inRecord };
    }),
  );
}

/**
 * The audit entries of steps that were requested before the period and ended within it. An entry is dated by its
 * request, which can be days before its end, so a search of the record by time misses these.
 */
function endedIn({ record, operations }: DigestNeeds, { since }: Period): Entry[] {
  const ended = operations.ended(MOST_READ).filter(({ ended }) => Date.parse(ended) >= since);
  return [...operations.underWayIds(), ...ended.map(({ id }) => id)]
    .flatMap((id) => operations.stepsOf(id))
    .filter(({ operation, endedAt }) => Date.parse(operation.time) < since && Date.parse(endedAt ?? "") >= since)
    .flatMap(({ id }) => record.get(id) ?? []);
}

export async function digestOf(needs: DigestNeeds, period: Period) {
  const { history, record, problems } = needs;
  const { rabbits, unwatchedSeconds } = changesIn(history, period);
  const changes = rabbits.map(({ name, change, by }): Item => {
    const [topic, words] = CHANGES[change];
    // Take a reason only from a cause by the same person. A crash has none, and must not be given the reason of whoever
    // disabled the rabbit afterwards.
    const own = history.openCauses(name).filter((cause) => isInForce(cause) && cause.by === by);
    // When a roll's work fails, the problem's text also becomes the rabbit's reason. The problem has a line already.
    const repeatsAProblem = (reason: string) => problems.ofRabbit(name).some(({ text }) => reason.startsWith(text));
    const reasons = own.flatMap((cause) => reasonOf(cause)?.text ?? []).filter((reason) => !repeatsAProblem(reason));
    return { topic, rabbit: name, by, text: withReason(words, topic === "began" ? reasons[0] : null) };
  });
  const closed = problems.closedIn(period, { limit: MOST_READ });
  const { entries, next } = await record.page(
    { since: isoTime(period.since), until: isoTime(period.until) },
    MOST_READ,
  );
  const changed = new Map(rabbits.map(({ name, by }) => [name, by]));
  const items = [
    ...[...problems.all(), ...closed].flatMap((problem) => ofProblem(problem, period)),
    ...changes,
    ...[...endedIn(needs, period), ...entries.reverse()].flatMap((entry) => ofEntry(entry, changed)),
  ];
  const isWhole = next === null && closed.length < MOST_READ;
  return { lines: groupedLines(items, period.since), isWhole, unwatchedSeconds };
}
