import { groupBy, present } from "@/lib/common/collections";
import { reasonsText, schedulerText } from "@/lib/model/flux/flux-view";
import { isWorking } from "@/lib/model/hardware/drives";
import type { RabbitDetail } from "@/lib/model/rabbits/views";
import { sharedPrefix } from "@/components/fleet/map/map-layout";
import { usePushed } from "@/components/live/hooks";
import { Hostlist } from "@/components/ui/text/hostlist";
import { Panel, PanelBody } from "@/components/ui/panel";
import { Tile, type TileLook, Tiles } from "./tiles";
import { UndrainComputes } from "./undrain-computes";

type Compute = RabbitDetail["computes"][number];

const isOutInFlux = ({ scheduler }: Compute) => scheduler === "drained" || scheduler === "down";
const inFlux = (compute: Compute) =>
  `${schedulerText(compute)} in Flux${reasonsText(compute) ? `: ${reasonsText(compute)}` : ""}`;

/**
 * A compute with no job here is not called idle, since Warren does not see jobs that use no rabbit. `isOld` means that
 * the links are only as last reported.
 */
function tileOf(compute: Compute, hasJob: boolean, isOld: boolean): { look: TileLook; words: string } {
  if (!isWorking(compute)) return { look: "bad", words: compute.status === "Fenced" ? "fenced" : "no link" };
  if (isOutInFlux(compute)) return { look: "warn", words: schedulerText(compute) ?? "" };
  const look = isOld || compute.status !== "Ready" ? "unknown" : "well";
  if (hasJob) return { look, words: "job" };
  return { look, words: isOld ? "?" : compute.status.toLowerCase() };
}

export function ComputeTiles({ rabbit }: { rabbit: RabbitDetail }) {
  const { name, computes, computeHostlist, readyLinks, jobs, keepsComputesOut } = rabbit;
  const { flux } = usePushed("overview");
  if (computes.length === 0) return <Panel title="Computes" subtitle="None reported" className="border-0" />;
  const prefix = sharedPrefix(computes.map((compute) => compute.name));
  const jobOn = (compute: Compute) => jobs?.find((job) => job.computes.includes(compute.name));
  const ready = computes.filter(({ status }) => status === "Ready").length;
  const subtitle = (
    <>
      <Hostlist of={computeHostlist} /> · {ready} of {computes.length} links ready
      {readyLinks === null && ", as last reported"}
      {flux.state === "silent" && " · their state in Flux is unknown"}
    </>
  );
  return (
    <Panel
      title="Computes"
      subtitle={subtitle}
      aside={keepsComputesOut && <UndrainComputes rabbits={name} early />}
      className="border-0"
    >
      <PanelBody className="space-y-2 pb-4">
        <Tiles count={computes.length} onPhone={4}>
          {computes.map((compute) => {
            const job = jobOn(compute);
            const facts = [`link ${compute.status}`, job && `job ${job.jobId}`, compute.scheduler && inFlux(compute)];
            return (
              <Tile
                key={compute.name}
                name={compute.name.slice(prefix.length)}
                label={`${compute.name}: ${present(facts).join(", ")}`}
                {...tileOf(compute, job !== undefined, readyLinks === null)}
              />
            );
          })}
        </Tiles>
        {[...groupBy(computes.filter(isOutInFlux), inFlux)].map(([words, same]) => (
          <p key={words} className="text-warn">
            <Hostlist of={same} /> {same.length === 1 ? "is" : "are"} {words}
          </p>
        ))}
      </PanelBody>
    </Panel>
  );
}
