// The type of a check, which looks for one kind of problem, and defaults to build one from. `checks.ts` has the table
// of all of them.
import type { Cost } from "@/lib/model/jobs/costs";
import type { FactsAbout, RabbitFacts, Topic } from "./facts";
import type { Code, Harm, Problem } from "./problem";
import { isWithheld } from "@/lib/model/rabbits/condition";

/** A check's answer when the fault is there. */
export type Present = {
  /** One line without a full stop. For what is not a rabbit, it follows the subject's name. */
  text: string;
  /**
   * What the fault is made of, such as drives or links. A new part counts as worsening, and ends an acknowledgement.
   */
  parts?: string[];
  harm?: Harm;
  began?: string | null;
  /**
   * No problem opens until the fault has lasted this many milliseconds, from `began` or else from when it was found.
   */
  patience?: number;
  /** The data may be out of date. Such an answer can open a problem, but counts as "unseen" for one that is open. */
  isOld?: boolean;
};

/**
 * Only "absent" closes a problem, so answer that only on seeing that the fault is not there. Answer "unseen" whenever
 * the fault could be hidden, as by a power-off, a drain or objects that cannot be read.
 */
export type Answer = Present | "absent" | "unseen";

/**
 * Advice, alone or with a command to copy, in which case `words` end in "run:". A command with no `cost` loses nothing.
 */
export type Remedy = string | { words: string; command: string; cost?: Cost };

/** What `isUrgent` and `remedy` are told of the problem. Its `parts` and `harm` are as last seen. */
export type Extent = Pick<Problem, "parts" | "harm" | "hurts" | "ack">;

/** `isUrgent` and `remedy` are separate from `look`, as their results go on changing while the fault is hidden. */
type CheckFunctions<Facts> = {
  /**
   * Whether the fault is there, even on a rabbit that was taken out on purpose. `open` is this check's open problem.
   */
  look: (facts: Facts, open: Problem | undefined) => Answer;
  isUrgent: (facts: Facts, extent: Extent) => boolean;
  remedy: (facts: Facts, extent: Extent) => Remedy;
};

export type Policy = {
  /**
   * What `look` relies on: "view" is a live view of the cluster, and "storage" is that and the rabbit's Storage.
   * Without it, the answer is "unseen".
   */
  needs: "nothing" | "view" | "storage";
  /** When the problem is posted to the webhook. */
  posted: "never" | "if urgent" | "always";
  /**
   * Post it even before the cluster has been read once. Other problems wait for that read, which may show them mended.
   */
  isPostedUnread?: true;
  /**
   * The problem is an operation's. When it closes, the operation has gone on or been cancelled, and nothing was mended.
   */
  isOfOperation?: true;
  /** How many milliseconds to wait between raising the problem and posting it. The default is to post at once. */
  postAfter?(problem: Problem, settings: { stuckAfter: number }): number;
};

type RabbitPolicy = {
  /** Whether a request to put the rabbit back warns of this problem, for as long as the problem has a `harm`. */
  guardsRestore: boolean;
  /** Whether disabling or draining the rabbit counts as that person's acknowledgement of this problem. */
  isKnownOnceOut: boolean;
  /**
   * The fault only keeps a pod from running, and its remedy works at once. So Warren does not advise giving up a job.
   */
  isCuredOnTheSpot?: true;
  /** The problem's `parts` name the NNF daemons that are down, so it holds up only the jobs that need those. */
  namesDaemons?: true;
  /**
   * NNF reads as ready for moments despite this fault. A restore usually asks about faults only once NNF is ready, but
   * must ask about this one sooner. Otherwise it would ask whenever NNF was briefly ready, and withdraw the question
   * before anyone could answer it.
   */
  comesAndGoes?: true;
  /** No check can see it mended, so a person must close it. */
  needsClosing?: true;
  /**
   * Work may have been left half done on the rabbit. So a power-off could do harm, and is not called safe until someone
   * acknowledges this. A roll does not warn of it, as rolling again is how the work is redone.
   */
  isUnfinishedWork?: true;
  /** It can be why a drained rabbit is not safe to power off. */
  holdsUpDrain?: true;
  /**
   * The warning for a job or file system on the rabbit, to follow the rabbit's name ("is offline"). Null for no
   * warning.
   */
  toDependents: ((problem: Problem) => string) | null;
  /** For a fault that hurts only some jobs, and no file system: the computes that it cuts off. */
  cutsOff?: (extent: Pick<Problem, "parts">) => string[];
};

/**
 * `hurts` names the Workflows that the fault hurts. A rabbit's check has none: `toDependents` and `cutsOff` decide
 * that.
 */
export type Hurting<About extends Topic> = { hurts?: (facts: FactsAbout[About]) => string[] };

export type CheckOf<About extends Topic> = { about: About } & CheckFunctions<FactsAbout[About]> &
  Policy &
  (About extends "rabbit" ? RabbitPolicy : Partial<Record<keyof RabbitPolicy, undefined>> & Hurting<About>);
export type RabbitCheck = CheckOf<"rabbit">;
export type Check = { [About in Topic]: CheckOf<About> }[Topic];
export type ChecksOf<About extends Topic> = Partial<Record<Code, CheckOf<About>>>;

/**
 * Defaults for a check on a fault of the rabbit itself. A fault with a `harm` is urgent while Flux can send the rabbit
 * a job, or while it stops jobs that are, or may be, on the rabbit.
 */
export const FAULT = {
  about: "rabbit",
  needs: "storage",
  posted: "if urgent",
  guardsRestore: true,
  isKnownOnceOut: true,
  isUrgent: ({ rabbit }: RabbitFacts, { harm }: Extent) =>
    harm !== null && (!isWithheld(rabbit) || (harm === "stops-jobs" && rabbit.jobs?.length !== 0)),
} as const;

/** Defaults for a check on something that is left to do on a rabbit. Taking the rabbit out does not acknowledge it. */
export const CHORE = {
  about: "rabbit",
  needs: "storage",
  posted: "if urgent",
  guardsRestore: false,
  isKnownOnceOut: false,
  toDependents: null,
  isUrgent: () => false,
} as const;

/**
 * The `look` of a problem that an event opens, such as failed work. It never opens one, and leaves an open one as it
 * is.
 */
export const asRaised = (_facts: RabbitFacts, open: Problem | undefined): Answer =>
  open ? { text: open.text, parts: open.parts, harm: open.harm ?? undefined } : "absent";
