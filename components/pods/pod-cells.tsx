import type { PodView } from "@/lib/model/rabbits/views";
import { Time } from "../ui/time";

export function PodName({ pod }: { pod: PodView }) {
  return (
    <>
      <span>
        <span className="text-muted">{pod.namespace}/</span>
        {pod.name}
      </span>
      {pod.uncountedBySlurm && (
        <div className="text-xs text-warn">Placed by {pod.scheduler}, so Slurm does not count it.</div>
      )}
    </>
  );
}

export function PodState({ pod: { graceEnds, phase, ready, cause, waiting, waitingMessage } }: { pod: PodView }) {
  if (!graceEnds && waiting) {
    return (
      <>
        <span className="font-medium text-warn">{waiting}</span>
        <div className="text-muted">{waitingMessage}</div>
      </>
    );
  }
  if (!graceEnds) return phase === "Running" && !ready ? "Running, not ready" : phase;
  return (
    <>
      <span className="font-medium text-warn">
        Terminating, Its grace ends <Time at={graceEnds} as="from-now" />
      </span>
      <div className="text-muted">{cause}</div>
    </>
  );
}

export const PodRestarts = ({ pod: { restarts, lastExit, lastExitCode, lastExitAt } }: { pod: PodView }) => (
  <>
    {restarts}
    {lastExit && (
      <div className="text-muted">
        Last exit: {lastExit}
        {lastExitCode !== null && ` (${lastExitCode})`} {lastExitAt && <Time at={lastExitAt} as="ago" />}
      </div>
    )}
  </>
);
