import type { ClusterCache } from "@/lib/cluster/cache";
import { Refusal } from "@/lib/common/refusal";

function notRead(cache: ClusterCache): Refusal {
  const { trouble } = cache.status();
  const message = `The cluster has not been read yet${trouble?.cause ? `: ${trouble.cause}` : ""}.`;
  return new Refusal(503, trouble?.code ?? "connecting", message);
}

/** Before the first full read, an empty answer would pass for an empty cluster. */
export function requireReady(cache: ClusterCache): void {
  if (!cache.ready) throw notRead(cache);
}

/** For a reply that needs only Storages and Nodes, and says that the rest is unknown and the view is stale. */
export function requireShowable(cache: ClusterCache): void {
  if (!cache.showable) throw notRead(cache);
}
