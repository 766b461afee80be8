import type { Access } from "@/lib/access/access";
import type { Api } from "@/lib/cluster/api";
import type { HttpCluster } from "@/lib/cluster/http-cluster";
import type { SetUpWatch } from "@/lib/set-up/set-up-watch";
import type { Maintenance } from "@/lib/maintenance/maintenance";
import type { Services } from "@/lib/engine/services";
import type { JobReads } from "@/lib/jobs/start-jobs";
import type { Feed } from "@/lib/live/feed";
import type { Peers } from "@/lib/peers/peers";
import type { ProblemWatch } from "@/lib/problems/problem-watch";

/** What the endpoints work with. A process has one of each. */
export type Parts = {
  services: Services;
  api: Api;
  cluster: HttpCluster;
  setUp: SetUpWatch;
  maintenance: Maintenance;
  access: Access;
  feed: Feed;
  problemWatch: ProblemWatch;
  peers: Peers;
  jobReads: JobReads;
};
