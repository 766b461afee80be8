// From a problem and what its check has just answered to the problem as it is now.
import { isoTime } from "@/lib/common/clock";
import { present, unique } from "@/lib/common/collections";
import type { Hold } from "@/lib/model/outages/holds";
import type { Answer, Present, Remedy } from "./check";
import { type Ack, type Code, idOf, keyIn, type Problem, type ProblemNote } from "./problem";
import { costOf, remedyText } from "./remedies";

/** What has the problem. */
export type Owner = Pick<Problem, "rabbit" | "subject" | "path"> & { key: string };

/** What follows from how things stand now, also for a fault that is out of sight. */
export type Circumstances = Pick<Problem, "urgent" | "hurts" | "heldBy"> & {
  remedy: Remedy;
  /** The act by which a person keeps the rabbit out, if that acknowledges this problem. */
  hold: Hold | null;
};

export type Look = {
  owner: Owner;
  code: Code;
  needsClosing: boolean;
  answer: Answer;
  /** Null where nothing is known of them, which leaves them as they were. */
  circumstances: ((fault: Problem) => Circumstances) | null;
  /** Warren has never looked at this cluster before, so the fault may be older than a person's taking the rabbit out. */
  isFirstEver?: boolean;
  now: number;
};

/** A fault on a busy rabbit can hit jobs for months. */
const MOST_JOBS_KEPT = 200;

export const ownerOfRabbit = (name: string): Owner => ({
  key: name,
  rabbit: name,
  subject: null,
  path: `/rabbits/${name}`,
});

/** All that is wrong now, as an acknowledgement covers it. The words are stored. */
export const gravityOf = ({ parts, harm, urgent, hurts, heldBy }: Problem): string[] =>
  present([
    ...parts,
    harm !== null && "(risks jobs)",
    harm === "stops-jobs" && "(stops jobs)",
    urgent && "(urgent)",
    urgent && hurts.length > 0 && "(hurts a job)",
    urgent && heldBy === "nobody" && "(open to Flux)",
  ]);

const exceeds = (gravity: string[], covered: string[]) => gravity.some((item) => !covered.includes(item));

/** Jobs come and go on a rabbit all day, so with no acknowledgement to end, one more job is no news. */
const hasWorsened = (before: Problem, now: Problem) =>
  exceeds(gravityOf({ ...now, hurts: [] }), gravityOf({ ...before, hurts: [] }));

function opened({ owner: { key, ...owner }, code, needsClosing, now }: Look): Problem {
  const time = isoTime(now);
  return {
    id: idOf(key, code),
    number: 0,
    code,
    ...owner,
    text: "",
    remedy: "",
    command: null,
    cost: null,
    urgent: false,
    harm: null,
    seen: false,
    needsClosing,
    parts: [],
    hurts: [],
    jobs: [],
    heldBy: null,
    since: time,
    raisedAt: time,
    began: null,
    notes: [],
    ack: null,
    closed: null,
  };
}

function withFault(problem: Problem, { subject, path }: Owner, fault: Present): Problem {
  const { parts = [], harm = null, began = null, isOld } = fault;
  const text = subject ? `${subject} ${fault.text}` : fault.text;
  return { ...problem, subject, path, text, parts, harm, began, seen: !isOld };
}

function withCircumstances(problem: Problem, { urgent, hurts, heldBy, remedy }: Circumstances): Problem {
  const command = typeof remedy === "string" ? null : remedy.command;
  return { ...problem, urgent, hurts, heldBy, remedy: remedyText(remedy), command, cost: costOf(remedy) };
}

/** An acknowledgement is shown under one name, so another person's words must say whose they are. */
const noteFor = ({ by, reason, reasonBy }: Pick<Hold, "by" | "reason" | "reasonBy">) =>
  reason === null ? "no reason given" : reasonBy === by ? reason : `${reason} (given by ${reasonBy})`;

const ackBy = (hold: Hold, now: number, covers: string[]): Ack => ({
  by: hold.by,
  note: noteFor(hold),
  since: hold.since ?? isoTime(now),
  until: null,
  implied: true,
  covers,
});

/**
 * No two times are compared to tell whether the fault or the taking out came first, as a clock that stepped would give
 * the wrong answer for good. It came first if the last look saw the fault, and no person holding the rabbit.
 */
