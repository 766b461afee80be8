import { useState } from "react";
import { groupBy } from "@/lib/common/collections";
import { returnsToFlux } from "@/lib/maintenance/actions";
import { isUnfinished, OPERATION_STATES } from "@/lib/maintenance/progress";
import type { OperationView } from "@/lib/operations/views";
import { compressHostlist } from "@/lib/rabbits/hostlist";
import { usePermissions } from "../live/hooks";
import { RabbitNames } from "../rabbit/rabbit-names";
import { Button } from "../ui/button";
import { Expected } from "../ui/time";
import { CancelSteps } from "./cancel-steps";
import { ComputesToUndrain } from "./computes-to-undrain";
import { ProgressBadge } from "./progress-badge";
import { Question, questionIds } from "./question";
import { Retry } from "./retry";

/** Each rabbit's progress, with equal ones on one line, and what can be done about it. `later` began after it. */
export function OperationSteps({ operation, later = [] }: { operation: OperationView; later?: OperationView[] }) {
  const { action, rabbits } = operation;
  const [cancelling, setCancelling] = useState(false);
  const lines = [
    ...groupBy(rabbits, (step) =>
      [step.state, step.message, step.waitingOn === "buffer" && step.expectedAt].join(),
    ).values(),
  ]
    .flatMap((same) => (same[0] ? [{ ...same[0], same, names: same.map(({ name }) => name) }] : []))
    .sort((a, b) => OPERATION_STATES.indexOf(a.state) - OPERATION_STATES.indexOf(b.state));
  const failed = new Set(rabbits.filter(({ state }) => state === "failed").map(({ name }) => name));
  for (const { name } of failed.size > 0 ? later.flatMap((other) => other.rabbits) : []) failed.delete(name);
  const unfinished = rabbits.filter(isUnfinished);
  const targets = compressHostlist(unfinished.map(({ name }) => name));
  // A stale view is no bar to stopping something.
  const cancelRefusal = usePermissions(targets)?.actions[action] ?? null;
  const returned = rabbits.filter(
    ({ state, changed }) => returnsToFlux(action) && state === "done" && changed.length > 0,
  );

  return (
    <div className="space-y-2">
      <ul className="space-y-1.5">
        {lines.map(({ names, state, message, expectedAt, same }) => (
          <li key={names[0]} className="grid gap-x-3 sm:grid-cols-[8.5rem_minmax(0,1fr)]">
            <div>
              <ProgressBadge state={state} />
            </div>
            <div className="space-y-2 wrap-anywhere">
              <p>
                <RabbitNames names={names} /> {state !== "needs-answer" && message}
                {expectedAt && (
                  <span className="text-muted">
                    {" "}
                    Expected <Expected time={expectedAt} />.
                  </span>
                )}
              </p>
              {state === "needs-answer" && (
                // What was ticked was about the question as it stood.
                <Question key={questionIds(same).join()} operation={operation} steps={same} />
              )}
            </div>
          </li>
        ))}
      </ul>
      {returned.length > 0 && <ComputesToUndrain returned={new Set(returned.map(({ name }) => name))} />}
      <div className="flex flex-wrap items-center gap-2 empty:hidden">
        {failed.size > 0 && <Retry operation={operation} failed={failed} />}
        {unfinished.length > 0 && !cancelling && (
          <>
            <Button disabled={cancelRefusal !== null} onClick={() => setCancelling(true)}>
              {unfinished.length > 1 ? "Cancel the rest, or some…" : "Cancel the rest…"}
            </Button>
            <span className="text-muted">{cancelRefusal}</span>
          </>
        )}
      </div>
      {unfinished.length > 0 && cancelling && (
        <CancelSteps operation={operation} steps={unfinished} onClose={() => setCancelling(false)} />
      )}
    </div>
  );
}
