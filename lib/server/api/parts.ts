import type { Access } from "@/lib/server/sign-in/access";
import type { Api } from "@/lib/cluster/connection/api";
import type { HttpCluster } from "@/lib/cluster/http-cluster";
import type { SetUpWatch } from "@/lib/server/set-up/set-up-watch";
import type { Maintenance } from "@/lib/maintenance/maintenance";
import type { Services } from "@/lib/maintenance/engine/services";
import type { JobReads } from "@/lib/record/jobs/start-jobs";
import type { Feed } from "@/lib/server/live/feed";
import type { Peers } from "@/lib/server/peers/peers";
import type { ProblemWatch } from "@/lib/record/problems/problem-watch";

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