function ackOf(before: Problem | undefined, next: Problem, hold: Hold | null | undefined, look: Look): Ack | null {
  const { ack } = next;
  const hasExpired = ack?.until && Date.parse(ack.until) <= look.now;
  if (ack && !ack.implied && !hasExpired) return ack;
  if (hold === undefined) return hasExpired ? null : ack;
  if (hold === null) return null;
  if (ack?.implied) return ackBy({ ...hold, since: hold.since ?? ack.since }, look.now, ack.covers);
  if (before)
    return before.heldBy === "nobody" || before.heldBy === "other" ? ackBy(hold, look.now, gravityOf(before)) : null;
  return look.isFirstEver && !next.urgent ? ackBy(hold, look.now, gravityOf(next)) : null;
}

/** The reason for which a rabbit was taken out outlasts the restore, as a note. */
function withReason({ notes, ack: last }: Problem, { reason, reasonBy }: Hold, now: number): ProblemNote[] {
  if (reason === null) return notes;
  const noted = notes.findLast(({ text }) => text === reason);
  if (!noted) return [...notes, { by: reasonBy, time: isoTime(now), text: reason }];
  // The API server's log names the person behind a tool a moment later.
  const isThisHolds =
    last?.implied && noted === notes.at(-1) && last.note === noteFor({ by: last.by, reason, reasonBy: noted.by });
  return isThisHolds ? notes.with(-1, { ...noted, by: reasonBy }) : notes;
}

export const withNote = (problem: Problem, by: string, text: string, now: number): Problem => ({
  ...problem,
  notes: [...problem.notes, { by, time: isoTime(now), text }],
});

export const closedBy = (problem: Problem, by: string | null, now: number): Problem => ({
  ...problem,
  hurts: [],
  closed: { time: isoTime(Math.max(now, Date.parse(problem.since))), by },
});

/** `fault` is the problem with what has just been seen of the fault itself. */
function weighed(before: Problem | undefined, fault: Problem, look: Look): Problem {
  const { now } = look;
  const circumstances = look.circumstances?.(fault);
  const next = circumstances ? withCircumstances(fault, circumstances) : fault;
  const gravity = gravityOf(next);
  const given = ackOf(before, next, circumstances?.hold, look);
  const holds = given && !exceeds(gravity, given.covers);
  // Only a look that knows the circumstances can show that anything has got better.
  const ack = holds ? { ...given, covers: circumstances ? gravity : given.covers } : null;
  const isRaised = before !== undefined && ack === null && (before.ack !== null || hasWorsened(before, next));
  const hit = !before || isRaised || next.urgent ? next.hurts : [];
  return {
    ...next,
    ack,
    notes: ack?.implied && circumstances?.hold ? withReason(next, circumstances.hold, now) : next.notes,
    jobs: unique([...next.jobs, ...hit]).slice(0, MOST_JOBS_KEPT),
    // It always moves forward, so that the chat and a late acknowledgement can tell that it has been raised again.
    raisedAt: isRaised ? isoTime(Math.max(now, Date.parse(before.raisedAt) + 1)) : next.raisedAt,
  };
}

/** Undefined where there was no problem, and still is none. */
export function advance(before: Problem | undefined, look: Look): Problem | undefined {
  const { answer, owner, now } = look;
  if (answer === "absent") return before && closedBy({ ...before, seen: true }, null, now);
  if (answer === "unseen" || (before && answer.isOld))
    return before && weighed(before, { ...before, seen: false }, look);
  return weighed(before, withFault(before ?? opened(look), owner, answer), look);
}

/** For a fault that an event shows, and no check. The next look at the rabbit gives it its urgency and its remedy. */
export function raised(before: Problem | undefined, rabbit: string, code: Code, answer: Present, now: number): Problem {
  const look = { owner: ownerOfRabbit(rabbit), code, needsClosing: true, answer, circumstances: null, now };
  return weighed(before, withFault(before ?? opened(look), look.owner, answer), look);
}

/** For a problem whose job, operation or other owner is gone, or cannot be seen. */
export function withoutOwner(problem: Problem, answer: "absent" | "unseen", now: number): Problem {
  const owner = { ...problem, key: keyIn(problem.id) };
  return advance(problem, { ...problem, owner, answer, circumstances: null, now }) ?? problem;
}
