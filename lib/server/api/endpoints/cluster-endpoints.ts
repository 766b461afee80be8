import * as z from "zod";
import type { ClusterCache } from "@/lib/cluster/cache";
import type { JobReads } from "@/lib/record/jobs/start-jobs";
import type { ProblemWatch } from "@/lib/record/problems/problem-watch";
import type { Feed } from "@/lib/server/live/feed";
import { type ClusterSummary, live, stale } from "@/lib/server/peers/cluster-summary";
import {
  clusterSummarySchema,
  MOST_LINES,
  peerSummarySchema,
  rabbitProblemSchema,
  troubleSchema,
} from "@/lib/server/peers/summary-schemas";
import { endpoint } from "@/lib/server/api/endpoint";
import { nothing } from "@/lib/server/api/fields";
import { ofRabbitsIn, troublesIn } from "@/lib/server/api/released-problems";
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

const clusters = z.object({
  clusters: z.array(
    clusterSummarySchema.extend({
      problems: z.array(rabbitProblemSchema).nullable().describe("In short, the lines that are about rabbits"),
      troubles: z.array(troubleSchema).nullable().describe("The same for those that are about no one rabbit"),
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

/** Adds the problems in the API's two short forms: `problems` for those of rabbits, and `troubles` for the others. */
const withBothLists = (cluster: ClusterSummary) => ({
  ...cluster,
  problems: cluster.lines && ofRabbitsIn(cluster.lines),
  troubles: cluster.lines && troublesIn(cluster.lines),
});

/** What another cluster's Warren is sent: the counts, and a bounded number of the urgent problems. */
function forPeers(own: ClusterSummary) {
  const { problems, troubles } = withBothLists({ ...own, lines: own.lines?.filter(({ urgent }) => urgent) ?? null });
  const first = <Line>(lines: Line[] | null) => lines?.slice(0, MOST_LINES) ?? null;
  return peerSummarySchema.parse({ ...own, problems: first(problems), troubles: first(troubles) });
}

export const CLUSTER_ENDPOINTS = {
  summary: endpoint(
    {
      route: "GET /summary",
      summary: "This cluster's health and its most urgent problems, for peers",
      input: nothing,
      reply: peerSummarySchema,
    },
    (needs: Needs, _nothing, { headers }) => forPeers(ownSummary(needs, headers)),
  ),
  clusters: endpoint(
    { route: "GET /clusters", summary: "This cluster's health, then each peer's", input: nothing, reply: clusters },
    async (needs: Needs, _nothing, { headers }) => {
      await needs.jobReads.inspector.awaitFirstReads();
      return { clusters: [ownSummary(needs, headers), ...needs.peers.summaries()].map(withBothLists) };
    },
  ),
};
