import type { Action } from "@/lib/model/actions/names";
import { useIsLive, usePermissions, usePushed } from "@/components/live/hooks";
import { isDrain } from "@/lib/model/actions/traits";

/** Why an action's control is disabled, or null. */
export function useRefusals(targets: string | undefined): (action: Action) => string | null {
  const { readOnly, ready, policy } = usePushed("overview");
  const live = useIsLive();
  const permissions = usePermissions(targets);
  return (action) => {
    if (readOnly) return "Warren runs with --read-only.";
    if (!ready) return "Actions are off until Warren has read the whole cluster.";
    if (!live) return "Actions are off while the view is stale.";
    if (isDrain(action) && !policy.nodeTaint) return "Drains are off: Warren runs with --node-taint=false.";
    return permissions?.actions[action] ?? null;
  };
}
