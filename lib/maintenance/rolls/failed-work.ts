// Work that failed is a problem until a person closes it, or later work on the rabbit passes.
import type { Clock } from "@/lib/common/clock";
import { present } from "@/lib/common/collections";
import type { OperationStore } from "@/lib/maintenance/operations/operation-store";
import { tidyText } from "@/lib/model/outages/tidy-text";
import { closedBy, raised } from "@/lib/model/problems/advance";
import { THE_CHECK } from "@/lib/model/problems/maintenance-checks";
import { idOf } from "@/lib/model/problems/problem";
import type { Step } from "@/lib/maintenance/operations/operation";
import { cameBackWell } from "@/lib/maintenance/operations/step-progress";
import type { ProblemStore } from "@/lib/store/problem-store";

/** Then a command that exits with 0 proves nothing. */
const expectsMore = ({ operation: { request } }: Step) => Boolean(request.expectFirmware ?? request.expectReboot);

/** Call it in the transaction that stores the failure, so that no crash can come between the two. */
export function recordFailedWork(problems: ProblemStore, clock: Clock, step: Step, failure: string): void {
  const { rabbit, operation, report } = step;
  const before = problems.get(idOf(rabbit, "work-failed"));
  const needsCheck = report === "done" || expectsMore(step) || before?.parts.includes(THE_CHECK);
  const parts = present([operation.id, needsCheck && THE_CHECK]);
  const text = tidyText(failure).replace(/\.$/, "");
  problems.put(raised(before, rabbit, "work-failed", { text, parts, harm: "risks-jobs" }, clock.now()));
}

export function followWork(operations: OperationStore, problems: ProblemStore, clock: Clock): void {
  operations.on("changing", (step, before) => {
    if (step.roll?.phase === "failed" && before.roll?.phase !== "failed")
      recordFailedWork(problems, clock, step, step.roll.failure);
    const failed = problems.get(idOf(step.rabbit, "work-failed"));
    if (!failed || step.state !== "done" || before.state === "done" || step.report !== "done") return;
    // A roll cannot check a rabbit that an earlier one left drained. Its work can still show that the command now passes.
    const needsCheck = failed.parts.includes(THE_CHECK) || expectsMore(step);
    if (cameBackWell(step) || !needsCheck) problems.put(closedBy(failed, null, clock.now()));
  });
}
