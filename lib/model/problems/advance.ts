// The life of a problem: from its last state and its check's latest answer to its next state. Opening, closing, raising
// it again when it worsens, and how long an acknowledgement lasts are all decided here.
import { isoTime } from "@/lib/common/clock";
import { present, unique } from "@/lib/common/collections";
import type { Hold } from "@/lib/model/outages/holds";
import type { Answer, Present, Remedy } from "./check";
import { type Ack, type Code, idOf, keyIn, type Problem, type ProblemNote } from "./problem";
import { costOf, remedyText } from "./remedies";

/** The rabbit, job, operation or other thing that has the problem. `key` is the first part of the problem's id. */
export type Owner = Pick<Problem, "rabbit" | "subject" | "path"> & { key: string };

/**
 * The parts of a problem that depend on the present situation, and so keep changing while the fault itself is hidden.
 */
export type Circumstances = Pick<Problem, "urgent" | "hurts" | "heldBy"> & {
  remedy: Remedy;
  /** The person's disable or drain that keeps the rabbit out, if it counts as acknowledging this problem. */
  hold: Hold | null;
};

/** The result of running one check once. */
export type Look = {
  owner: Owner;
  code: Code;
  needsClosing: boolean;
  answer: Answer;
  /** Null where the circumstances are unknown, as with a stale view. The problem then keeps those that it had. */
  circumstances: ((fault: Problem) => Circumstances) | null;
  /** This is Warren's first check of this cluster, so the fault may be older than a disable or drain that it finds. */
  isFirstEver?: boolean;
  now: number;
};

/** A limit on a problem's `jobs`, as a fault on a busy rabbit can hit jobs for months. */
const MOST_JOBS_KEPT = 200;

export const ownerOfRabbit = (name: string): Owner => ({
  key: name,
  rabbit: name,
  subject: null,
  path: `/rabbits/${name}`,
});

/**
 * Everything that is wrong now, as a list of strings. An acknowledgement keeps this list in `covers`, and ends when an
 * item appears that it does not have. The strings are stored, so none may change.
 */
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

/**
 * For a problem with no acknowledgement. It ignores `hurts`, as jobs come and go all day and each would raise it again.
 */
const hasWorsened = (before: Problem, now: Problem) =>
  exceeds(gravityOf({ ...now, hurts: [] }), gravityOf({ ...before, hurts: [] }));

/** A blank problem, for `withFault` and `weighed` to fill in. */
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

/** The acknowledgement that is implied by a person's taking the rabbit out. */
const ackBy = (hold: Hold, now: number, covers: string[]): Ack => ({
  by: hold.by,
  note: noteFor(hold),
  since: hold.since ?? isoTime(now),
  until: null,
  implied: true,
  covers,
});

/**
 * The acknowledgement that the problem has now, before checking whether it has worsened. `hold` is the person's disable
 * or drain: null if there is none, and undefined if that is unknown.
 *
 * Taking a rabbit out acknowledges only the faults that came first. That is decided by whether the previous check saw
 * the fault while no person kept the rabbit out. Timestamps are not compared here, because after a clock step they
 * would give the wrong answer for good.
 */
function ackOf(before: Problem | undefined, next: Problem, hold: Hold | null | undefined, look: Look): Ack | null {
  const { ack } = next;
  const hasExpired = ack?.until && Date.parse(ack.until) <= look.now;
  if (ack && !ack.implied && !hasExpired) return ack;
  if (hold === undefined) return hasExpired ? null : ack;
  if (hold === null) return null;
  if (ack?.implied) return ackBy({ ...hold, since: hold.since ?? ack.since }, look.now, ack.covers);
  if (before) {
    const faultCameFirst = before.heldBy === "nobody" || before.heldBy === "other";
    return faultCameFirst ? ackBy(hold, look.now, gravityOf(before)) : null;
  }
  return look.isFirstEver && !next.urgent ? ackBy(hold, look.now, gravityOf(next)) : null;
}

/**
 * The problem's notes, with the reason for taking the rabbit out added as one, so that it is still there after a
 * restore.
 */
function withReason({ notes, ack: last }: Problem, { reason, reasonBy }: Hold, now: number): ProblemNote[] {
  if (reason === null) return notes;
  const existing = notes.findLast(({ text }) => text === reason);
  if (!existing) return [...notes, { by: reasonBy, time: isoTime(now), text: reason }];
  // If that note was added for this very disable or drain, update its author: at first only the tool may be known, and
  // the API server's log names the person a moment later.
  const isFromThisHold =
    last?.implied && existing === notes.at(-1) && last.note === noteFor({ by: last.by, reason, reasonBy: existing.by });
  return isFromThisHold ? notes.with(-1, { ...existing, by: reasonBy }) : notes;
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

/**
 * Works out a problem's urgency, remedy and acknowledgement, and whether it is raised again. `fault` is the problem
 * with the check's latest answer already applied.
 */
function weighed(before: Problem | undefined, fault: Problem, look: Look): Problem {
  const { now } = look;
  const circumstances = look.circumstances?.(fault);
  const next = circumstances ? withCircumstances(fault, circumstances) : fault;
  const gravity = gravityOf(next);
  const given = ackOf(before, next, circumstances?.hold, look);
  const isCovered = given && !exceeds(gravity, given.covers);
  // The acknowledgement narrows to what is wrong now, so that a relapse ends it. It does not narrow while the
  // circumstances are unknown, as nothing is then seen to have got better.
  const ack = isCovered ? { ...given, covers: circumstances ? gravity : given.covers } : null;
  const isRaised = before !== undefined && ack === null && (before.ack !== null || hasWorsened(before, next));
  const hit = !before || isRaised || next.urgent ? next.hurts : [];
  return {
    ...next,
    ack,
    notes: ack?.implied && circumstances?.hold ? withReason(next, circumstances.hold, now) : next.notes,
    jobs: unique([...next.jobs, ...hit]).slice(0, MOST_JOBS_KEPT),
    // Raising always increases this, even if the clock has stepped back. The webhook, and an acknowledgement that
    // arrives late, compare it to tell that the problem has been raised again.
    raisedAt: isRaised ? isoTime(Math.max(now, Date.parse(before.raisedAt) + 1)) : next.raisedAt,
  };
}

/** The problem after this check. Undefined where there was no problem, and still is none. */
export function advance(before: Problem | undefined, look: Look): Problem | undefined {
  const { answer, owner, now } = look;
  if (answer === "absent") return before && closedBy({ ...before, seen: true }, null, now);
  if (answer === "unseen" || (before && answer.isOld))
    return before && weighed(before, { ...before, seen: false }, look);
  return weighed(before, withFault(before ?? opened(look), owner, answer), look);
}

/**
 * Opens or updates a problem that no check can find, such as failed work or a person's report. It gets its urgency and
 * its remedy the next time that the rabbit's checks run.
 */
export function raised(before: Problem | undefined, rabbit: string, code: Code, answer: Present, now: number): Problem {
  const look = { owner: ownerOfRabbit(rabbit), code, needsClosing: true, answer, circumstances: null, now };
  return weighed(before, withFault(before ?? opened(look), look.owner, answer), look);
}

/** Closes a problem whose job, operation or other owner is gone ("absent"), or marks it as hidden ("unseen"). */
export function withoutOwner(problem: Problem, answer: "absent" | "unseen", now: number): Problem {
  const owner = { ...problem, key: keyIn(problem.id) };
  return advance(problem, { ...problem, owner, answer, circumstances: null, now }) ?? problem;
}
