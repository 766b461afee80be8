import { DESCRIPTORS } from "@/lib/maintenance/actions/actions";
import type { OperationStore } from "@/lib/maintenance/operations/operation-store";
import { ACTIONS } from "@/lib/model/actions/names";
import type { Observer } from "@/lib/record/audit/observer/observer";

/**
 * Cancels the steps under way that a change made with another tool contradicts. If someone enables a rabbit with
 * kubectl while Warren's drain waits for its jobs, Warren must not disable it again.
 */
export function cancelOnContraryChanges(observer: Observer, operations: OperationStore): void {
  observer.on("outside", ({ rabbit, action, manager }) => {
    // Whoever writes a new reason on a disabled rabbit wants it to stay out, so that counts as a disable.
    const done = action === "new-reason" ? "disable" : ACTIONS.find((known) => known === action);
    const change = action === "new-reason" ? "A new reason" : `A${/^[eu]/.test(action) ? "n" : ""} ${action}`;
    const message = `${change} from outside Warren${manager ? ` (${manager})` : ""} cancelled it.`;
    for (const { id, operation } of operations.underWayOn(rabbit)) {
      if (done && DESCRIPTORS[done].cancels.includes(operation.request.action))
        operations.update(id, { state: "cancelled", message });
    }
  });
}
