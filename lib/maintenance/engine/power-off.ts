// Confirms that a rabbit is safe to power off. People pull the plug on that word, so like a write it needs a fresh
// read. The cache alone can withdraw the confirmation, and never give it.
import type { ClusterCache } from "@/lib/cluster/cache";
import { JOB_KINDS } from "@/lib/model/jobs/jobs";
import type { DrainPolicy } from "@/lib/model/rabbits/rabbit";
import { looksSafeToPowerOff, powerOffVerdict } from "@/lib/model/rabbits/swap";
import type { Memories } from "./memory/memories";
import { LOOK_AGAIN_SOON } from "./next-move";
import type { RabbitReader } from "./rabbit-reader";

export type PowerOffNeeds = {
  cache: ClusterCache;
  memories: Memories;
  rabbitReader: RabbitReader;
  settings: DrainPolicy;
};

/**
 * Sets the rabbit's `confirmedSafe` if it has been out with no job for the settle time, and a fresh read agrees with
 * the cache. Resolves to the milliseconds after which to check again.
 */
export async function checkPowerOff(needs: PowerOffNeeds, name: string): Promise<number> {
  const { cache, memories, rabbitReader, settings } = needs;
  function cachedIfSafe() {
    const cached = cache.live && !memories.contextOf(name).known.returning ? cache.rabbit(name) : null;
    return cached && looksSafeToPowerOff(cached, settings) ? cached : null;
  }
  const quiet = memories.quietFor(name);
  if (memories.of(name).confirmedSafe || quiet === null || !cachedIfSafe()) return Infinity;
  if (quiet < settings.settle) return settings.settle - quiet;

  const read = await rabbitReader.read(name, { kinds: [...JOB_KINDS, "pods"] });
  const rabbit = rabbitReader.rabbitIn(read, name);
  // The cache may have changed during the read.
  const cached = cachedIfSafe();
  const agree =
    rabbit && cached && looksSafeToPowerOff(rabbit, settings) && powerOffVerdict(rabbit) === powerOffVerdict(cached);
  if (!agree || (memories.quietFor(name, read) ?? -1) < settings.settle) return LOOK_AGAIN_SOON;
  memories.setConfirmedSafe(name, true);
  return Infinity;
}
