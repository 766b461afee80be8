import { looseObject as object, array, string, boolean } from "zod";
import type { ClusterCache } from "@/lib/cluster/cache";
import type { JobReads } from "@/lib/record/jobs/start-jobs";
import type { ProblemWatch } from "@/lib/record/problems/problem-watch";
import type { Feed } from "@/lib/server/live/feed";
import { type ClusterSummary, live, stale } from "@/lib/server/peers/cluster-summary";
import { MOST_LINES, peerSummary } from "@/lib/server/peers/peer-summary";
import { endpoint } from "@/lib/server/api/endpoint";
import { count, hostlist, nothing, text } from "@/lib/server/api/fields";
import { ofRabbitsIn, troublesIn } from "@/lib/server/api/released-problems";
import { troubles } from "@/lib/server/api/schemas/site-schemas";
import type { Peers } from "@/lib/server/peers/peers";
import type { Settings } from "@/lib/server/settings/settings";

type Needs = {
  cache: ClusterCache;
  jobReads: JobReads;
  problemWatch: ProblemWatch;
  feed: Feed;
  peers: Peers;
  clusterName: string;
  settings: Pick<Settings, "publicUrl">;
};

const summary = object({
  stale: boolean().describe("Its Warren has no live view of its cluster"),
  total: count,
  inService: count,
  computesAffected: count,
  health: text.describe("The sentence at the top of its fleet page"),
  problems: array(object({ rabbits: hostlist, urgent: boolean(), problem: string(), remedy: string() }))
    .nullable()
    .describe("Those of rabbits that are not known. Of a peer, only the urgent ones"),
  troubles: troubles.nullable().describe("The same for what is about no one rabbit"),
});
const reply = object({
  clusters: array(
    summary.extend({
      name: string(),
      url: string(),
      reachable: boolean().describe("Its Warren answered, and accepted the token"),
      trouble: text.describe("Why the counts are null"),
    }),
  ),
});

function ownSummary({ cache, problemWatch, feed, settings, clusterName }: Needs, headers: Headers): ClusterSummary {
  const { trouble } = cache.status();
  const why = `Warren has no live view of the cluster${trouble?.cause ? `: ${trouble.cause.replace(/\.$/, "")}` : ""}.`;
  return {
    name: clusterName,
    url: settings.publicUrl ?? `http://${headers.get("host")}`,
    ...(trouble ? stale(why) : live(feed.rows(), problemWatch.current().lines())),
  };
}

const withBothLists = (cluster: ClusterSummary) => ({
  ...cluster,
  problems: cluster.lines && ofRabbitsIn(cluster.lines),
  troubles: cluster.lines && troublesIn(cluster.lines),
});

function forPeers(own: ClusterSummary) {
  const { problems, troubles } = withBothLists({ ...own, lines: own.lines?.filter(({ urgent }) => urgent) ?? null });
  const first = <Line>(lines: Line[] | null) => lines?.slice(0, MOST_LINES) ?? null;
  return peerSummary.parse({ ...own, problems: first(problems), troubles: first(troubles) });
}

export const CLUSTER_ENDPOINTS = {
  summary: endpoint(
    {
      route: "GET /summary",
      summary: "This cluster's health and its most urgent problems, for peers",
      input: nothing,
      reply: summary,
    },
    (needs: Needs, _nothing, { headers }) => forPeers(ownSummary(needs, headers)),
  ),
  clusters: endpoint(
    { route: "GET /clusters", summary: "This cluster's health, then each peer's", input: nothing, reply },
    async (needs: Needs, _nothing, { headers }) => {
      await needs.jobReads.inspector.awaitFirstReads();
      return { clusters: [ownSummary(needs, headers), ...needs.peers.summaries()].map(withBothLists) };
    },
  ),
};
