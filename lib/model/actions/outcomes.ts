// How each entry of the audit record turned out.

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
