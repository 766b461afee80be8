// A problem, in the one shape that goes from its check to the record and to every view.
import type { Cost } from "@/lib/model/jobs/costs";

/** In the order in which a rabbit's problems are listed. They are stored, so none may change. */
export const CODES = [
  "needs-answer",
  "storage-missing",
  "no-node",
  "ready-without-node",
  "job-on-drained",
  "nnf-kept-off",
  "out-of-service-taint",
  "nnf-not-running",
  "crash-loop",
  "half-drained",
  "waiting-taint-left",
  "lost-drain",
  "status-lags",
  "reboot-required",
  "offline",
  "unhealthy",
  "not-back",
  "work-failed",
  "work-unreported",
  "work-unknown",
  "work-overdue",
  "work-not-begun",
  "work-in-service",
  "disabled-by-flux",
  "lingering-pods",
  "failed-unmount",
  "computes-drained",
  "failed-drive",
  "worn-drive",
  "failed-link",
  "fenced-compute",
  "holds-up-job",
  "leftover-storage",
  "flapping",
  "reported",
  "nnf-controller-down",
  "system-storage-failed",
  "job-stuck",
  "degraded-raid",
  "roll-stopped",
  "roll-held",
  "no-client",
  "operation-late",
  "needs-approval",
  "versions-differ",
  "stale",
  "record-failing",
  "flux-silent",
  "computes-unmanaged",
  "webhook-failing",
  "set-up",
] as const;
export type Code = (typeof CODES)[number];

/** Jobs on the rabbit would fail or stall now, or there is good reason to fear that they will. */
export type Harm = "stops-jobs" | "risks-jobs";

export type ProblemNote = { by: string; time: string; text: string };

export type Ack = {
  by: string;
  note: string;
  since: string;
  until: string | null;
  /** It stands for a person having taken the rabbit out, with the reason as the note. */
  implied?: true;
  /** What was wrong when it was given, less all that has been better since. Anything beyond this ends it. */
  covers: string[];
};

export type Problem = {
  /** `KEY:CODE`, where the key names the rabbit, job, file system, operation or part of the set-up. One is open at a time. */
  id: string;
  /** Tells it from the closed problems that had the same id. */
  number: number;
  code: Code;
  rabbit: string | null;
  /** Of a problem that is about no rabbit: the start of `text`, which names what it is about. */
  subject: string | null;
  /** The page of what it is about. */
  path: string;
  /** One line, without a full stop. */
  text: string;
  /** Whole sentences. They end with `command`, where there is one. */
  remedy: string;
  command: string | null;
  /** Of the command. It is not stored, so it is null too for a problem that this process has not looked at. */
  cost: Cost | null;
  urgent: boolean;
  harm: Harm | null;
  /** False while something hides it, such as a power-off. The text and the parts are then as they were last seen. */
  seen: boolean;
  /** No check can see it mended, so it stays until a person closes it. */
  needsClosing: boolean;
  /** What it is made of, such as drives or links. It has worsened when one is added. */
  parts: string[];
  /** The Workflows that it hurts now, and all that it has hit. */
  hurts: string[];
  jobs: string[];
  /** Who kept its rabbit from Flux at the last look. "other" is Flux or a rule. Null with no rabbit, or no look yet. */
  heldBy: "person" | "other" | "nobody" | null;
  /** When Warren first saw it. */
  since: string;
  /** When it last worsened or came back from being known. Else the same as `since`. */
  raisedAt: string;
  /** When it began, where the cluster says so. */
  began: string | null;
  /** Oldest first. */
  notes: ProblemNote[];
  ack: Ack | null;
  /** `by` is null for one that was seen mended. */
  closed: { time: string; by: string | null } | null;
};

export const idOf = (key: string, code: string) => `${key}:${code}`;
export const keyIn = (id: string) => id.slice(0, Math.max(0, id.lastIndexOf(":")));

/** The time that every view gives as its start. */
export const startOf = ({ began, since }: Pick<Problem, "began" | "since">) => began ?? since;

/** In milliseconds, for one that is closed. */
export const lastingOf = (problem: Problem) =>
  Date.parse(problem.closed?.time ?? startOf(problem)) - Date.parse(startOf(problem));

export const isClosable = ({ seen, needsClosing }: Problem) => !seen || needsClosing;

export const textAsSeen = ({ text, seen }: Pick<Problem, "text" | "seen">) => (seen ? text : `${text} (as last seen)`);

/** For a view that has drawn the rabbit's or the subject's name already. */
export const textAfterName = ({ subject, text }: Pick<Problem, "subject" | "text">) =>
  text.slice(subject ? subject.length + 1 : 0);

/** The remedy without its command, for a view that draws the command apart. */
export const wordsOf = ({ remedy, command }: Pick<Problem, "remedy" | "command">) =>
  command && remedy.endsWith(command) ? remedy.slice(0, -command.length).trimEnd() : remedy;

/** A person has acknowledged this very problem, where taking the rabbit out does not show that they have seen it. */
export const hasBeenRead = ({ ack }: Pick<Problem, "ack">) => ack !== null && !ack.implied;

/** Those that nobody has acknowledged. */
export const unknownAmong = (problems: Problem[]) => problems.filter(({ ack }) => !ack);

/** Urgent ones first, and then the newest. */
export const inOrder = (problems: Problem[]) =>
  problems.toSorted(
    (a, b) =>
      Number(b.urgent) - Number(a.urgent) ||
      Date.parse(b.raisedAt) - Date.parse(a.raisedAt) ||
      Date.parse(a.began ?? a.since) - Date.parse(b.began ?? b.since),
  );
