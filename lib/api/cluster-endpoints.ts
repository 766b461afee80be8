import { looseObject as object, array, string, boolean } from "zod";
import { troublesOf } from "@/lib/live/troubles";
import { type ClusterSummary, live, stale } from "@/lib/peers/cluster-summary";
import { type Call, endpoint } from "./endpoint";
import { count, hostlist, nothing, text } from "./fields";
import { troubles } from "./site-schemas";

const reply = object({
  clusters: array(
    object({
      name: string(),
      url: string(),
      reachable: boolean(),
      stale: boolean(),
      trouble: text.describe("Why the counts are null"),
      total: count,
      inService: count,
      computesAffected: count,
      health: text,
      problems: array(object({ rabbits: hostlist, urgent: boolean(), problem: string(), remedy: string() })).nullable(),
      troubles: troubles.nullable(),
    }),
  ),
});

function ownSummary({ services, feed, headers }: Call): ClusterSummary {
  const { cache, settings, clusterName } = services;
  const { trouble } = cache.status();
  const why = `Warren has no live view of the cluster${trouble?.cause ? `: ${trouble.cause.replace(/\.$/, "")}` : ""}.`;
  return {
    name: clusterName,
    url: settings.publicUrl ?? `http://${headers.get("host")}`,
    ...(trouble ? stale(why) : live(feed.rows(), troublesOf(services))),
  };
}

export const CLUSTER_ENDPOINTS = {
  clusters: endpoint(
    { route: "GET /clusters", summary: "This cluster's health, then each peer's", input: nothing, reply },
    (call) => ({ clusters: [ownSummary(call), ...call.peers.summaries()] }),
  ),
};
