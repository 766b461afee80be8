// A request's own limit, `atOnce`. It is counted from Warren's steps, so it needs neither a read nor the Lease.
import { isUnfinished } from "@/lib/actions/progress";
import type { Request } from "@/lib/actions/situation";
import { isTakenOut } from "@/lib/model/rabbits/condition";
import type { Step } from "@/lib/operations/operation";
import { mayHaveBegun } from "@/lib/operations/step-progress";
import type { AtOnce } from "@/lib/scheduling/schedule";
import type { Services } from "./services";

function hasRabbitOut({ cache, memories }: Services, step: Step): boolean {
  if (!mayHaveBegun(step)) return false;
  if (isUnfinished(step) || step.pending) return true;
  const rabbit = cache.rabbit(step.rabbit);
  return memories.unwatchedWriteAt(step.rabbit) !== null || (rabbit !== null && isTakenOut(rabbit));
}

export function atOnceAmong(services: Services, { atOnce = Infinity }: Request, steps: Step[]): AtOnce {
  return { most: atOnce, taken: steps.filter((step) => hasRabbitOut(services, step)).length, awaits: null };
}
