"use client";
import { useQuery } from "@tanstack/react-query";
import type { ReplyOf } from "@/lib/api/endpoints";
import { RabbitHistory } from "../history/rabbit-history";
import { addressOf, read, Refused } from "../live/api";
import { ActionButtons } from "../maintenance/action-buttons";
import { ClosedOnRabbit } from "../problems/closed-problems";
import { BundleLink } from "../ui/bundle-link";
import { Link } from "../ui/link";
import { Failure } from "../ui/notice";
import { Heading } from "../ui/heading";
import { Hostlist } from "../ui/hostlist";
import { Empty } from "../ui/panel";
import { Hardware } from "./hardware";
import { Situation } from "./situation";
import { StateBadges } from "./state-badges";
import { Workloads } from "./workloads";

export function RabbitScreen({ name, first }: { name: string; first: ReplyOf<"rabbit"> | undefined }) {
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
  return (
    <>
      <div className="flex flex-wrap items-start justify-between gap-3">
        <div className="flex min-h-8 flex-wrap items-center gap-x-3">
          <h1 className="text-xl font-semibold tracking-tight">{name}</h1>
          <StateBadges states={rabbit.states} />
          <span className="text-muted">
            Flux sees {rabbit.status}
            {rabbit.testing && " (Testing mode)"}
          </span>
          <BundleLink href={addressOf("/rabbits/{name}/bundle", { name })} />
        </div>
        <ActionButtons targets={name} />
      </div>
      {error && <Failure error={{ message: `This may be out of date: ${error.message}` }} />}
      <Situation rabbit={rabbit} />
      <div className="grid items-start gap-x-6 gap-y-4 lg:grid-cols-[minmax(0,1fr)_24rem]">
        <div className="min-w-0 space-y-4">
          <Workloads rabbit={rabbit} />
        </div>
        <div className="min-w-0 space-y-4">
          <Hardware rabbit={rabbit} />
        </div>
      </div>
      <ClosedOnRabbit name={name} />
      <RabbitHistory name={name} />
    </>
  );
}
