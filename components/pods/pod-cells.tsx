import type { PodView } from "@/lib/model/rabbits/views";
import { useClock } from "@/components/ui/text/clock";
import { Time } from "@/components/ui/text/time";

export function PodName({ pod }: { pod: PodView }) {
  return (
    <>
      <span className="whole text-muted">{pod.namespace}/</span>
      <span className="whole">{pod.name}</span>
      {pod.uncountedBySlurm && (
        <div className="text-xs text-warn">Placed by {pod.scheduler}, so Slurm does not count it.</div>
      )}
    </>
  );
}

export const isPastGrace = (graceEnds: string | null) => graceEnds !== null && Date.parse(graceEnds) < Date.now();

export function Grace({ ends }: { ends: string }) {
  return useClock(() => isPastGrace(ends)) ? (
    <span className="whole text-warn">
      <Time at={ends} as="age" /> overdue
    </span>
  ) : (
    <span className="whole text-muted">
      grace ends <Time at={ends} as="from-now" />
    </span>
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
      <span className="font-medium text-warn">Terminating,</span> <Grace ends={graceEnds} />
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
