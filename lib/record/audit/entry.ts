import { NAMES } from "@/lib/model/actions/names";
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

export const OUTCOME_LABELS: Record<Outcome, string> = {
  done: "Done",
  nothing: "Not needed",
  pending: "Under way",
  waiting: "Waiting",
  partial: "Partly done",
  failed: "Failed",
  refused: "Refused",
  cancelled: "Cancelled",
  observed: "Seen",
  "dry-run": "Dry run",
};

/** What the record holds besides the actions that Warren offers. */
const OTHER_ACTIONS = {
  taint: "Add a taint",
  untaint: "Remove a taint",
  "went-offline": "Went offline",
  "came-back": "Came back",
  rebooted: "Rebooted",
  "storage-deleted": "Storage deleted",
  "node-deleted": "Node deleted",
  "node-registered": "Node registered",
  health: "Health changed",
  drive: "Drive replaced",
  firmware: "Firmware changed",
  "override-limit": "Override a limit",
  answer: "Answer",
  cancel: "Cancel",
  "pause-rules": "Pause the rules",
  "resume-rules": "Resume the rules",
  pause: "Pause",
  resume: "Resume",
  approve: "Approve",
  reject: "Reject",
  "leave-out": "Leave out",
  work: "Work",
  "drain-computes": "Drain computes",
  "undrain-computes": "Undrain computes",
  due: "Due time",
  "adopt-cluster": "Adopt the cluster",
  ack: "Acknowledge",
  unack: "Unacknowledge",
  note: "Note",
  report: "Report a problem",
  close: "Close a problem",
};

export const ACTION_LABELS: Record<string, string> = {
  ...Object.fromEntries(Object.entries(NAMES).map(([action, { label }]) => [action, label])),
  ...OTHER_ACTIONS,
};

export const actionText = ({ action, forced }: { action: string; forced?: boolean }) =>
  `${ACTION_LABELS[action] ?? action}${forced ? ", forced" : ""}`;

/** Earlier releases stored another tool's change of reason as "reason". Those entries stay as they are on disk. */
export const FORMER_ACTION = "reason";
export const oneAction = (stored: string) => (stored === FORMER_ACTION ? "set-reason" : stored);
export const storedNamesOf = (action: string) =>
  oneAction(action) === "set-reason" ? ["set-reason", FORMER_ACTION] : [action];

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
