import { will } from "@/lib/maintenance/actions/situation";
import type { OperationStore } from "@/lib/maintenance/operations/operation-store";
import { isDrain } from "@/lib/model/actions/traits";
import { flagOf, isInForce, nameOf, reasonOf } from "@/lib/model/outages/outage";
import { authorOf, hasTask } from "@/lib/maintenance/operations/operation";
import type { History } from "@/lib/record/history/history";

/**
 * Keeps a waiting drain's reason up to date. A drain disables its rabbit, can then wait days for a job, and writes its
 * reason once more with the taints. If someone changes the reason on the disable meanwhile, the drain adopts the new
 * one, or that later write would bring the old one back.
 */
export function followNewReasons(history: History, operations: OperationStore): void {
  history.on("causes", (name) => {
    const [cause, ...laterCauses] = history
      .openCauses(name)
      .filter((one) => flagOf(one) === "disable" && isInForce(one));
    const reason = cause && reasonOf(cause);
    if (!cause || !reason?.text) return;
    // Flux writes its own reason over anyone's when it disables a rabbit, which opens a second cause. That text is
    // about Flux's trouble, and is no new reason for the drain.
    if (laterCauses.some((flux) => reasonOf(flux)?.via === reason.via)) return;
    for (const step of operations.underWayOn(name)) {
      const { task, made } = step;
      const isDrainThatDisabled = task && hasTask(step) && isDrain(task.action) && will(made, "disable");
      const wasItsReasonReplaced = cause.reasons.slice(0, -1).some(({ text }) => text === step.operation.reason);
      if (!isDrainThatDisabled || !wasItsReasonReplaced) continue;
      // Compare the reason's author with the drain's requester, and not with who began the cause: the drain may have
      // taken over someone else's disable.
      const author = authorOf(step);
      const reasonBy = reason.by === author.by ? undefined : (nameOf(reason) ?? undefined);
      if (reason.text !== author.reason || reasonBy !== task.reasonBy)
        operations.update(step.id, { task: { ...task, reason: reason.text, reasonBy } });
    }
  });
}
