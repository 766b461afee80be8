import { will } from "@/lib/actions/situation";
import { nameOf } from "@/lib/model/outages/outage";
import { authorOf, hasTask } from "@/lib/operations/operation";
import type { Services } from "./services";

/** A drain can wait days for a job. If the reason on its disable is changed meanwhile, it must not bring the old one back. */
export function followNewReasons({ observer, operations }: Services): void {
  observer.on("outage", (name) => {
    const { reason, reworded, earlier } = observer.outageOf(name)?.disable ?? {};
    // Flux's words are about its own trouble, and stand beside the drain's.
    if (!reason || reworded?.via === "Flux") return;
    for (const step of operations.underWayOn(name)) {
      const { task, made } = step;
      const wasItsOwn = earlier?.some((one) => one.reason === step.operation.reason);
      if (!task || !hasTask(step) || task.action !== "drain" || !will(made, "disable") || !wasItsOwn) continue;
      const reasonBy = (reworded && nameOf(reworded)) ?? undefined;
      if (reason !== authorOf(step).reason || reasonBy !== task.reasonBy)
        operations.update(step.id, { task: { ...task, reason, reasonBy } });
    }
  });
}
