// "Safe to power off" is a permission, so like a write it takes a fresh read. The cache can only take it back.
import { JOB_KINDS } from "@/lib/model/jobs/jobs";
import { looksSafeToPowerOff, powerOffVerdict } from "@/lib/model/rabbits/swap";
import { LOOK_AGAIN_SOON } from "./next-move";
import type { Services } from "./services";
import { quietFor, rabbitIn, readFresh } from "./situation-of";

/** Resolves to the milliseconds after which to look again. */
export async function checkPowerOff(services: Services, name: string): Promise<number> {
  const { cache, memories, settings } = services;
  function candidate() {
    const cached = cache.live && !memories.contextOf(name).known.returning ? cache.rabbit(name) : null;
    return cached && looksSafeToPowerOff(cached, settings) ? cached : null;
  }
  const quiet = quietFor(services, name);
  if (memories.of(name).confirmedSafe || quiet === null || !candidate()) return Infinity;
  if (quiet < settings.settle) return settings.settle - quiet;

  const read = await readFresh(services, name, { kinds: [...JOB_KINDS, "pods"] });
  const [rabbit, cached] = [rabbitIn(services, read, name), candidate()];
  const agree =
    rabbit && cached && looksSafeToPowerOff(rabbit, settings) && powerOffVerdict(rabbit) === powerOffVerdict(cached);
  if (!agree || (quietFor(services, name, read) ?? -1) < settings.settle) return LOOK_AGAIN_SOON;
  memories.setConfirmedSafe(name, true);
  return Infinity;
}
