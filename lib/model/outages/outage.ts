// A cause is one reason for which a rabbit is out of service, from its beginning to its end. An outage is the time in
// which one or more causes hold. Times are in milliseconds.
import type * as z from "zod";
import type { creditSchema } from "./outage-schemas";

/** In order of precedence: a planned power-off counts as the drain that it is. The keys are stored, so none may change. */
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

export const ORIGINS = ["person", "rule", "flux", "fault"] as const;
export type Origin = (typeof ORIGINS)[number];

/** The person and the tool, each where it is known. */
export type Credit = z.infer<typeof creditSchema>;

/** `entry` is the act's id in the audit record, through which the API server's log can name its person later. */
export type Act = Credit & { entry: number | null };

export type Reason = Act & {
  at: number;
  /** Null where the reason was taken away. */
  text: string | null;
  /** It was given in an act of its own, and not with the change. */
  later: boolean;
  /** It was on the Storage already, and may be about an earlier outage. */
  maybeOlder: boolean;
};

/** Its `by` and `via` are of whoever began it, and never of a reason's author. */
export type Cause = Act & {
  /** Null until it is stored. */
  id: number | null;
  /** A cordon takes nothing from Flux, so it is part of no outage. It is kept for its person and its time. */
  kind: CauseKind | "cordoned";
  origin: Origin;
  /** What people are shown: the API server's time, where there is one. Null if nothing tells. */
  beganAt: number | null;
  /** What hours are counted from. It is on Warren's clock, as `endedAt` is, so two clocks cannot make or lose time. */
  seenAt: number;
  /** Who undid it. It stays open after that until NNF's status has followed, as Flux goes by the status. */
  undone: Act | null;
  endedAt: number | null;
  /** Oldest first. */
  reasons: Reason[];
};

/** The four things that a Storage or Node says outright, each of which is either set or not. */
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

/** Someone holds the rabbit out by it. */
export const isHold = (cause: Pick<Cause, "kind">) => flagOf(cause) === "drain" || flagOf(cause) === "disable";

export const isInForce = ({ undone, endedAt }: Cause) => undone === null && endedAt === null;

/** Its own reason as it stands, or as it stood at a time. */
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

/** To the second where that loses nothing, as Kubernetes gives its times. */
export const shownTime = (time: number) => new Date(time).toISOString().replace(".000Z", "Z");
