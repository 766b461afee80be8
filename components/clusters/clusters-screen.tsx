"use client";
import { useQuery } from "@tanstack/react-query";
import { read } from "@/components/live/api";
import { Heading } from "@/components/ui/heading";
import { Link } from "@/components/ui/controls/link";
import { Failure } from "@/components/ui/notice";
import { Empty } from "@/components/ui/panel";
import { ClusterCard } from "./cluster-card";

/** A card for this cluster, which the reply lists first, and one for each peer. */
export function ClustersScreen() {
  const { data, error } = useQuery({
    queryKey: ["fetched", "clusters"],
    queryFn: () => read("/clusters"),
    refetchInterval: 5000,
  });
  return (
    <>
      <Heading
        title="Clusters"
        actions={data?.clusters.length === 1 && <Link href="/manual/clusters">How to list others</Link>}
      />
      <Failure error={error && data ? { message: "Warren does not answer. This is the last view." } : error} />
      {!data && !error && <Empty>Loading…</Empty>}
      <div className="grid grid-cols-[repeat(auto-fill,minmax(min(30rem,100%),1fr))] items-start gap-3">
        {data?.clusters.map((summary, at) => (
          <ClusterCard key={at} home={at === 0 ? "/" : summary.url} summary={summary} isOld={error !== null} />
        ))}
      </div>
    </>
  );
}
