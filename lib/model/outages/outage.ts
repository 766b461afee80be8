// A cause is one reason for which a rabbit is out of service, from its beginning to its end. An outage is the time in
// which one or more causes hold. Times are in milliseconds.
import type * as z from "zod";
import type { creditSchema } from "./outage-schemas";

/**
 * In order of precedence: time with several causes counts towards the first, so a planned power-off counts as "drained"
 * and not as "offline". The keys are stored, so none may change.
 */
export const CAUSE_LABELS = {
  drained: "Drained",
  flux: "Disabled by Flux",
  disabled: "Disabled",
  missing: "Storage missing",
  "no-node": "No Node",
  offline: "Offline",
  fenced: "Fenced",
  unhealthy: "Unhealthy",
  "not-ready": "Not ready",
};
export type CauseKind = keyof typeof CAUSE_LABELS;
export const CAUSE_KINDS = Object.keys(CAUSE_LABELS) as CauseKind[];

export const isCauseKind = (kind: string): kind is CauseKind => kind in CAUSE_LABELS;

/** What began a cause. Reports count an outage's time as planned only while all its causes have the origin "person". */
export const ORIGINS = ["person", "rule", "flux", "fault"] as const;
export type Origin = (typeof ORIGINS)[number];

/** The person and the tool, each where it is known. */
export type Credit = z.infer<typeof creditSchema>;

/** Who did something. `entry` is its id in the audit record, by which the API server's log can add the person later. */
export type Act = Credit & { entry: number | null };

export type Reason = Act & {
  at: number;
  /** Null where the reason was taken away. */
  text: string | null;
  /** The reason was given separately, and not together with the disable or drain. */
  later: boolean;
  /** The reason was on the Storage before the cause began, and may be about an earlier outage. */
  maybeOlder: boolean;
};

/** `by` and `via` name whoever began the cause. Each reason has its own author, who may be someone else. */
export type Cause = Act & {
  /** Null until it is stored. */
  id: number | null;
  /** Flux ignores a cordon, so it is part of no outage. It is kept as a cause only to show who made it, and when. */
  kind: CauseKind | "cordoned";
  origin: Origin;
  /** The start that people are shown: the API server's time, where there is one. Null if it is unknown. */
  beganAt: number | null;
  /**
   * The start that reports count from. Like `endedAt` it is on Warren's clock, so clock skew cannot add or lose time.
   */
  seenAt: number;
  /** Who undid it. It stays open after that until NNF's status has followed, as Flux goes by the status. */
  undone: Act | null;
  endedAt: number | null;
  /** Oldest first. */
  reasons: Reason[];
};

/** The four on-or-off facts that can be read straight from a Storage or Node. The other causes come from its states. */
export const FLAGS = ["drain", "disable", "cordon", "offline"] as const;
export type Flag = (typeof FLAGS)[number];

const FLAG_OF: Partial<Record<Cause["kind"], Flag>> = {
  drained: "drain",
  flux: "disable",
  disabled: "disable",
  cordoned: "cordon",
  offline: "offline",
};
export const flagOf = ({ kind }: Pick<Cause, "kind">) => FLAG_OF[kind];

/** Whether the cause is a disable or a drain. */
export const isHold = (cause: Pick<Cause, "kind">) => flagOf(cause) === "drain" || flagOf(cause) === "disable";

export const isInForce = ({ undone, endedAt }: Cause) => undone === null && endedAt === null;

/**
 * The cause's reason now, or at `time`. Null if it has none. One that may be left from an earlier outage is ignored.
 */
export function reasonOf({ reasons }: Cause, time = Infinity): Reason | null {
  const reason = reasons.findLast(({ at, later, maybeOlder }) => !maybeOlder && (!later || at <= time));
  return reason?.text ? reason : null;
}

/** A reason that came with the change itself, and so has its person and its time. */
export const reasonWith = ({ by, via, beganAt, seenAt }: Cause, text: string | null): Reason => ({
  text,
  by,
  via,
  entry: null,
  at: beganAt ?? seenAt,
  later: false,
  maybeOlder: false,
});

export const nameOf = ({ by, via }: Credit) => by ?? via;

/** ISO 8601, without the milliseconds if they are 0, so that a time from Kubernetes reads as Kubernetes gave it. */
export const shownTime = (time: number) => new Date(time).toISOString().replace(".000Z", "Z");
