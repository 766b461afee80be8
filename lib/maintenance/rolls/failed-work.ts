// Opens and closes the problem "work-failed". A roll's failed work stays a problem until a person closes it, or later
// work on the same rabbit succeeds.
import type { Clock } from "@/lib/common/clock";
import { present } from "@/lib/common/collections";
import type { OperationStore } from "@/lib/maintenance/operations/operation-store";
import { tidyText } from "@/lib/model/outages/tidy-text";
import { closedBy, raised } from "@/lib/model/problems/advance";
import { THE_CHECK } from "@/lib/model/problems/checks/maintenance-checks";
import { idOf } from "@/lib/model/problems/problem";
import type { Step } from "@/lib/maintenance/operations/operation";
import { cameBackWell } from "@/lib/maintenance/operations/step-progress";
import type { ProblemStore } from "@/lib/store/problem-store";

/** Whether the roll expects new firmware or a reboot. A command that exits with 0 does not prove either. */
const expectsMore = ({ operation: { request } }: Step) => Boolean(request.expectFirmware ?? request.expectReboot);

/**
 * Opens the problem. Call this in the transaction that stores the failure, so that a crash cannot leave one without the
 * other.
 */
export function recordFailedWork(problems: ProblemStore, clock: Clock, step: Step, failure: string): void {
  const { rabbit, operation, report } = step;
  const before = problems.get(idOf(rabbit, "work-failed"));
  // Whether only a passed recovery check can close the problem. That is so if the work was reported as done, as it was
  // then the check that failed.
  const needsCheck = report === "done" || expectsMore(step) || before?.parts.includes(THE_CHECK);
  const parts = present([operation.id, needsCheck && THE_CHECK]);
  const text = tidyText(failure).replace(/\.$/, "");
  problems.put(raised(before, rabbit, "work-failed", { text, parts, harm: "risks-jobs" }, clock.now()));
}

/** From now on, opens the problem when a roll's step fails, and closes it when a later step succeeds. */
export function followWork(operations: OperationStore, problems: ProblemStore, clock: Clock): void {
  operations.on("changing", (step, before) => {
    if (step.roll?.phase === "failed" && before.roll?.phase !== "failed")
      recordFailedWork(problems, clock, step, step.roll.failure);
    const failed = problems.get(idOf(step.rabbit, "work-failed"));
    const hasJustSucceeded = step.state === "done" && before.state !== "done" && step.report === "done";
    if (!failed || !hasJustSucceeded) return;
    // A roll cannot run the recovery check on a rabbit that an earlier roll left drained. Its success still closes the
    // problem if all that had failed was the command.
    const needsCheck = failed.parts.includes(THE_CHECK) || expectsMore(step);
    if (cameBackWell(step) || !needsCheck) problems.put(closedBy(failed, null, clock.now()));
  });
}
