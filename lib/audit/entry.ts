import type { Taint } from "@/lib/rabbits/objects";

export const OUTCOMES = [
  "done",
  "nothing",
  "pending",
  "waiting",
  "partial",
  "failed",
  "refused",
  "cancelled",
  "observed",
  "dry-run",
] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** What the record holds besides the actions that Warren offers. */
export const OTHER_ACTIONS = [
  "taint",
  "untaint",
  "reason",
  "went-offline",
  "came-back",
  "rebooted",
  "node-deleted",
  "node-registered",
  "health",
  "override-limit",
  "answer",
  "cancel",
  "pause-rules",
  "resume-rules",
] as const;

export type Snapshot = {
  state?: string;
  disableReason?: string | null;
  drainReason?: string | null;
  taints?: string[];
  cordoned?: boolean;
};

/** An outside change, in the terms that the API server's audit log can be searched by. */
export type Trace =
  | { field: "state"; disabled: boolean }
  | { field: "unschedulable"; cordoned: boolean }
  | { field: "taints"; taints: Taint[]; added: boolean };

export type Details = {
  operation?: string;
  before?: Snapshot;
  after?: Snapshot;
  changes?: { time: string; change: string }[];
  accepted?: { code: string; message: string }[];
  /** For an outside change: the field manager, and when it last wrote the object. */
  manager?: string;
  changedAt?: string;
  /** Warren was not watching. The change was made between this time and the entry's. */
  foundLaterSince?: string;
  trace?: Trace;
};

export type Entry = {
  id: number;
  time: string;
  actor: string | null;
  /** With `--auth local`, the OS account that started Warren. */
  account: string | null;
  source: "warren" | "rule" | "outside";
  action: string;
  /** Empty for an entry about the whole fleet. */
  rabbit: string;
  outcome: Outcome;
  reason: string | null;
  message: string | null;
  foundLater: boolean;
} & Details;

export type NewEntry = Pick<Entry, "source" | "action" | "rabbit" | "outcome"> &
  Partial<Pick<Entry, "actor" | "account" | "reason" | "message">> &
  Details;
