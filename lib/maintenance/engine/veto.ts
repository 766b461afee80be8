// The veto. Between the decision to write and the write itself lie several awaits: for a permit, for an access review
// and for the disk. Meanwhile a job can land or a person can cancel. The veto stops the write if anything that the
// decision rested on has changed.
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

type RabbitKind = "storages" | "nodes" | "nnfnodes";

/** Whether the watch has seen a later version of one of the rabbit's objects than the version that was read. */
function isWatchAhead(cache: ClusterCache, kind: RabbitKind, name: string, versionRead: string): boolean {
  return isNewer(cache.index.tables[kind].get(name)?.resourceVersion, versionRead);
}

/** The object that the write is for has changed since the read, so the write is bound to conflict. */
function isOvertaken(cache: ClusterCache, rabbit: Rabbit, change: Change): boolean {
  const on = targetOf(change);
  return on !== "pods" && isWatchAhead(cache, on, rabbit.name, versionFor(rabbit, on));
}

/**
 * An object that the rabbit's faults are read from has changed since the read. A read that was stretched by retries can
 * be long out of date in its first parts, and a write's precondition covers only the object that it changes.
 */
function mayHaveMissedFault(cache: ClusterCache, { name, storage, node, nnfNode }: Rabbit): boolean {
  const hasChanged = (kind: RabbitKind, read: { resourceVersion: string } | null) =>
    read !== null && isWatchAhead(cache, kind, name, read.resourceVersion);
  return hasChanged("storages", storage) || hasChanged("nodes", node) || hasChanged("nnfnodes", nnfNode);
}

/**
 * A snapshot of the decision's inputs that can change while the read stays the same: what people do, the time, and the
 * jobs and faults that the watches add.
 */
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

/**
 * Call this at the moment of the decision. It returns a function that says, whenever it is called later, whether the
 * write must not be sent.
 */
export function vetoFor(
  needs: VetoNeeds,
  step: Step,
  move: Extract<Move, { next: "write" }>,
  rabbit: Rabbit,
  read: Read,
) {
  const { cache, operations, rabbitReader, queue } = needs;
  const decidedIn = circumstancesOf(needs, step, rabbit, read);
  const obeysLimits = !move.backsOut && move.change.kind !== "mark-waiting";
  return (): boolean => {
    const current = operations.current(step.id);
    if (!current || queue.stopped || !cache.live || !rabbitReader.isFresh(read)) return true;
    if (isOvertaken(cache, rabbit, move.change) || (obeysLimits && holdUpOf(needs, current, rabbit))) return true;
    if (isReturning(current) && mayHaveMissedFault(cache, rabbit)) return true;
    return !dequal(circumstancesOf(needs, current, rabbit, read), decidedIn);
  };
}
