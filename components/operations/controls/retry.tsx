import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import type { OperationView } from "@/lib/maintenance/operations/views";
import { canAct } from "@/lib/maintenance/actions/offers";
import { usePushed } from "@/components/live/hooks";
import { useOpenAction } from "@/components/maintenance/open-action";
import { useRefusals } from "@/components/maintenance/use-refusals";
import { Button } from "@/components/ui/controls/button";
import { dealtWithSince, retryOf } from "./retrying";
import { useOperations } from "@/components/operations/use-operations";

/** Opens a new request for the `failed` rabbits that still need the action and that no other request has dealt with. */
export function Retry({ operation, failed }: { operation: OperationView; failed: ReadonlySet<string> }) {
  const { action } = operation;
  const openAction = useOpenAction();
  const { policy } = usePushed("overview");
  const all = useOperations().data;
  const dealtWith = dealtWithSince(operation, all ?? []);
  const left = usePushed("rows").filter((row) => {
    if (!failed.has(row.name) || dealtWith.has(row.name)) return false;
    const hasStepUnderWay = row.step?.planned === false;
    return !hasStepUnderWay && canAct(action, row, policy);
  });
  const targets = compressHostlist(left.map(({ name }) => name));
  const refusal = useRefusals(targets)(action);
  return (
    all &&
    left.length > 0 && (
      <Button
        disabled={refusal !== null}
        title={refusal ?? undefined}
        onClick={() => openAction(retryOf(operation, targets, Date.now()))}
      >
        Retry {left.length} failed
      </Button>
    )
  );
}
