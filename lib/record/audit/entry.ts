// The types of an audit entry, and the names of its actions. The browser loads this file too.
import type * as z from "zod";
import { NAMES } from "@/lib/model/actions/names";
import type { detailsSchema, entrySchema } from "./entry-schemas";

/** Labels for the entries that are not one of Warren's actions on a rabbit. */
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

export type Details = z.infer<typeof detailsSchema>;

export type Entry = z.infer<typeof entrySchema>;

export type NewEntry = Pick<Entry, "source" | "action" | "rabbit" | "outcome"> &
  Partial<Pick<Entry, "actor" | "account" | "reason" | "message">> &
  Details;
