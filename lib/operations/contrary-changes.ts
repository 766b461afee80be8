import type { Action } from "@/lib/maintenance/actions";
import type { Services } from "./services";

const BACK_IN = ["enable", "undrain"];
const OUT_AGAIN = ["disable", "reason", "drain", "drain-csi"];

/** The outside changes by which someone has said that they want something else. */
const CONTRARY: Record<Action, string[]> = {
  disable: BACK_IN,
  drain: BACK_IN,
  "drain-csi": BACK_IN,
  enable: OUT_AGAIN,
  undrain: OUT_AGAIN,
  // An enable ends the hold that a restore waits in.
  restore: [...OUT_AGAIN, "enable"],
  cordon: ["uncordon"],
  uncordon: ["cordon"],
  "clear-pods": [],
};

export function cancelOnContraryChanges({ observer, operations }: Services): void {
  observer.on("outside", ({ rabbit, action, manager }) => {
    const step = operations.unfinishedOn(rabbit);
    if (!step || !CONTRARY[step.operation.request.action].includes(action)) return;
    const change = action === "reason" ? "A new reason" : `A${/^[eu]/.test(action) ? "n" : ""} ${action}`;
    const message = `${change} from outside Warren${manager ? ` (${manager})` : ""} cancelled it.`;
    operations.update(step.id, { state: "cancelled", message });
  });
}
