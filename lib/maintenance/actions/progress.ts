// The states of an operation and of its steps, and what a step can be waiting for.
/** In order of precedence: an operation's state is the first of these that any of its steps is in. */
export const OPERATION_STATES = ["needs-answer", "running", "waiting", "failed", "cancelled", "done"] as const;
export type OperationState = (typeof OPERATION_STATES)[number];

export const isUnfinished = ({ state }: { state: OperationState }) =>
  state === "running" || state === "waiting" || state === "needs-answer";

export const WAITS = [
  "jobs",
  "settle",
  "status",
  "software",
  "slot",
  "buffer",
  "budget",
  "paused",
  "cluster",
  "read-only",
  "start",
  "window",
  "approval",
  "operation",
  "safe",
  "work",
  "check",
  "healthy",
  "client",
  "computes",
] as const;

/** `waitsFor` completes "Waits for …". */
export type Waiting = { on: (typeof WAITS)[number]; waitsFor: string; expectedAt: number | null };

/** `expectedAt` is computed anew from the clock each time, so a difference of under a second is no change. */
export const isSameWait = (a: Waiting | undefined, b: Waiting | undefined) =>
  a?.on === b?.on && a?.waitsFor === b?.waitsFor && Math.abs((a?.expectedAt ?? 0) - (b?.expectedAt ?? 0)) < 1000;
