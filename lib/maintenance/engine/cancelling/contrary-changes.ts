import { DESCRIPTORS } from "@/lib/maintenance/actions/actions";
import type { OperationStore } from "@/lib/maintenance/operations/operation-store";
import { ACTIONS } from "@/lib/model/actions/names";
import type { Observer } from "@/lib/record/audit/observer/observer";

/** Someone who changes a rabbit with another tool has said that they want something else. */
export function cancelOnContraryChanges(observer: Observer, operations: OperationStore): void {
  observer.on("outside", ({ rabbit, action, manager }) => {
    // A new reason on a disabled rabbit says as much as disabling it would.
    const done = action === "reason" ? "disable" : ACTIONS.find((known) => known === action);
    const change = action === "reason" ? "A new reason" : `A${/^[eu]/.test(action) ? "n" : ""} ${action}`;
    const message = `${change} from outside Warren${manager ? ` (${manager})` : ""} cancelled it.`;
    for (const { id, operation } of operations.underWayOn(rabbit)) {
      if (done && DESCRIPTORS[done].cancels.includes(operation.request.action))
        operations.update(id, { state: "cancelled", message });
    }
  });
}
