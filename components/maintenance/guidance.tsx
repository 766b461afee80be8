import { type Action, ACTION_LABELS } from "@/lib/maintenance/actions";
import { usePushed } from "../live/hooks";

const GUIDANCE: Record<Action, string> = {
  disable:
    "Disable is the everyday action: no new jobs land, running ones finish, and NNF's pods stay. Only a power-off needs a drain.",
  drain:
    "Drain prepares a power-off: once the jobs are gone, it evicts NNF's pods. To stop new jobs and nothing more, disable is enough.",
  restore:
    "Restore undoes both a drain and a disable. The rabbit stays out of service until its Node and NNF pods are ready.",
  enable: "Enable undoes a disable at once, and leaves any drain.",
  undrain: "Undrain removes the drain taints at once, even while the rabbit is off, and leaves it disabled if it is.",
  "drain-csi": "This evicts the Lustre CSI driver too. A swap does not need it.",
  cordon: "A cordon keeps Kubernetes' scheduler from placing new pods.",
  uncordon: "This lets Kubernetes' scheduler place pods again.",
  "clear-pods":
    "This removes overdue Terminating pods from Kubernetes without their kubelet's word. Be sure that the node is really off.",
};

export function Guidance({ action, onSwitch }: { action: Action; onSwitch: (action: Action) => void }) {
  const { policy } = usePushed("overview");
  if (action === "disable" && !policy.nodeTaint) {
    return <p className="text-muted">No new jobs land, and running ones finish. Once idle, it is safe to power off.</p>;
  }
  const other = action === "disable" ? "drain" : action === "drain" ? "disable" : null;
  return (
    <p className="text-muted">
      {GUIDANCE[action]}{" "}
      {other && (
        <button type="button" className="link" onClick={() => onSwitch(other)}>
          {ACTION_LABELS[other]} instead
        </button>
      )}
    </p>
  );
}
