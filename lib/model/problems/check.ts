// What a check is. `checks.ts` has the table of all of them.
import type { Cost } from "@/lib/model/jobs/costs";
import type { FactsAbout, RabbitFacts, Topic } from "./facts";
import type { Code, Harm, Problem } from "./problem";
import { isWithheld } from "@/lib/model/rabbits/condition";

/** A fault that is there. */
export type Present = {
  /** One line without a full stop. For what is not a rabbit, it follows the subject's name. */
  text: string;
  parts?: string[];
  harm?: Harm;
  began?: string | null;
  /** It is no problem until it has lasted so many milliseconds, from `began` or else from when it was first found. */
  patience?: number;
  /** It comes from a report that may be out of date. That can open a problem, and says nothing of one that is open. */
  isOld?: boolean;
};

/** Only "absent" closes a problem, so a check gives it only when it has seen that the fault is not there. */
export type Answer = Present | "absent" | "unseen";

/** `words` end in "run:". A command with no `cost` loses nothing. */
export type Remedy = string | { words: string; command: string; cost?: Cost };

/** The fault as it was last seen. */
export type Extent = Pick<Problem, "parts" | "harm" | "hurts" | "ack">;

/** Urgency and the remedy are asked apart from the answer, as they go on changing while a fault is out of sight. */
type Words<Facts> = {
  /** What is so, whatever anyone intends. `open` is the problem that it has open already. */
  look: (facts: Facts, open: Problem | undefined) => Answer;
  isUrgent: (facts: Facts, extent: Extent) => boolean;
  remedy: (facts: Facts, extent: Extent) => Remedy;
};

export type Policy = {
  /** The answer is "unseen" without these: a live view of the cluster, and for "storage" the rabbit's Storage too. */
  needs: "nothing" | "view" | "storage";
  posted: "never" | "if urgent" | "always";
  /** Others are not posted until the cluster has been read once, as that may show them mended. */
  isPostedUnread?: true;
  /** Its end says that an operation has gone on or been cancelled, and not that anything is mended. */
  isOfOperation?: true;
  /** The milliseconds for which it must have been raised before it is posted, where that is not at once. */
  postAfter?(problem: Problem, settings: { stuckAfter: number }): number;
};

type RabbitPolicy = {
  /** Whether putting the rabbit back warns of it, for as long as it has a `harm`. */
  guardsRestore: boolean;
  /** Whether a person who takes the rabbit out acknowledges it by that. */
  isKnownOnceOut: boolean;
  /** It only keeps a pod from running. Its remedy mends that at once, so no job need be given up for it. */
  isCuredOnTheSpot?: true;
  /** Its parts are the names of the daemons that it stops, and the others go on. */
  namesDaemons?: true;
  /** With it NNF reads ready for moments, so a restore that asked only then would ask and unask for ever. */
  comesAndGoes?: true;
  /** No check can see it mended. */
  needsClosing?: true;
  /** It may have left the rabbit half worked on. A roll is how that is done again, and a power-off could make it worse. */
  isUnfinishedWork?: true;
  /** It can be why a drained rabbit is not safe to power off. */
  holdsUpDrain?: true;
  /** What a job or file system on the rabbit is told, in words that follow the rabbit's name. Null tells them nothing. */
  toDependents: ((problem: Problem) => string) | null;
  /** For a fault that hurts only some jobs, and no file system: the computes that it cuts off. */
  cutsOff?: (extent: Pick<Problem, "parts">) => string[];
};

/** The names of the Workflows that it hurts. For a rabbit's fault, they follow from its policy. */
export type Hurting<About extends Topic> = { hurts?: (facts: FactsAbout[About]) => string[] };

export type CheckOf<About extends Topic> = { about: About } & Words<FactsAbout[About]> &
  Policy &
  (About extends "rabbit" ? RabbitPolicy : Partial<Record<keyof RabbitPolicy, undefined>> & Hurting<About>);
export type RabbitCheck = CheckOf<"rabbit">;
export type Check = { [About in Topic]: CheckOf<About> }[Topic];
export type ChecksOf<About extends Topic> = Partial<Record<Code, CheckOf<About>>>;

/** A fault of the rabbit itself is urgent while it hurts a job, or Flux can send the rabbit one. */
export const FAULT = {
  about: "rabbit",
  needs: "storage",
  posted: "if urgent",
  guardsRestore: true,
  isKnownOnceOut: true,
  isUrgent: ({ rabbit }: RabbitFacts, { harm }: Extent) =>
    harm !== null && (!isWithheld(rabbit) || (harm === "stops-jobs" && rabbit.jobs?.length !== 0)),
} as const;

/** Something that is left to do on a rabbit. Taking the rabbit out says nothing of it. */
export const CHORE = {
  about: "rabbit",
  needs: "storage",
  posted: "if urgent",
  guardsRestore: false,
  isKnownOnceOut: false,
  toDependents: null,
  isUrgent: () => false,
} as const;

/** For a fault that only an event shows. It stays as it was raised. */
export const asRaised = (_facts: RabbitFacts, open: Problem | undefined): Answer =>
  open ? { text: open.text, parts: open.parts, harm: open.harm ?? undefined } : "absent";
