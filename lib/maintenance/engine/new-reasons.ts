import { will } from "@/lib/maintenance/actions/situation";
import type { OperationStore } from "@/lib/maintenance/operations/operation-store";
import { isDrain } from "@/lib/model/actions/traits";
import { flagOf, isInForce, nameOf, reasonOf } from "@/lib/model/outages/outage";
import { authorOf, hasTask } from "@/lib/maintenance/operations/operation";
import type { History } from "@/lib/record/history/history";

/** A drain can wait days for a job. If the reason on its disable is changed meanwhile, it must not bring the old one back. */
export function followNewReasons(history: History, operations: OperationStore): void {
  history.on("causes", (name) => {
    const [cause, ...over] = history.openCauses(name).filter((one) => flagOf(one) === "disable" && isInForce(one));
    const reason = cause && reasonOf(cause);
    // Flux's words are about its own trouble, and stand beside the drain's.
    if (!cause || !reason?.text || over.some((flux) => reasonOf(flux)?.via === reason.via)) return;
    for (const step of operations.underWayOn(name)) {
      const { task, made } = step;
      const wasItsOwn = cause.reasons.slice(0, -1).some(({ text }) => text === step.operation.reason);
      if (!task || !hasTask(step) || !isDrain(task.action) || !will(made, "disable") || !wasItsOwn) continue;
      // The disable may be someone else's, which this drain has taken over.
      const author = authorOf(step);
      const reasonBy = reason.by === author.by ? undefined : (nameOf(reason) ?? undefined);
      if (reason.text !== author.reason || reasonBy !== task.reasonBy)
        operations.update(step.id, { task: { ...task, reason: reason.text, reasonBy } });
    }
  });
}
