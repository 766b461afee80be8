// When the computes that Warren has drained may go back to Flux.
import type { ClusterCache } from "@/lib/cluster/cache";
import type { Memories } from "@/lib/maintenance/engine/memory/memories";
import type { OperationStore } from "@/lib/maintenance/operations/operation-store";
import { isOpenToFlux } from "@/lib/model/rabbits/condition";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import { canRunJobs } from "@/lib/model/rabbits/computes-out";
import { cameBackWell, needsComputesOut } from "@/lib/maintenance/operations/step-progress";
import type { ComputeDrain, ComputeDrainStore } from "@/lib/store/compute-drain-store";
import { isNodeDown } from "@/lib/model/pods/pods";
import { will } from "@/lib/maintenance/actions/situation";
import type { ProblemStore } from "@/lib/store/problem-store";

export type DueBackNeeds = {
  cache: ClusterCache;
  problems: ProblemStore;
  operations: OperationStore;
  memories: Memories;
};

/** Whether the rabbit's Storage and Node are in the state that `returnsWhen` asks for. */
export function objectsAllow({ returnsWhen }: ComputeDrain, rabbit: Rabbit): boolean {
  if (returnsWhen === "now") return true;
  return returnsWhen === "undrained" ? !rabbit.drained && !isNodeDown(rabbit) : isOpenToFlux(rabbit);
}

/** Whether the computes should be undrained now, going by the cache. The order to undrain needs a fresh read too. */
export function isDueBack(needs: DueBackNeeds, drain: ComputeDrain): boolean {
  const { cache, problems, memories, operations } = needs;
  const rabbit = cache.live ? cache.rabbit(drain.rabbit) : null;
  const isNeededOut = operations.activeOn(drain.rabbit).some(needsComputesOut);
  if (!rabbit || isNeededOut || memories.unwatchedWriteAt(drain.rabbit) !== null) return false;
  if (drain.returnsWhen === "now") return true;
  return objectsAllow(drain, rabbit) && canRunJobs(rabbit, problems.ofRabbit(drain.rabbit));
}

/**
 * A roll leaves a rabbit disabled if it was disabled before. Its computes were in use then, so they go back once the
 * rabbit is undrained, without waiting for it to be in service.
 */
export function returnAfterRolls(operations: OperationStore, computeDrains: ComputeDrainStore): void {
  operations.on("changing", (step, before) => {
    const drain = computeDrains.get(step.rabbit);
    const leavesItDisabled = cameBackWell(step) && !cameBackWell(before) && !will(step.made, "enable");
    if (leavesItDisabled && drain?.operation === step.operation.id)
      computeDrains.put({ ...drain, returnsWhen: "undrained" });
  });
}
