// An operation's own limit, `atOnce`. It is counted from Warren's steps, so it needs neither a read nor the Lease.
import { listed } from "@/lib/common/words";
import { isUnfinished } from "@/lib/actions/progress";
import type { AtOnce } from "@/lib/scheduling/schedule";
import type { Request } from "@/lib/actions/situation";
import type { Step } from "@/lib/operations/operation";
import { mayHaveBegun } from "@/lib/operations/step-progress";
import { isTakenOut } from "@/lib/model/rabbits/condition";
import type { Services } from "./services";

/** A rabbit that failed its roll gives its place up, or the roll could never be resumed. The site's limits still count it. */
function holdsPlace({ cache, memories }: Services, step: Step): boolean {
  if (!mayHaveBegun(step)) return false;
  if (isUnfinished(step) || step.pending) return true;
  if (step.operation.request.action === "roll") return false;
  const rabbit = cache.rabbit(step.rabbit);
  return memories.unwatchedWriteAt(step.rabbit) !== null || (rabbit !== null && isTakenOut(rabbit));
}

export function atOnceAmong(services: Services, request: Request, steps: Step[]): AtOnce {
  const { atOnce = Infinity, firstWave = 0, stopAfter = 1 } = request;
  const taken = steps.filter((step) => holdsPlace(services, step)).length;
  // Quick work would take the roll through many more rabbits while one is given time to show its firmware.
  const doubted = steps.filter((step) => isUnfinished(step) && step.roll?.doubted && !step.roll.failure);
  if (doubted[0] && doubted.length + (doubted[0].operation.failures ?? 0) >= stopAfter) {
    return { most: 0, taken, awaits: `the firmware check of ${listed(doubted.map(({ rabbit }) => rabbit))}` };
  }
  const toProve =
    firstWave - steps.filter(({ state, roll }) => state === "done" && roll?.workedAt && !roll.before?.drained).length;
  if (toProve > 0) return { most: Math.min(atOnce, toProve), taken, awaits: "the first wave to come back well" };
  return { most: atOnce, taken, awaits: null };
}
