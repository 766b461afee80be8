/** An operation is in the first of these that any of its steps is in. */
export const OPERATION_STATES = ["needs-answer", "running", "waiting", "failed", "cancelled", "done"] as const;
export type OperationState = (typeof OPERATION_STATES)[number];

export const isUnfinished = ({ state }: { state: OperationState }) =>
  state === "running" || state === "waiting" || state === "needs-answer";
