// A decision is made once, and its write follows some awaits later. This says whether anything has spoken against it since.
import { dequal } from "dequal";
import { type Change, targetOf, versionFor } from "@/lib/maintenance/actions/changes";
import { subjectsOfFault } from "@/lib/maintenance/actions/guards/open-faults";
import { isNewer } from "@/lib/model/objects/objects";
import { guardsRestore } from "@/lib/model/problems/checks";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import { hasTask, type Step } from "@/lib/maintenance/operations/operation";
import { isReturning } from "@/lib/maintenance/operations/step-progress";
import type { Engine } from "./engine";
import { gateOf } from "./admission/gates";
import type { Read } from "./memory/memories";
import { findingsBeside, holdUpOf, type Move } from "./next-move";
import { rivalsOf } from "./cancelling/replacing";
import type { Services } from "./services";
import { isFresh, quietFor, withCached } from "./situation-of";

/** The watch has a newer version than the read, so the write is bound to conflict. */
function isOvertaken({ cache }: Services, rabbit: Rabbit, change: Change): boolean {
  const on = targetOf(change);
  return on !== "pods" && isNewer(cache.index.tables[on].get(rabbit.name)?.resourceVersion, versionFor(rabbit, on));
}

/**
 * The watches have a newer version of an object that the rabbit's faults are read from. A read that was stretched by
 * retries can be long out of date in its first parts, and a write's precondition covers only the object that it changes.
 */
function mayHaveMissedFault({ cache }: Services, { name, storage, node, nnfNode }: Rabbit): boolean {
  const { storages, nodes, nnfnodes } = cache.index.tables;
  const pairs = [
    [storages.get(name), storage],
    [nodes.get(name), node],
    [nnfnodes.get(name), nnfNode],
  ];
  return pairs.some(([watched, read]) => read && isNewer(watched?.resourceVersion, read.resourceVersion));
}

/** All that a decision goes by which can change under one read: what people do, the time, and what the watches add. */
function circumstancesOf(services: Services, step: Step, decidedOn: Rabbit, read: Read) {
  const rabbit = withCached(services, decidedOn);
  return {
    task: hasTask(step) && step.task,
    gate: gateOf(services, step)?.on,
    rulesPaused: step.operation.request.source === "rule" && services.paused.get("rules") !== undefined,
    rivals: rivalsOf(services, step).map(({ id }) => id),
    findings: findingsBeside(services, step),
    quiet: quietFor(services, step.rabbit, read) !== null,
    computes: step.operation.request.drainComputes && services.computeDrains.get(step.rabbit)?.state,
    jobs: rabbit.jobs?.map(({ workflow }) => workflow),
    standing: rabbit.standing?.map(({ name }) => name),
    // Only what a person is asked to accept. A fault's remedy is reworded as soon as this very step records that it is
    // about to write, so comparing whole problems would have the step veto itself on every try.
    faults: isReturning(step) && services.problems.ofRabbit(step.rabbit).filter(guardsRestore).map(subjectsOfFault),
  };
}

/** To be called at the moment of the decision. The result tells, at any later one, whether the write must not go. */
export function vetoFor(
  engine: Engine,
  step: Step,
  move: Extract<Move, { next: "write" }>,
  rabbit: Rabbit,
  read: Read,
) {
  const { services, queue } = engine;
  const decidedIn = circumstancesOf(services, step, rabbit, read);
  const yields = !move.backsOut && move.change.kind !== "mark-waiting";
  return (): boolean => {
    const current = services.operations.current(step.id);
    if (!current || queue.stopped || !services.cache.live || !isFresh(services, read)) return true;
    if (isOvertaken(services, rabbit, move.change) || (yields && holdUpOf(engine, current, rabbit))) return true;
    if (isReturning(current) && mayHaveMissedFault(services, rabbit)) return true;
    return !dequal(circumstancesOf(services, current, rabbit, read), decidedIn);
  };
}
