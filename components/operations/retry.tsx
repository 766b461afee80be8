import { isUnfinished } from "@/lib/actions/progress";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import type { OperationView } from "@/lib/operations/views";
import { usePushed } from "../live/hooks";
import { canAct } from "../maintenance/can-act";
import { useOpenAction } from "../maintenance/open-action";
import { useRefusals } from "../maintenance/use-refusals";
import { Button } from "../ui/button";
import { useOperations } from "./use-operations";

/** A rabbit has been dealt with once a later request has changed it or may yet, or it is as this one asked. */
export function Retry({ operation, failed }: { operation: OperationView; failed: ReadonlySet<string> }) {
  const { action, force, override, reason, window, atOnce, workEnds, expectFirmware, stopAfter, firstWave } = operation;
  const terms = {
    window,
    atOnce,
    workEnds,
    expectFirmware,
    stopAfter,
    firstWave,
    expectReboot: operation.expectReboot,
    healthyFor: operation.healthyFor,
  };
  const openAction = useOpenAction();
  const later = useOperations().data?.filter(({ time }) => time > operation.time);
  const followed = new Set(
    later?.flatMap(({ rabbits }) =>
      rabbits.flatMap(({ name, state, changed }) => (changed.length > 0 || isUnfinished({ state }) ? name : [])),
    ),
  );
  const left = usePushed("rows").filter(
    (row) => failed.has(row.name) && !followed.has(row.name) && row.step?.planned !== false && canAct(action, row),
  );
  const targets = compressHostlist(left.map(({ name }) => name));
  const refusal = useRefusals(targets)(action);
  return (
    later &&
    left.length > 0 && (
      <Button
        disabled={refusal !== null}
        title={refusal ?? undefined}
        onClick={() => openAction({ action, targets, force, override, reason, ...terms })}
      >
        Retry {left.length} failed
      </Button>
    )
  );
}
