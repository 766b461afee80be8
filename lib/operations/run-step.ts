// Takes one step as far as it can go on a fresh read.
import { neededForChange, TO_OVERRIDE } from "@/lib/access/needs";
import { denial } from "@/lib/access/permissions";
import { isAllowed } from "@/lib/cluster/reviews";
import { present } from "@/lib/common/collections";
import { type Change, changeKey, targetOf } from "@/lib/maintenance/changes";
import { isUnfinished } from "@/lib/maintenance/progress";
import type { Hold } from "@/lib/maintenance/turns";
import type { ObjectIndex } from "@/lib/rabbits/object-index";
import { joinRabbit } from "@/lib/rabbits/rabbit";
import { type Move, nextMove } from "./next-move";
import { isHinted, type Step } from "./operation";
import { readFor } from "./read-for";
import type { Services } from "./services";
import type { StepMemory } from "./step-memory";
import { failStep, recordLost, recordMade, writeStep } from "./write-step";

const MOST_CONFLICTS = 8;

export type Pass = {
  index: ObjectIndex;
  holds: Map<string, Hold>;
  /** False once the read is too old, or the Lease too near its end, for another write. */
  mayWrite: () => boolean;
  /** Told when a write may still be on its way. */
  onDoubt?(): void;
};

/** Shows why a step stands still. That needs no fresh read. Returns false for any other move. */
export function showStandstill({ operations }: Services, { id }: Step, move: Move): boolean {
  if (move.next === "wait") operations.update(id, { state: "waiting", waiting: move.waiting });
  if (move.next === "ask") operations.update(id, { state: "needs-answer", questions: move.findings });
  return move.next === "wait" || move.next === "ask";
}

/** With `--auth local` the API server checks the write itself. Taking back our own hint needs nobody's leave. */
const needsLeave = ({ operation }: Step, change: Change) =>
  Boolean(operation.caller?.subject) && change.kind !== "unhint";

async function denialOf({ resources }: Services, { operation, rabbit }: Step, change: Change): Promise<string | null> {
  const { caller, request } = operation;
  if (!caller?.subject) return null;
  for (const permission of present([neededForChange(change, rabbit), request.override && TO_OVERRIDE])) {
    if (!(await isAllowed(resources.api, caller.subject, permission))) return denial(caller, permission);
  }
  return null;
}

async function reread(services: Services, index: ObjectIndex, name: string): Promise<void> {
  const fresh = await readFor(services, { names: [name], kinds: [] });
  for (const kind of ["storages", "nodes"] as const) {
    const object = fresh.tables[kind].get(name);
    if (object) index.put(kind, object);
    else index.remove(kind, name);
  }
}

function endWithoutRabbit({ operations }: Services, step: Step): void {
  const made = isHinted(step) ? step.made.filter(({ kind }) => kind !== "hint") : step.made;
  // A rabbit that is known only by its Terminating pods goes with the last of them.
  const cleared = step.operation.request.action === "clear-pods";
  const end = cleared
    ? { state: "done" as const }
    : { state: "cancelled" as const, message: "Its Storage was deleted." };
  operations.update(step.id, { made, pending: null, ...(isUnfinished(step) && end) });
}

export async function runStep(services: Services, id: number, memory: StepMemory, pass: Pass): Promise<void> {
  const { operations, database } = services;
  const { index, mayWrite } = pass;
  let authorized: string | null = null;

  // Anything may have happened during an await, a cancellation above all, so each round starts from the stored step.
  for (let conflicts = 0, step = operations.current(id); step; step = operations.current(id)) {
    const rabbit = joinRabbit(index, step.rabbit);
    if (!rabbit) return endWithoutRabbit(services, step);
    const move = nextMove(step, memory.situation(services, step, rabbit, pass.holds.get(step.rabbit)));

    if (move.next === "landed" && step.pending) {
      memory.wroteThrough();
      recordMade(services, id, step.pending.change, rabbit);
    } else if (move.next === "lost") recordLost(services, step);
    else if (move.next === "forget-hint") recordMade(services, id, { kind: "unhint" }, rabbit);
    else if (move.next === "end") {
      const end = () => operations.update(id, { state: move.state, message: move.message }, rabbit);
      database.transaction(end, move.state === "done" ? "lazy" : "on disk");
    } else if (move.next === "doubt") return memory.backOff();
    else if (move.next !== "write") return void showStandstill(services, step, move);
    else if (!mayWrite() || conflicts > MOST_CONFLICTS) return;
    else if (needsLeave(step, move.change) && authorized !== changeKey(move.change)) {
      const refusal = await denialOf(services, step, move.change);
      if (refusal) failStep(services, id, refusal);
      else authorized = changeKey(move.change);
    } else {
      authorized = null;
      const result = await writeStep(services, step, move.change, { rabbit, index, memory, mayWrite });
      if (result === "unknown") pass.onDoubt?.();
      if (result === "unknown" || result === "not-made") return;
      memory.setbacks = 0;
      if (result === "conflict") {
        if (targetOf(move.change) === "pods") return;
        conflicts++;
        await reread(services, index, step.rabbit);
      } else if (result === "made" && move.waitAfter) {
        // The read is from before the write, so it cannot tell that the wait is already over.
        const current = operations.current(id);
        if (current && isUnfinished(current)) operations.update(id, { state: "waiting", waiting: move.waitAfter });
        return;
      }
    }
  }
}
