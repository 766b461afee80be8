// What a retry of an operation asks for, and for which of its rabbits.
import { replaces } from "@/lib/maintenance/actions/actions";
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import type { Action } from "@/lib/model/actions/names";
import { DIRECTIONS } from "@/lib/model/actions/traits";
import type { OperationView } from "@/lib/maintenance/operations/views";
import type { ActionToOpen } from "@/components/maintenance/open-action";

/**
 * Whether a later action makes the retry of a failed one pointless: it is the same action, or one cancels the other. An
 * action that neither takes a rabbit out nor puts it back, such as a new reason, leaves the failure as it was.
 */
const supersedes = (later: Action, failed: Action) =>
  later === failed || (DIRECTIONS[later] !== "neither" && (replaces(later, failed) || replaces(failed, later)));

/** The rabbits on which a later operation that supersedes this one has changed something, or is still unfinished. */
export const dealtWithSince = ({ action, time }: OperationView, all: OperationView[]) =>
  new Set(
    all
      .filter((later) => later.time > time && supersedes(later.action, action))
      .flatMap(({ rabbits }) =>
        rabbits.flatMap((step) => (step.changed.length > 0 || isUnfinished(step) ? step.name : [])),
      ),
  );

/**
 * The same request for other `targets`. A start time that has passed is dropped. A due time that has passed is kept, so
 * that the preview asks for a new one and the deadline is not lost unnoticed.
 */
export function retryOf(operation: OperationView, targets: string, now: number): ActionToOpen {
  const { action, force, override, reason, notBefore, dueBy, window, atOnce, drainComputes } = operation;
  const { run, workEnds, expectFirmware, expectReboot, healthyFor, stopAfter, firstWave } = operation;
  return {
    action,
    targets,
    force,
    override,
    reason,
    dueBy,
    window,
    atOnce,
    run,
    workEnds,
    expectFirmware,
    expectReboot,
    healthyFor,
    stopAfter,
    firstWave,
    notBefore: Date.parse(notBefore ?? "") > now ? notBefore : undefined,
    // Only false is kept. Left out, it means true if a reporter can drain computes, and there may be no such reporter
    // now.
    drainComputes: drainComputes === false ? false : undefined,
  };
}
