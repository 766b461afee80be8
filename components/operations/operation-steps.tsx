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
import { AtWork, isListedAtWork } from "./rolls/at-work";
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
  /**
   * A rabbit's name, for its page. Only its step is shown, and no control that would affect rabbits which are not
   * shown.
   */
  only?: string;
  /**
   * A heading that goes beside the controls. It must name the rabbits and the start time: lines that say no more are
   * left out.
   */
  head?: ReactNode;
  /** The page shows a roll's estimated end among its figures, so it is not repeated here. */
  hasFigures?: boolean;
  children?: ReactNode;
};

/** What this user may do to the operation. Each refusal is the reason why they may not, or null if they may. */
function useRights(operation: OperationView, unfinished: StepView[]) {
  const { action, paused } = operation;
  // Not `useRefusals`, which refuses everything while the view is stale. Stopping an operation must stay possible then.
  const permissions = usePermissions(compressHostlist(unfinished.map(({ name }) => name)));
  const refusal = permissions?.actions[action] ?? null;
  // Anyone may stop their own request, whatever rights they have left.
  const isOwn = use(Viewer) === operation.actor && operation.source === "warren";
  const cancelRefusal = isOwn ? null : (permissions?.cancel[action] ?? null);
  const { readOnly } = usePushed("overview");
  // To approve or resume an operation that overrides the limits also needs the right to override them.
  const overrideRefusal = (operation.override && permissions?.override) || null;
  const goOnRefusal = refusal ?? overrideRefusal;
  const mayPause = paused ? goOnRefusal === null : !readOnly && cancelRefusal === null;
  return { refusal, cancelRefusal, goOnRefusal, mayPause };
}

/** An operation's progress, with the controls to cancel, pause, approve, answer and retry it. */
export function OperationSteps({ operation, only, head, hasFigures, children }: StepsProps) {
  const { action, paused, due } = operation;
  const isShown = ({ name }: { name: string }) => only === undefined || name === only;
  const rabbits = operation.rabbits.filter(isShown);
  const [cancelling, setCancelling] = useState(false);
  // A rabbit that failed after a roll took it out is not offered for a retry, since a new roll skips rabbits that are
  // out.
  const leftOutByRoll = ({ changed }: StepView) => isRoll(action) && changed.length > 0;
  const failed = new Set(
    rabbits.filter((step) => step.state === "failed" && !leftOutByRoll(step)).map(({ name }) => name),
  );
  const unfinished = rabbits.filter(isUnfinished);
  const { refusal, cancelRefusal, goOnRefusal, mayPause } = useRights(operation, unfinished);
  const atWork = rabbits.filter(isListedAtWork);
  const awaitsApproval = unfinished.some(({ waitingOn }) => waitingOn === "approval");
  const showsAllRabbits = rabbits.length === operation.rabbits.length;
  const hasQueued = unfinished.some(({ phase }) => phase === "queued");
  const canPause = showsAllRabbits && !awaitsApproval && (paused !== null || hasQueued);
  const returned = rabbits.filter(
    ({ state, changed }) => endsInService(action) && state === "done" && changed.length > 0,
  );
  const cancelAllWords = rabbits.some(({ startedAt }) => startedAt) ? "Cancel the rest…" : "Cancel…";
  const cancelWords = showsAllRabbits ? cancelAllWords : `Cancel it for ${only}…`;
  const others = rabbits.filter((step) => !isListedAtWork(step));
  const areAllPlainlyDone = rabbits.every(({ state, message }) => state === "done" && !message);
  const allAwaitStart = rabbits.every(({ waitingOn }) => waitingOn === "start");
  const headSaysAll = head !== undefined && (areAllPlainlyDone || allAwaitStart);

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
      {isRoll(action) && rabbits.length > 1 && !headSaysAll && (
        <RollProgress operation={operation} hasEstimate={!hasFigures} />
      )}
      {atWork.length > 0 && <AtWork operation={operation} steps={atWork} refusal={refusal} />}
      {!headSaysAll && (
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
