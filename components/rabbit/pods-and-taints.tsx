import { type ReactNode, useState } from "react";
import { isBadCondition } from "@/lib/model/objects/objects";
import { RABBIT_KEY, taintText } from "@/lib/model/pods/taints";
import type { PodView, RabbitDetail } from "@/lib/model/rabbits/views";
import { PodName, PodRestarts, PodState } from "../pods/pod-cells";
import { Empty, Panel } from "../ui/panel";
import { Time } from "../ui/time";
import { LogButton } from "./log-dialog";

const Line = ({ children }: { children: ReactNode }) => (
  <li className="flex flex-wrap items-start gap-x-4 border-t px-4 py-2 *:min-w-0">{children}</li>
);

const isWell = ({ phase, ready, graceEnds, waiting, restarts, uncountedBySlurm }: PodView) =>
  phase === "Running" && ready && !graceEnds && !waiting && restarts === 0 && !uncountedBySlurm;

/** A rabbit's jobs depend on these two, so their logs are always at hand. */
const isVital = ({ role }: PodView) => role === "node-manager" || role === "dm-worker";

const PodLine = ({ pod }: { pod: PodView }) => (
  <Line>
    <div className="grow">
      <PodName pod={pod} />
    </div>{" "}
    <div className={isWell(pod) ? "" : "order-last w-full"}>
      <PodState pod={pod} />
      {pod.restarts > 0 && (
        <div>
          Restarts: <PodRestarts pod={pod} />
        </div>
      )}
    </div>{" "}
    <LogButton pod={pod} />
  </Line>
);

/** What every well rabbit has is folded or left out: its other pods, NNF's own taint and the Node's good conditions. */
export function PodsAndTaints({ rabbit }: { rabbit: RabbitDetail }) {
  const { pods, nodeKnown, taintDetails, conditions } = rabbit;
  const [isWhole, setWhole] = useState(false);
  const folded = pods?.filter((pod) => !isWhole && isWell(pod) && !isVital(pod)) ?? [];
  return (
    <Panel title="Pods and taints" anchor="pods">
      <ul>
        {conditions.filter(isBadCondition).map(({ type, status, since, reason, message }) => (
          <Line key={type}>
            <span className="font-medium text-warn">
              {type}={status}
            </span>{" "}
            <span className="grow basis-40 text-muted">{message ?? reason}</span>{" "}
            <span className="text-muted">{since && <Time at={since} as="ago" />}</span>
          </Line>
        ))}
        {taintDetails
          .filter(({ key }) => key !== RABBIT_KEY)
          .map((taint) => (
            <Line key={taintText(taint)}>
              <code className="whole text-xs leading-5">{taintText(taint)}</code>{" "}
              <span className="text-muted">
                {taint.owner}: {taint.meaning}
              </span>
            </Line>
          ))}
        {pods?.map((pod) => !folded.includes(pod) && <PodLine key={`${pod.namespace}/${pod.name}`} pod={pod} />)}
        {folded.length > 0 && (
          <Line>
            <button type="button" className="link" onClick={() => setWhole(true)}>
              {folded.length} more, {folded.length === 1 ? "running" : "all running"}
            </button>
          </Line>
        )}
      </ul>
      {!pods?.length && <Empty>{pods ? "No pods." : "Unknown: pods cannot be read."}</Empty>}
      {!nodeKnown && <Empty>Unknown: taints cannot be read.</Empty>}
    </Panel>
  );
}
