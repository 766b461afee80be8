"use client";
import { useQuery } from "@tanstack/react-query";
import type { ReplyOf } from "@/lib/server/api/endpoints";
import { isPlace } from "@/components/fleet/map/map-groups";
import { RabbitHistory } from "@/components/history/rabbit-history";
import { addressOf, read, Refused } from "@/components/live/api";
import { usePushed } from "@/components/live/hooks";
import { ActionButtons } from "@/components/maintenance/action-buttons";
import { ClosedOnRabbit } from "@/components/problems/closed-problems";
import { ReportControl } from "@/components/problems/controls";
import { BundleLink } from "@/components/ui/controls/bundle-link";
import { Link } from "@/components/ui/controls/link";
import { Failure } from "@/components/ui/notice";
import { Heading } from "@/components/ui/heading";
import { Hostlist } from "@/components/ui/text/hostlist";
import { Empty } from "@/components/ui/panel";
import { ComputeTiles } from "./compute-tiles";
import { DriveSlots } from "./drive-slots";
import { Events } from "./events";
import { PodsAndTaints } from "./pods-and-taints";
import { Situation } from "./situation";
import { StateBadges } from "./state-badges";
import { Workloads } from "./workloads";

export function RabbitScreen({ name, first }: { name: string; first: ReplyOf<"rabbit"> | undefined }) {
  const { links } = usePushed("overview");
  const queryFn = () => read("/rabbits/{name}", { name });
  const { data: rabbit, error } = useQuery({ queryKey: ["fetched", "rabbit", name], queryFn, initialData: first });
  if (error instanceof Refused && error.failure.error.code === "unknown-rabbit") {
    const { suggestion } = error.failure;
    return (
      <Heading title="No such rabbit">
        {error.message}{" "}
        {suggestion ? (
          <>
            See <Hostlist link of={[suggestion]} />.
          </>
        ) : (
          <Link href="/">See the fleet.</Link>
        )}
      </Heading>
    );
  }
  if (!rabbit) return error ? <Failure error={error} /> : <Empty>Loading…</Empty>;
  const actions = (
    <div className="flex flex-wrap items-start gap-x-1.5 gap-y-1">
      {!rabbit.problems.some(({ code }) => code === "reported") && <ReportControl name={name} />}
      <BundleLink href={addressOf("/rabbits/{name}/bundle", { name })} />
      <ActionButtons targets={name} />
    </div>
  );
  return (
    <>
      <Heading title={name} actions={actions}>
        <div className="flex flex-wrap items-center gap-x-3">
          <StateBadges states={rabbit.states} />
          {(!rabbit.inService || rabbit.testing) && (
            <span>
              Flux sees {rabbit.status}
              {rabbit.testing && " (Testing mode)"}
            </span>
          )}
          {Object.entries(rabbit.labels).map(
            ([key, value]) =>
              isPlace(key) && (
                <span key={key} title={key}>
                  {value}
                </span>
              ),
          )}
          {links.map(({ name: label, url }) => (
            <a key={label} href={url.replaceAll("{rabbit}", name)} target="_blank" rel="noreferrer" className="link">
              {label}
            </a>
          ))}
        </div>
      </Heading>
      {error && <Failure error={{ message: `This may be out of date: ${error.message}` }} />}
      <Situation rabbit={rabbit} />
      <div className="panel overflow-clip">
        <DriveSlots rabbit={rabbit} />
        <ComputeTiles rabbit={rabbit} />
      </div>
      <div className="grid gap-3 lg:grid-cols-2">
        <div className="flex min-w-0 flex-col gap-3 *:first:grow">
          <Workloads rabbit={rabbit} />
          <Events name={name} />
        </div>
        <PodsAndTaints rabbit={rabbit} />
      </div>
      <RabbitHistory name={name} />
      <ClosedOnRabbit name={name} />
    </>
  );
}
