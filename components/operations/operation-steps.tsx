import { groupBy } from "@/lib/common/collections";
import { returnsToFlux } from "@/lib/maintenance/actions";
import { isUnfinished, OPERATION_STATES } from "@/lib/maintenance/progress";
import type { OperationView } from "@/lib/operations/views";
import { compressHostlist } from "@/lib/rabbits/hostlist";
import { usePermissions } from "../live/hooks";
import { useOpenAction } from "../maintenance/open-action";
import { useRefusals } from "../maintenance/use-refusals";
import { RabbitNames } from "../rabbit/rabbit-names";
import { Button } from "../ui/button";
import { Expected } from "../ui/time";
import { CancelSteps } from "./cancel-steps";
import { ProgressBadge } from "./progress-badge";
import { Question, questionIds } from "./question";

/** Each rabbit's progress, with equal ones on one line, and what can be done about it. */
export function OperationSteps({ operation }: { operation: OperationView }) {
  const { id, action, force, reason, rabbits } = operation;
  const openAction = useOpenAction();
  const lines = [
    ...groupBy(rabbits, (step) =>
      [step.state, step.message, step.waitingOn === "buffer" && step.expectedAt].join(),
    ).values(),
  ]
    .flatMap((same) => (same[0] ? [{ ...same[0], same, names: same.map(({ name }) => name) }] : []))
    .sort((a, b) => OPERATION_STATES.indexOf(a.state) - OPERATION_STATES.indexOf(b.state));
  const failed = rabbits.filter(({ state }) => state === "failed").map(({ name }) => name);
  const unfinished = rabbits.filter(isUnfinished);
  const open = [...failed, ...unfinished.map(({ name }) => name)];
  const targets = open.length > 0 ? compressHostlist(open) : undefined;
  const refusal = useRefusals(targets)(action);
  // A stale view is no bar to stopping something.
  const cancelRefusal = usePermissions(targets)?.actions[action] ?? null;
  const returned =
    returnsToFlux(action) && rabbits.some(({ state, changed }) => state === "done" && changed.length > 0);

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
      {returned && (
        <p className="text-muted">
          Computes that Flux drained meanwhile need <code>flux resource undrain</code>.
        </p>
      )}
      {failed.length > 0 && (
        <Button
          className="mr-2"
          disabled={refusal !== null}
          title={refusal ?? undefined}
          onClick={() => openAction({ action, targets: compressHostlist(failed), force, reason })}
        >
          Retry {failed.length} failed
        </Button>
      )}
      {unfinished.length > 0 && <CancelSteps id={id} steps={unfinished} refusal={cancelRefusal} />}
    </div>
  );
}
