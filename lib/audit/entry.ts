import type { OutsideDetails } from "@/lib/model/outages/sighting";

export type Snapshot = NonNullable<OutsideDetails["before"]>;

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
  "storage-deleted",
  "node-deleted",
  "node-registered",
  "health",
  "drive",
  "firmware",
  "override-limit",
  "answer",
  "cancel",
  "pause-rules",
  "resume-rules",
  "pause",
  "resume",
  "approve",
  "reject",
  "leave-out",
  "work",
  "drain-computes",
  "undrain-computes",
  "due",
  "adopt-cluster",
  "ack",
  "unack",
  "note",
  "report",
  "close",
] as const;

export type Details = OutsideDetails & {
  operation?: string;
  forced?: true;
  /** When a step first changed its rabbit, which may be days after it was requested. */
  begunAt?: string;
  changes?: { time: string; change: string }[];
  accepted?: { code: string; message: string }[];
  /** Warren was not watching. The change was made between this time and the entry's. */
  foundLaterSince?: string;
  /** For a change of health: what Kubernetes said at the time, which it forgets within an hour. */
  evidence?: string[];
};

export type Entry = {
  id: number;
  /** When Warren recorded it. */
  time: string;
  /** The same, except for a step that began later and a change that was found later. Null where only the gap is known. */
  happenedAt: string | null;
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

const placeOf = ({ time, happenedAt, foundLater }: Entry) => Date.parse(foundLater ? time : (happenedAt ?? time));

/** A page of entries as people read it: a planned change stands after its approval, where it happened. */
export const latestFirst = (entries: Entry[]) => entries.toSorted((a, b) => placeOf(b) - placeOf(a));
