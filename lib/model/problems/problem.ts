// A problem, in the one shape that goes from its check to the record and to every view.
import type * as z from "zod";
import type { problemSchema } from "./problem-schemas";

export type Problem = z.infer<typeof problemSchema>;
export type Code = Problem["code"];
export type Harm = NonNullable<Problem["harm"]>;
export type ProblemNote = Problem["notes"][number];
export type Ack = NonNullable<Problem["ack"]>;

export const idOf = (key: string, code: string) => `${key}:${code}`;
export const keyIn = (id: string) => id.slice(0, Math.max(0, id.lastIndexOf(":")));

/** The time that every view gives as its start. */
export const startOf = ({ began, since }: Pick<Problem, "began" | "since">) => began ?? since;

/** How long a closed problem lasted, in milliseconds. 0 for one that is open. */
export const lastingOf = (problem: Problem) =>
  Date.parse(problem.closed?.time ?? startOf(problem)) - Date.parse(startOf(problem));

/** Whether a person may close it. They may not close a fault that a check can still see. */
export const isClosable = ({ seen, needsClosing }: Problem) => !seen || needsClosing;

export const textAsSeen = ({ text, seen }: Pick<Problem, "text" | "seen">) => (seen ? text : `${text} (as last seen)`);

/** The text without the subject at its start, for a view that shows the subject separately. */
export const textAfterName = ({ subject, text }: Pick<Problem, "subject" | "text">) =>
  text.slice(subject ? subject.length + 1 : 0);

/** The remedy without its command, for a view that draws the command apart. */
export const wordsOf = ({ remedy, command }: Pick<Problem, "remedy" | "command">) =>
  command && remedy.endsWith(command) ? remedy.slice(0, -command.length).trimEnd() : remedy;

/** Whether a person has acknowledged this very problem. Taking the rabbit out does not show that they have seen it. */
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
