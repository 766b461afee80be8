import type { PodView } from "@/lib/model/rabbits/views";
import { Relative } from "../ui/time";

export function PodName({ pod }: { pod: PodView }) {
  return (
    <>
      <span className="wrap-anywhere">
        <span className="text-muted">{pod.namespace}/</span>
        {pod.name}
      </span>
      {pod.uncountedBySlurm && (
        <div className="text-xs text-warn">Placed by {pod.scheduler}, so Slurm does not count it.</div>
      )}
    </>
  );
}

export function PodState({ pod: { graceEnds, phase, ready, cause } }: { pod: PodView }) {
  if (!graceEnds) return phase === "Running" && !ready ? "Running, not ready" : phase;
  return (
    <>
      <span className="font-medium text-warn">
        Terminating,{" "}
        <Relative time={graceEnds} words={(span, passed) => (passed ? `${span} overdue` : `${span} of grace left`)} />
      </span>
      <div className="text-muted">{cause}</div>
    </>
  );
}
