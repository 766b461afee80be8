import { Refusal } from "@/lib/common/refusal";
import type { Services } from "@/lib/maintenance/engine/services";

function notRead({ cache }: Services): Refusal {
  const { trouble } = cache.status();
  const message = `The cluster has not been read yet${trouble?.cause ? `: ${trouble.cause}` : ""}.`;
  return new Refusal(503, trouble?.code ?? "connecting", message);
}

/** Before the first full read, an empty answer would pass for an empty cluster. */
export function requireReady(services: Services): void {
  if (!services.cache.ready) throw notRead(services);
}

/** For a reply that needs only Storages and Nodes, and says that the rest is unknown and the view is stale. */
export function requireShowable(services: Services): void {
  if (!services.cache.showable) throw notRead(services);
}
