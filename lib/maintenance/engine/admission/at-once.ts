// A request's own limit, `atOnce`. It is counted from Warren's steps, so it needs neither a read nor the Lease.
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import type { Request } from "@/lib/maintenance/actions/situation";
import { isTakenOut } from "@/lib/model/rabbits/condition";
import type { Step } from "@/lib/maintenance/operations/operation";
import { mayHaveBegun } from "@/lib/maintenance/operations/step-progress";
import type { AtOnce } from "@/lib/maintenance/scheduling/schedule";
import type { Services } from "@/lib/maintenance/engine/services";

function hasRabbitOut({ cache, memories }: Services, step: Step): boolean {
  if (!mayHaveBegun(step)) return false;
  if (isUnfinished(step) || step.pending) return true;
  const rabbit = cache.rabbit(step.rabbit);
  return memories.unwatchedWriteAt(step.rabbit) !== null || (rabbit !== null && isTakenOut(rabbit));
}

export function atOnceAmong(services: Services, { atOnce = Infinity }: Request, steps: Step[]): AtOnce {
  return { most: atOnce, taken: steps.filter((step) => hasRabbitOut(services, step)).length, awaits: null };
}
