// "Safe to power off" is a permission, so like a write it takes a fresh read. The cache can only take it back.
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

/** Resolves to the milliseconds after which to look again. */
export async function checkPowerOff(needs: PowerOffNeeds, name: string): Promise<number> {
  const { cache, memories, rabbitReader, settings } = needs;
  function candidate() {
    const cached = cache.live && !memories.contextOf(name).known.returning ? cache.rabbit(name) : null;
    return cached && looksSafeToPowerOff(cached, settings) ? cached : null;
  }
  const quiet = memories.quietFor(name);
  if (memories.of(name).confirmedSafe || quiet === null || !candidate()) return Infinity;
  if (quiet < settings.settle) return settings.settle - quiet;

  const read = await rabbitReader.read(name, { kinds: [...JOB_KINDS, "pods"] });
  const [rabbit, cached] = [rabbitReader.rabbitIn(read, name), candidate()];
  const agree =
    rabbit && cached && looksSafeToPowerOff(rabbit, settings) && powerOffVerdict(rabbit) === powerOffVerdict(cached);
  if (!agree || (memories.quietFor(name, read) ?? -1) < settings.settle) return LOOK_AGAIN_SOON;
  memories.setConfirmedSafe(name, true);
  return Infinity;
}
