import type { ClusterCache } from "@/lib/cluster/cache";
import { Refusal } from "@/lib/common/refusal";

function notRead(cache: ClusterCache): Refusal {
  const { trouble } = cache.status();
  const message = `The cluster has not been read yet${trouble?.cause ? `: ${trouble.cause}` : ""}.`;
  return new Refusal(503, trouble?.code ?? "connecting", message);
}

/**
 * Refuses until the cluster has been read in full once. Before that, an empty answer would look like an empty cluster.
 */
export function requireReady(cache: ClusterCache): void {
  if (!cache.ready) throw notRead(cache);
}

/**
 * A weaker test, which passes once Storages and Nodes are read. It is for replies that can mark the rest as unknown and
 * themselves as stale.
 */
export function requireShowable(cache: ClusterCache): void {
  if (!cache.showable) throw notRead(cache);
}
