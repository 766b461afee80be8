"use client";
import { useQuery } from "@tanstack/react-query";
import { Radio, WifiOff } from "lucide-react";
import { textAfterName } from "@/lib/model/problems/problem";
import type { ClusterSummary } from "@/lib/peers/cluster-summary";
import { read } from "../live/api";
import { ProblemIcon } from "../problems/problem-line";
import { Remedy } from "../rabbit/remedy";
import { Badge } from "../ui/badge";
import { Failure } from "../ui/notice";
import { Heading } from "../ui/heading";
import { Empty } from "../ui/panel";

const MOST_PROBLEMS = 5;

/** `home` is where its fleet page is. */
function Cluster({ home, summary }: { home: string; summary: ClusterSummary }) {
  const { name, reachable, trouble, health, lines } = summary;
  const urgent = (lines ?? [])
    .filter((line) => line.urgent)
    .map((line, at) => (
      <li key={at} className="flex gap-2 px-3 py-1.5">
        <ProblemIcon urgent />
        <p className="min-w-0">
          <a className="link font-medium" href={home.replace(/\/$/, "") + line.path}>
            {line.rabbit ?? line.subject}
          </a>{" "}
          {textAfterName(line)}.{" "}
          <span className="text-muted">
            <Remedy text={line.remedy} command={line.command} />
          </span>
        </p>
      </li>
    ));
  return (
    <section aria-label={name} className="panel *:not-first:border-t">
      <div className="flex flex-wrap items-baseline gap-x-3 px-3 py-2.5">
        <h2 className="text-base font-semibold">
          <a className="link" href={home}>
            {name}
          </a>
        </h2>
        <p className="grow text-base max-sm:order-last max-sm:w-full">{health ?? "Its health is unknown."}</p>
        {trouble ? (
          <Badge tone="bad" Icon={WifiOff}>
            {reachable ? "Stale" : "Unreachable"}
          </Badge>
        ) : (
          <Badge tone="good" Icon={Radio}>
            Live
          </Badge>
        )}
      </div>
      {urgent.length === 0 && <p className="px-3 py-1.5 text-muted">{trouble ?? "Nothing is urgent."}</p>}
      <ul className="divide-y empty:hidden">
        {urgent.slice(0, MOST_PROBLEMS)}
        {urgent.length > MOST_PROBLEMS && (
          <li className="px-3 py-1.5">
            <a className="link" href={home}>
              See all {urgent.length} urgent problems
            </a>
          </li>
        )}
      </ul>
    </section>
  );
}

export function ClustersScreen() {
  const { data, error } = useQuery({
    queryKey: ["fetched", "clusters"],
    queryFn: () => read("/clusters"),
    refetchInterval: 5000,
  });
  return (
    <>
      <Heading title="Clusters">
        Each cluster has a Warren of its own. To act on one, open it and sign in there.
        {data?.clusters.length === 1 && " To list others here, start Warren with --peer NAME=URL."}
      </Heading>
      <Failure error={error && data ? { message: "Warren does not answer. This is the last view." } : error} />
      {!data && !error && <Empty>Loading…</Empty>}
      <div className="space-y-3">
        {data?.clusters.map((summary, at) => (
          <Cluster key={at} home={at === 0 ? "/" : summary.url} summary={summary} />
        ))}
      </div>
    </>
  );
}
