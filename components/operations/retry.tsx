import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import type { OperationView } from "@/lib/operations/views";
import { canAct } from "@/lib/actions/offers";
import { usePushed } from "../live/hooks";
import { useOpenAction } from "../maintenance/open-action";
import { useRefusals } from "../maintenance/use-refusals";
import { Button } from "../ui/button";
import { dealtWithSince, retryOf } from "./retrying";
import { useOperations } from "./use-operations";

export function Retry({ operation, failed }: { operation: OperationView; failed: ReadonlySet<string> }) {
  const { action } = operation;
  const openAction = useOpenAction();
  const { policy } = usePushed("overview");
  const all = useOperations().data;
  const dealtWith = dealtWithSince(operation, all ?? []);
  const left = usePushed("rows").filter(
    (row) =>
      failed.has(row.name) && !dealtWith.has(row.name) && row.step?.planned !== false && canAct(action, row, policy),
  );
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
