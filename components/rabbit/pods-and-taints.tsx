import { type ReactNode, useState } from "react";
import { groupBy } from "@/lib/common/collections";
import { plural } from "@/lib/common/words";
import { isBadCondition, type Taint } from "@/lib/model/objects/objects";
import { RABBIT_KEY } from "@/lib/model/pods/taints";
import type { PodView, RabbitDetail } from "@/lib/model/rabbits/views";
import { PodName, PodRestarts, PodState } from "@/components/pods/pod-cells";
import { Empty, Panel } from "@/components/ui/panel";
import { Time } from "@/components/ui/text/time";
import { LogButton } from "./log-dialog";

const Line = ({ children }: { children: ReactNode }) => (
  <li className="flex flex-wrap items-start gap-x-4 border-t px-4 py-2 *:min-w-0">{children}</li>
);

const keyAndValue = ({ key, value }: Taint) => (value ? `${key}=${value}` : key);

const isWell = ({ phase, ready, graceEnds, waiting, restarts, uncountedBySlurm }: PodView) =>
  phase === "Running" && ready && !graceEnds && !waiting && restarts === 0 && !uncountedBySlurm;

/** A rabbit's jobs depend on these two pods, so they and their Log buttons are never folded away. */
const isVital = ({ role }: PodView) => role === "node-manager" || role === "dm-worker";

function PodLine({ pod }: { pod: PodView }) {
  const hasMore = Boolean(pod.cause ?? pod.waitingMessage) || pod.restarts > 0;
  return (
    <Line>
      <div className="grow">
        <PodName pod={pod} />
      </div>{" "}
      <div className={hasMore ? "order-last w-full" : ""}>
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
}

/** One line for the taints with the same key and value. It explains NoExecute if that is among their effects. */
function TaintLine({ same }: { same: RabbitDetail["taintDetails"] }) {
  const strongest = same.find(({ effect }) => effect === "NoExecute") ?? same[0];
  return (
    strongest && (
      <Line>
        <code className="text-xs leading-5">
          <span className="whole">{keyAndValue(strongest)}:</span>
          <span className="whole">{same.map(({ effect }) => effect).join(", ")}</span>
        </code>{" "}
        <span className="text-muted">
          {strongest.owner}: {strongest.meaning}
        </span>
      </Line>
    )
  );
}

/**
 * Folds or leaves out what every healthy rabbit has: its running pods, NNF's own taint and the Node's good conditions.
 */
export function PodsAndTaints({ rabbit }: { rabbit: RabbitDetail }) {
  const { pods, nodeKnown, taintDetails, conditions } = rabbit;
  const [isWhole, setWhole] = useState(false);
  const folded = pods?.filter((pod) => !isWhole && isWell(pod) && !isVital(pod)) ?? [];
  const shown = pods?.filter((pod) => !folded.includes(pod)) ?? [];
  const taints = taintDetails.filter(({ key }) => key !== RABBIT_KEY);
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
        {[...groupBy(taints, keyAndValue)].map(([key, same]) => (
          <TaintLine key={key} same={same} />
        ))}
        {shown.map((pod, at) => (
          // Where consecutive pods are Terminating for the same cause, it is shown once, under the last of them.
          <PodLine
            key={`${pod.namespace}/${pod.name}`}
            pod={shown[at + 1]?.cause === pod.cause ? { ...pod, cause: null } : pod}
          />
        ))}
        {folded.length > 0 && (
          <Line>
            <button type="button" className="link" onClick={() => setWhole(true)}>
              {plural(folded.length, "more pod")}
              {!rabbit.silent && ", running"}
            </button>
          </Line>
        )}
      </ul>
      {!pods?.length && <Empty>{pods ? "No pods." : "Unknown: pods cannot be read."}</Empty>}
      {!nodeKnown && <Empty>Unknown: taints cannot be read.</Empty>}
    </Panel>
  );
}
