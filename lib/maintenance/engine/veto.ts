// A decision is made once, and its write follows some awaits later. This says whether anything has spoken against it since.
import { dequal } from "dequal";
import type { ClusterCache } from "@/lib/cluster/cache";
import type { WorkQueue } from "@/lib/common/work-queue";
import { type Change, targetOf, versionFor } from "@/lib/maintenance/actions/changes";
import { subjectsOfFault } from "@/lib/maintenance/actions/guards/open-faults";
import { isNewer } from "@/lib/model/objects/objects";
import { guardsRestore } from "@/lib/model/problems/checks";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import { hasTask, type Step } from "@/lib/maintenance/operations/operation";
import { isReturning } from "@/lib/maintenance/operations/step-progress";
import type { ComputeDrainStore } from "@/lib/store/compute-drain-store";
import type { ProblemStore } from "@/lib/store/problem-store";
import { gateOf } from "./admission/gates";
import type { Read } from "./memory/memories";
import { holdUpOf, type Move, type MoveNeeds } from "./next-move";
import { rivalsOf } from "./cancelling/replacing";
import type { RabbitReader } from "./rabbit-reader";

export type VetoNeeds = MoveNeeds & {
  problems: ProblemStore;
  computeDrains: ComputeDrainStore;
  rabbitReader: RabbitReader;
  queue: Pick<WorkQueue, "stopped">;
};

/** The watch has a newer version than the read, so the write is bound to conflict. */
function isOvertaken(cache: ClusterCache, rabbit: Rabbit, change: Change): boolean {
  const on = targetOf(change);
  return on !== "pods" && isNewer(cache.index.tables[on].get(rabbit.name)?.resourceVersion, versionFor(rabbit, on));
}

/**
 * The watches have a newer version of an object that the rabbit's faults are read from. A read that was stretched by
 * retries can be long out of date in its first parts, and a write's precondition covers only the object that it changes.
 */
function mayHaveMissedFault(cache: ClusterCache, { name, storage, node, nnfNode }: Rabbit): boolean {
  const { storages, nodes, nnfnodes } = cache.index.tables;
  const pairs = [
    [storages.get(name), storage],
    [nodes.get(name), node],
    [nnfnodes.get(name), nnfNode],
  ];
  return pairs.some(([watched, read]) => read && isNewer(watched?.resourceVersion, read.resourceVersion));
}

/** All that a decision goes by which can change under one read: what people do, the time, and what the watches add. */
function circumstancesOf(needs: VetoNeeds, step: Step, decidedOn: Rabbit, read: Read) {
  const { operations, problems, computeDrains, memories, paused, rabbitReader, situations, clock } = needs;
  const rabbit = rabbitReader.withCached(decidedOn);
  return {
    task: hasTask(step) && step.task,
    gate: gateOf(clock, step)?.on,
    rulesPaused: step.operation.request.source === "rule" && paused.get("rules") !== undefined,
    rivals: rivalsOf(operations, step).map(({ id }) => id),
    findings: situations.findingsBeside(step),
    quiet: memories.quietFor(step.rabbit, read) !== null,
    computes: step.operation.request.drainComputes && computeDrains.get(step.rabbit)?.state,
    jobs: rabbit.jobs?.map(({ workflow }) => workflow),
    standing: rabbit.standing?.map(({ name }) => name),
    // Only what a person is asked to accept. A fault's remedy is reworded as soon as this very step records that it is
    // about to write, so comparing whole problems would have the step veto itself on every try.
    faults: isReturning(step) && problems.ofRabbit(step.rabbit).filter(guardsRestore).map(subjectsOfFault),
  };
}

/** To be called at the moment of the decision. The result tells, at any later one, whether the write must not go. */
export function vetoFor(
  needs: VetoNeeds,
  step: Step,
  move: Extract<Move, { next: "write" }>,
  rabbit: Rabbit,
  read: Read,
) {
  const { cache, operations, rabbitReader, queue } = needs;
  const decidedIn = circumstancesOf(needs, step, rabbit, read);
  const yields = !move.backsOut && move.change.kind !== "mark-waiting";
  return (): boolean => {
    const current = operations.current(step.id);
    if (!current || queue.stopped || !cache.live || !rabbitReader.isFresh(read)) return true;
    if (isOvertaken(cache, rabbit, move.change) || (yields && holdUpOf(needs, current, rabbit))) return true;
    if (isReturning(current) && mayHaveMissedFault(cache, rabbit)) return true;
    return !dequal(circumstancesOf(needs, current, rabbit, read), decidedIn);
  };
}
