import clsx from "clsx";
import { type ReactNode, use, useState } from "react";
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import type { OperationView, StepView } from "@/lib/maintenance/operations/views";
import { endsInService, isRoll } from "@/lib/model/actions/traits";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { usePermissions, usePushed } from "@/components/live/hooks";
import { Viewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/controls/button";
import { Approval } from "./controls/approval";
import { AtWork, isInHand } from "./rolls/at-work";
import { CancelSteps } from "./controls/cancel-steps";
import { ComputesToUndrain } from "./computes-to-undrain";
import { HeldUp } from "./rolls/held-up";
import { LateRabbits } from "./late-rabbits";
import { PauseButton, PausedNotice } from "./controls/pause";
import { Retry } from "./controls/retry";
import { RollProgress } from "./rolls/roll-progress";
import { StepLines } from "./step-lines";

export type StepsProps = {
  operation: OperationView;
  /** For a rabbit's page: its own step, and no control that reaches other rabbits unseen. */
  only?: string;
  /** Stands beside the controls. It names the rabbits and gives the start time, so no line repeats just that. */
  head?: ReactNode;
  /** The page gives the estimate of the end. */
  hasFigures?: boolean;
  children?: ReactNode;
};

/** Where an operation stands, and what can be done about it. */
export function OperationSteps({ operation, only, head, hasFigures, children }: StepsProps) {
  const { action, paused, due } = operation;
  const isShown = ({ name }: { name: string }) => only === undefined || name === only;
  const rabbits = operation.rabbits.filter(isShown);
  const [cancelling, setCancelling] = useState(false);
  // A second roll would find such a rabbit out already, and leave it out.
  const leftOutByRoll = ({ changed }: StepView) => isRoll(action) && changed.length > 0;
  const failed = new Set(
    rabbits.filter((step) => step.state === "failed" && !leftOutByRoll(step)).map(({ name }) => name),
  );
  const unfinished = rabbits.filter(isUnfinished);
  // A stale view is no bar to stopping something.
  const permissions = usePermissions(compressHostlist(unfinished.map(({ name }) => name)));
  const refusal = permissions?.actions[action] ?? null;
  // Anyone may stop their own request, whatever rights they have left.
  const isOwn = use(Viewer) === operation.actor && operation.source === "warren";
  const cancelRefusal = isOwn ? null : (permissions?.cancel[action] ?? null);
  const { readOnly } = usePushed("overview");
  const goOnRefusal = refusal ?? ((operation.override && permissions?.override) || null);
  const mayPause = paused ? goOnRefusal === null : !readOnly && cancelRefusal === null;
  const inHand = rabbits.filter(isInHand);
  const awaitsApproval = unfinished.some(({ waitingOn }) => waitingOn === "approval");
  const canPause =
    rabbits.length === operation.rabbits.length &&
    !awaitsApproval &&
    (paused !== null || unfinished.some(({ phase }) => phase === "queued"));
  const returned = rabbits.filter(
    ({ state, changed }) => endsInService(action) && state === "done" && changed.length > 0,
  );
  const cancelWords =
    rabbits.length < operation.rabbits.length
      ? `Cancel it for ${only}…`
      : rabbits.some(({ startedAt }) => startedAt)
        ? "Cancel the rest…"
        : "Cancel…";
  const others = rabbits.filter((step) => !isInHand(step));
  const isAllSaid =
    head !== undefined &&
    (rabbits.every(({ state, message }) => state === "done" && !message) ||
      rabbits.every(({ waitingOn }) => waitingOn === "start"));

  const controls = (
    <div className="flex flex-wrap items-center gap-2 empty:hidden">
      {failed.size > 0 && <Retry operation={operation} failed={failed} />}
      {canPause && <PauseButton operation={operation} disabled={!mayPause} />}
      {unfinished.length > 0 && !cancelling && (
        <>
          <Button disabled={cancelRefusal !== null} onClick={() => setCancelling(true)}>
            {cancelWords}
          </Button>
          {cancelRefusal && <span className="text-muted">{cancelRefusal}</span>}
        </>
      )}
    </div>
  );
  const cancelForm = unfinished.length > 0 && cancelling && (
    <CancelSteps operation={operation} steps={unfinished} onClose={() => setCancelling(false)} />
  );

  return (
    <div className="grid grid-cols-1 gap-2">
      {head && (
        <div className="flex flex-wrap items-center gap-x-4 gap-y-2">
          <div className="min-w-0 grow basis-80">{head}</div>
          {controls}
        </div>
      )}
      {head && cancelForm}
      {children}
      {awaitsApproval && <Approval operation={operation} refusal={goOnRefusal} />}
      {paused && <PausedNotice paused={paused} />}
      {operation.heldUpBy.length > 0 && only === undefined && (
        <HeldUp key={operation.heldUpBy.join()} operation={operation} disabled={goOnRefusal !== null} />
      )}
      {due && <LateRabbits state={due.state} late={due.late.filter(isShown)} />}
      {isRoll(action) && rabbits.length > 1 && !isAllSaid && (
        <RollProgress operation={operation} hasEstimate={!hasFigures} />
      )}
      {inHand.length > 0 && <AtWork operation={operation} steps={inHand} refusal={refusal} />}
      {!isAllSaid && (
        <div className={clsx("empty:hidden", head && !hasFigures && "sm:pl-23")}>
          <StepLines operation={operation} steps={others} isBare={head !== undefined && rabbits.length === 1} />
        </div>
      )}
      {returned.length > 0 && <ComputesToUndrain returned={new Set(returned.map(({ name }) => name))} />}
      {!head && controls}
      {!head && cancelForm}
    </div>
  );
}
