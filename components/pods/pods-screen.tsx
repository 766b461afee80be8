"use client";
import { groupBy, unique } from "@/lib/common/collections";
import { plural } from "@/lib/common/words";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import type { PodView } from "@/lib/model/rabbits/views";
import { useRead, usePushed } from "@/components/live/hooks";
import { useOpenAction } from "@/components/maintenance/open-action";
import { useRefusals } from "@/components/maintenance/use-refusals";
import { StateBadges } from "@/components/rabbit/state-badges";
import { Button } from "@/components/ui/controls/button";
import { useClock } from "@/components/ui/text/clock";
import { Figure, Figures } from "@/components/ui/figures";
import { Heading } from "@/components/ui/heading";
import { Hostlist } from "@/components/ui/text/hostlist";
import { Failure } from "@/components/ui/notice";
import { Empty } from "@/components/ui/panel";
import { Grace, isPastGrace, PodName } from "./pod-cells";

const MOST_NODES_SHOWN = 200;

/** A cause that several pods share is given once. */
const PodsByCause = ({ pods }: { pods: PodView[] }) => (
  <div className="min-w-0 space-y-2 max-md:order-last max-md:col-span-2">
    {[...groupBy(pods, ({ cause }) => cause)].map(([cause, same]) => (
      <div key={cause}>
        <ul className="mb-1 space-y-1">
          {same.map((pod) => (
            <li key={`${pod.namespace}/${pod.name}`} className="flex flex-wrap justify-between gap-x-4">
              <div className="min-w-0">
                <PodName pod={pod} />
              </div>
              {pod.graceEnds && <Grace ends={pod.graceEnds} />}
            </li>
          ))}
        </ul>
        <p className="text-muted">{cause}</p>
      </div>
    ))}
  </div>
);

function Nodes({ pods }: { pods: PodView[] }) {
  const rows = new Map(usePushed("rows").map((row) => [row.name, row]));
  const nodes = [...groupBy(pods, ({ rabbit }) => rabbit)];
  const canBeCleared = (pod: PodView) => pod.clearable && isPastGrace(pod.graceEnds);
  // A pod becomes clearable when its grace period ends. No update from the cluster marks that moment, so the clock is
  // polled.
  const clearable = useClock(() => pods.filter(canBeCleared).length);
  const clearableNodes = unique(pods.filter(canBeCleared).map(({ rabbit }) => rabbit));
  const refusal = useRefusals(compressHostlist(clearableNodes))("clear-pods");
  const openAction = useOpenAction();
  const clear = (targets: string, label: string, name = label) => (
    <Button aria-label={name} disabled={refusal !== null} onClick={() => openAction({ action: "clear-pods", targets })}>
      {label}
    </Button>
  );
  return (
    <>
      <Heading
        title="Terminating pods"
        actions={
          clearableNodes.length > 1 &&
          clear(compressHostlist(clearableNodes), `Clear pods on ${plural(clearableNodes.length, "node")}`)
        }
      >
        {clearableNodes.length > 0 && refusal}
      </Heading>
      <Figures>
        <Figure label="Terminating" value={pods.length} unit={`on ${plural(nodes.length, "node")}`} />
        <Figure
          label="Can be cleared"
          value={clearable}
          caption={clearable > 0 && "They do no harm if they are left"}
        />
      </Figures>
      <ul className="panel divide-y">
        {nodes.slice(0, MOST_NODES_SHOWN).map(([name, ofNode]) => {
          const row = rows.get(name);
          return (
            <li
              key={name}
              className="grid grid-cols-[1fr_auto] items-start gap-x-6 gap-y-2 px-4 py-2.5 md:grid-cols-[11rem_1fr_7rem]"
            >
              <div className="grid justify-items-start">
                <Hostlist link={row !== undefined} of={name} />
                {row ? <StateBadges states={row.states} /> : <span className="text-muted">Not in the fleet</span>}
              </div>
              <PodsByCause pods={ofNode} />
              <div className="text-right">
                {clearableNodes.includes(name) && clear(name, "Clear pods", `Clear pods on ${name}`)}
              </div>
            </li>
          );
        })}
        {nodes.length > MOST_NODES_SHOWN && (
          <li className="sentence px-4 py-2.5 text-muted">
            And on <Hostlist link of={nodes.slice(MOST_NODES_SHOWN).map(([name]) => name)} />
          </li>
        )}
      </ul>
    </>
  );
}

export function PodsScreen() {
  const { data, error } = useRead("fleet", "/pods");
  if (data?.pods && data.pods.length !== 0 && !error) return <Nodes pods={data.pods} />;
  const none = data?.pods ? "No pod is Terminating." : "Unknown: pods cannot be read.";
  return (
    <>
      <Heading title="Terminating pods" />
      {error ? <Failure error={error} /> : <Empty>{data ? none : "Loading…"}</Empty>}
    </>
  );
}
