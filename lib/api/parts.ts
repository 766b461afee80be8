import type { Access } from "@/lib/access/access";
import type { Maintenance } from "@/lib/maintenance/maintenance";
import type { Services } from "@/lib/engine/services";
import type { JobReads } from "@/lib/jobs/start-jobs";
import type { Feed } from "@/lib/live/feed";
import type { Peers } from "@/lib/peers/peers";

/** What the endpoints work with. A process has one of each. */
export type Parts = {
  services: Services;
  maintenance: Maintenance;
  access: Access;
  feed: Feed;
  peers: Peers;
  jobReads: JobReads;
};
