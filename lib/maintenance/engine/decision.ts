import type { Change } from "@/lib/maintenance/actions/changes";
import type { Finding } from "@/lib/maintenance/actions/guards/findings";
import type { Waiting } from "@/lib/maintenance/actions/progress";

/** What a step should do next. `decide` works it out, and the reconcile carries it out. */
export type Decision =
  | {
      next: "write";
      change: Change;
      /** The wait that follows this write. It is stored with the outcome: no read from before the write can end it. */
      thenWaits: Waiting | null;
      /** The write is part of taking the rabbit out, so where the site has limits it needs a permit. */
      needsPermit: boolean;
      /** The write takes back an earlier one, such as a taint that a job has run into, so no limit may delay it. */
      backsOut: boolean;
    }
  /** `lookAgainIn` is in milliseconds. Without it, time alone cannot end the wait: some event must wake the rabbit. */
  | { next: "wait"; waiting: Waiting; lookAgainIn?: number }
  /** The step stops until a person accepts these findings. */
  | { next: "ask"; findings: Finding[] }
  /** A planned step begins, and cancels the unfinished steps that it contradicts. */
  | { next: "replace" }
  /** The reporter is to drain the rabbit's computes. */
  | { next: "ask-for-computes" }
  /**
   * The step had the computes drained because the rabbit had no job, and a job has landed since. `stayOut` says that
   * they are due to be drained anyway by now, and so should not go back to Flux.
   */
  | { next: "review-computes"; stayOut: boolean }
  | { next: "end"; state: "done" | "failed" | "cancelled"; message: string | null };

export const end = (state: "done" | "failed" | "cancelled", message: string | null): Decision => ({
  next: "end",
  state,
  message,
});

export const waitFor = (on: Waiting["on"], waitsFor: string, lookAgainIn?: number) =>
  ({ next: "wait", waiting: { on, waitsFor, expectedAt: null }, lookAgainIn }) satisfies Decision;

/** The milliseconds after which to decide again for a step that stands still. Infinity if time cannot change that. */
export function lookAgainInFor(decision: Extract<Decision, { next: "wait" | "ask" }>): number {
  if (decision.next === "ask") return Infinity;
  return decision.lookAgainIn || Infinity;
}
