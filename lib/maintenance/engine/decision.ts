import type { Change } from "@/lib/maintenance/actions/changes";
import type { Finding } from "@/lib/maintenance/actions/guards/findings";
import type { Waiting } from "@/lib/maintenance/actions/progress";

export type Decision =
  /** `thenWaits` is the wait that follows the write, which a read from before it cannot show to be over. */
  | { next: "write"; change: Change; thenWaits: Waiting | null; needsPermit: boolean; backsOut: boolean }
  /** Without `lookAgainIn`, only a change can end the wait. */
  | { next: "wait"; waiting: Waiting; lookAgainIn?: number }
  | { next: "ask"; findings: Finding[] }
  /** A planned step begins, and cancels the unfinished steps that it contradicts. */
  | { next: "replace" }
  /** The reporter is to drain the rabbit's computes. */
  | { next: "ask-for-computes" }
  /** They were drained as the rabbit had no job, and now it has one. `stayOut` if there is another reason by now. */
  | { next: "review-computes"; stayOut: boolean }
  | { next: "end"; state: "done" | "failed" | "cancelled"; message: string | null };

export const end = (state: "done" | "failed" | "cancelled", message: string | null): Decision => ({
  next: "end",
  state,
  message,
});

export const waitFor = (on: Waiting["on"], waitsFor: string, lookAgainIn?: number) =>
  ({ next: "wait", waiting: { on, waitsFor, expectedAt: null }, lookAgainIn }) satisfies Decision;
