import { DESCRIPTORS } from "@/lib/maintenance/actions";
import { type Action } from "@/lib/maintenance/situation";
import { usePushed } from "../live/hooks";

export function Guidance({ action, onSwitch }: { action: Action; onSwitch: (action: Action) => void }) {
  const { policy } = usePushed("overview");
  if (action === "disable" && !policy.nodeTaint) {
    return (
      <p className="text-muted">
        No new job gets its storage, and running ones finish. Once idle, it is safe to power off.
      </p>
    );
  }
  const other = action === "disable" ? "drain" : action === "drain" ? "disable" : null;
  return (
    <p className="text-muted">
      {DESCRIPTORS[action].guidance}{" "}
      {other && (
        <button type="button" className="link" onClick={() => onSwitch(other)}>
          {DESCRIPTORS[other].label} instead
        </button>
      )}
    </p>
  );
}
