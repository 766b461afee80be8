// A request's own limit, `atOnce`: how many of its rabbits may be out at the same time. It is counted from the
// operation's steps and the cache, so it needs neither a fresh read nor the Lease.
import type { ClusterCache } from "@/lib/cluster/cache";
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import type { Request } from "@/lib/maintenance/actions/situation";
import type { Memories } from "@/lib/maintenance/engine/memory/memories";
import { isTakenOut } from "@/lib/model/rabbits/condition";
import type { Step } from "@/lib/maintenance/operations/operation";
import { mayHaveBegun } from "@/lib/maintenance/operations/step-progress";
import type { AtOnce } from "@/lib/maintenance/scheduling/schedule";

type Needs = { cache: ClusterCache; memories: Memories };

/**
 * A step counts from its first write. After it has ended, it counts until the cache shows its rabbit back in service.
 */
function hasRabbitOut({ cache, memories }: Needs, step: Step): boolean {
  if (!mayHaveBegun(step)) return false;
  if (isUnfinished(step) || step.pending) return true;
  const rabbit = cache.rabbit(step.rabbit);
  return memories.unwatchedWriteAt(step.rabbit) !== null || (rabbit !== null && isTakenOut(rabbit));
}

export function atOnceAmong(needs: Needs, { atOnce = Infinity }: Request, steps: Step[]): AtOnce {
  return { most: atOnce, taken: steps.filter((step) => hasRabbitOut(needs, step)).length, awaits: null };
}
