// A gate keeps a step from beginning, whatever the limits say: a missing approval, a pause, a start time, a window, or
// a roll's worker being away. Gates do not stop a step that has begun, so that no rabbit is left halfway.
import type { Clock } from "@/lib/common/clock";
import { type Finding, warning } from "@/lib/maintenance/actions/guards/findings";
import type { Waiting } from "@/lib/maintenance/actions/progress";
import { utc, waitForTime } from "@/lib/maintenance/scheduling/timing";
import { awaitsApproval, type Operation, type Step } from "@/lib/maintenance/operations/operation";
import { hasBegun } from "@/lib/maintenance/operations/step-progress";

export const START_MISSED_AFTER = 3_600_000;

const wait = (on: Waiting["on"], waitsFor: string): Waiting => ({ on, waitsFor, expectedAt: null });

/** What keeps the operation's steps from beginning, or undefined. `Calendar` wakes its rabbits when this changes. */
export function gateOfOperation(operation: Operation, now: number): Waiting | undefined {
  if (awaitsApproval(operation)) return wait("approval", "a second person to approve it");
  if (operation.paused) return wait("paused", "the operation to be resumed");
  const later = operation.request.planned ? waitForTime(operation.request, now) : undefined;
  const { run } = operation.request;
  const runner = run ? `a worker that offers ${run}` : "a client to run its command";
  return later ?? (operation.client === "gone" ? wait("client", runner) : undefined);
}

export const gateOf = (clock: Clock, step: Step) =>
  hasBegun(step) ? undefined : gateOfOperation(step.operation, clock.now());

/**
 * A warning for a planned step whose start time passed more than an hour ago while Warren could not act. Work that was
 * planned for the night must not start in the morning unless a person agrees. A request with a window needs no warning,
 * as the window says when work may begin.
 */
export function missedStart(step: Step, now: number): Finding | false {
  const {
    startSeen,
    request: { planned, notBefore, window },
  } = step.operation;
  const start = Date.parse(notBefore ?? "");
  // With no start time `start` is NaN, and this is false.
  const isLongPast = now - start > START_MISSED_AFTER;
  if (!planned || window || startSeen || hasBegun(step) || !isLongPast) return false;
  return warning("missed-start", `It was to start at ${utc(start)}, when Warren could not act. It would start now.`);
}
