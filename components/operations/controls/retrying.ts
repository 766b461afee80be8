// What a retry of an operation asks for, and for which of its rabbits.
import { replaces } from "@/lib/maintenance/actions/actions";
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import type { Action } from "@/lib/model/actions/names";
import { DIRECTIONS } from "@/lib/model/actions/traits";
import type { OperationView } from "@/lib/maintenance/operations/views";
import type { ActionToOpen } from "@/components/maintenance/open-action";

/** A new reason, say, leaves a rabbit as the failure left it. */
const supersedes = (later: Action, failed: Action) =>
  later === failed || (DIRECTIONS[later] !== "neither" && (replaces(later, failed) || replaces(failed, later)));

/** The rabbits that a later request has done the same to, or the opposite, or may yet. */
export const dealtWithSince = ({ action, time }: OperationView, all: OperationView[]) =>
  new Set(
    all
      .filter((later) => later.time > time && supersedes(later.action, action))
      .flatMap(({ rabbits }) =>
        rabbits.flatMap((step) => (step.changed.length > 0 || isUnfinished(step) ? step.name : [])),
      ),
  );

/** A due time that has passed is kept too. The preview then asks for a new one, and it is not dropped unseen. */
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
    // True is the default for as long as a reporter can honour it.
    drainComputes: drainComputes === false ? false : undefined,
  };
}
