// When the computes that Warren has drained may go back to Flux.
import { isUnfinished } from "@/lib/actions/progress";
import type { Services } from "@/lib/engine/services";
import { isOpenToFlux } from "@/lib/model/rabbits/condition";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import { isSoftwareReady } from "@/lib/model/rabbits/software";
import { cameBackWell } from "@/lib/operations/step-progress";
import type { ComputeDrain } from "@/lib/store/compute-drain-store";
import { isNodeDown } from "@/lib/model/pods/pods";
import { will } from "@/lib/actions/situation";

/** A step that has had them drained has yet to end, or its last write may yet land. */
export const areNeededOut = ({ operations }: Services, rabbit: string) =>
  operations.activeOn(rabbit).some((step) => step.askedForComputes && (isUnfinished(step) || step.pending));

/** What the rabbit's Storage and Node must show. */
export function objectsAllow({ returnsWhen }: ComputeDrain, rabbit: Rabbit): boolean {
  if (returnsWhen === "now") return true;
  return returnsWhen === "undrained" ? !rabbit.drained && !isNodeDown(rabbit) : isOpenToFlux(rabbit);
}

/** By the cache. A job needs NNF's pods, which are still missing just after an undrain. */
export function isDueBack(services: Services, drain: ComputeDrain): boolean {
  const { cache, problems, memories } = services;
  const rabbit = cache.live ? cache.rabbit(drain.rabbit) : null;
  if (!rabbit || areNeededOut(services, drain.rabbit) || memories.unwatchedWriteAt(drain.rabbit) !== null) return false;
  const canRunJobs =
    isSoftwareReady(rabbit) && !problems.ofRabbit(drain.rabbit).some(({ harm }) => harm === "stops-jobs");
  return objectsAllow(drain, rabbit) && (canRunJobs || drain.returnsWhen === "now");
}

/** A roll leaves a rabbit disabled if it was so before. Its computes were not out then, and so go back all the same. */
export function returnAfterRolls({ operations, computeDrains }: Services): void {
  operations.on("changing", (step, before) => {
    const drain = computeDrains.get(step.rabbit);
    const leavesItDisabled = cameBackWell(step) && !cameBackWell(before) && !will(step.made, "enable");
    if (leavesItDisabled && drain?.operation === step.operation.id)
      computeDrains.put({ ...drain, returnsWhen: "undrained" });
  });
}
