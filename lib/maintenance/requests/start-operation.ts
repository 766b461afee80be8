// Stores a confirmed plan as an operation, with one step for each rabbit. Nothing is written to a rabbit here. Storing a
// step wakes the engine, which does that.
import { type Chance, type Clock, isoTime } from "@/lib/common/clock";
import { deletesPods } from "@/lib/maintenance/actions/actions";
import { blockerIn, isWarning, mustBeSeen, warning } from "@/lib/maintenance/actions/guards/findings";
import type { Request } from "@/lib/maintenance/actions/situation";
import { gateOfOperation } from "@/lib/maintenance/engine/admission/gates";
import { cancelFor, reasonsShown, renewsReason, replacedBy } from "@/lib/maintenance/engine/cancelling/replacing";
import type { Memories, Read } from "@/lib/maintenance/engine/memory/memories";
import type { Operation } from "@/lib/maintenance/operations/operation";
import type { NewStep, OperationStore } from "@/lib/maintenance/operations/operation-store";
import type { Caller } from "@/lib/maintenance/permissions/caller";
import { acts, type Plan, type PlanStep } from "@/lib/maintenance/planning/plan";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import type { AuditRecord } from "@/lib/record/audit/record";
import type { Database } from "@/lib/store/database";
import { recordOverrides } from "./overrides";

export type StartNeeds = {
  database: Database;
  record: AuditRecord;
  operations: OperationStore;
  memories: Memories;
  clock: Clock;
  chance: Chance;
  settings: { approvalExpires: number };
};

export type ConfirmedRequest = {
  caller: Caller;
  request: Request;
  /** The preview that the person saw. */
  shown: Plan;
  reason: string | null;
  /** The codes of the warnings that the person accepted. */
  acknowledged: string[];
};

/** The plan as it was made again at the confirmation, and the fresh reads that it was made from. */
type FreshPlan = { plan: Plan; reads: Map<string, Read>; rabbitAsRead: (name: string) => Rabbit | null };

const STATUS_IGNORED = warning("status-ignored", "It does not wait for NNF to tell Flux that the rabbit is out.");

/** Whether the read is missing, or one of Warren's writes may have changed the rabbit since the read, or may yet. */
function isOutdated({ operations, memories }: StartNeeds, name: string, read: Read | undefined): boolean {
  const unresolved = operations.activeOn(name).some(({ pending }) => pending);
  return !read || unresolved || [...memories.of(name).wrote.values()].some(({ at }) => at >= read.startedAt);
}

/**
 * The step to store for one rabbit. `shown` is from the preview, and `fresh` from the plan that was just made again.
 */
function draftOf(
  needs: StartNeeds,
  operation: Operation,
  { acknowledged }: ConfirmedRequest,
  shown: PlanStep,
  fresh: PlanStep,
  { reads, rabbitAsRead }: FreshPlan,
): NewStep {
  const { operations, clock } = needs;
  const { name, verdict, findings } = fresh;
  const { request } = operation;
  const draft = { rabbit: name, found: rabbitAsRead(name) };
  if (verdict === "blocked") return { ...draft, state: "failed", refused: true, message: blockerIn(findings)?.message };

  const replaced = replacedBy(operations, request, name);
  const seen = shown.findings.filter(mustBeSeen);
  const accepted = seen.filter((finding) => isWarning(finding) && acknowledged.includes(finding.code));
  if (request.ignoresStatus) accepted.push(STATUS_IGNORED);
  // A step with nothing to do is done at once, with two exceptions. If its read is outdated, as when an earlier disable
  // is still in flight, the engine must look again. And a planned step may still have others to cancel.
  const hasYetToReplace = request.planned && replaced.length > 0;
  if (verdict === "nothing" && !isOutdated(needs, name, reads.get(name)) && !hasYetToReplace) {
    return {
      ...draft,
      accepted,
      state: "done",
      message: findings.find(({ code }) => code === "nothing-to-do")?.message,
    };
  }
  const pods = fresh.stages.flatMap((stage) => ("pod" in stage && stage.kind === "delete-pod" ? stage.pod.uid : []));
  const waiting = gateOfOperation(operation, clock.now());
  // The other planned operations that the preview named. They may write their reasons before this step begins.
  const plannedIds = new Set(
    seen.flatMap(({ code, subjects }) => (code === "planned" && request.planned && subjects) || []),
  );
  const plannedToo = operations.unfinishedOn(name).filter((step) => plannedIds.has(step.operation.id));
  return {
    ...draft,
    ...(waiting && { state: "waiting", waiting }),
    accepted,
    shown: [...seen.filter((finding) => !accepted.includes(finding)), ...reasonsShown([...replaced, ...plannedToo])],
    sawOut: shown.out && fresh.out,
    ...(!request.planned && renewsReason(replaced) && { renewsReason: true }),
    ...(deletesPods(request.action) && { pods }),
  };
}

function operationFor(
  { clock, chance, settings }: StartNeeds,
  { caller, request, reason }: ConfirmedRequest,
  { approval: why }: Plan,
): Operation {
  // A roll with a command starts as if its worker were away. The roll's controller corrects that if one is there.
  const client = request.run ? ("gone" as const) : undefined;
  const operation = { id: chance.id(), time: isoTime(clock.now()), request, reason, caller, client };
  if (!why) return operation;
  // A request that awaits approval counts as planned, so that it cancels nothing until it begins.
  const approval = { why, expiresAt: isoTime(clock.now() + settings.approvalExpires), approvedBy: null };
  return { ...operation, request: { ...request, planned: true }, approval };
}

/** Returns the operation's id. */
export function startOperation(needs: StartNeeds, confirmed: ConfirmedRequest, fresh: FreshPlan): string {
  const { database, record, operations, memories } = needs;
  const { shown } = confirmed;
  const { plan, reads } = fresh;
  const operation = operationFor(needs, confirmed, plan);
  const { request } = operation;
  const drafts = plan.rabbits.map((step, at) =>
    draftOf(needs, operation, confirmed, shown.rabbits[at] ?? step, step, fresh),
  );
  const steps = database.transaction(() => {
    if (!request.planned) {
      const unblocked = plan.rabbits.filter(({ verdict }) => verdict !== "blocked");
      for (const { name } of unblocked) cancelFor(operations, request, replacedBy(operations, request, name));
    }
    const created = operations.create(operation, shown.id, drafts);
    // Where an approval is needed, the override is recorded with that.
    if (!operation.approval) {
      const acting = plan.rabbits.filter(acts).map(({ name }) => name);
      recordOverrides(record, operation, acting);
    }
    return created;
  });

  // If a step is the only one on its rabbit, hand the read that confirmed it to its first reconcile, which saves a
  // read.
  const startingNow = request.planned ? [] : steps.filter(({ state }) => state === "running");
  for (const { id, rabbit, task } of startingNow) {
    const memory = memories.of(rabbit);
    const read = reads.get(rabbit);
    const alone = operations.activeOn(rabbit).length === 1 && !memory.handedOver;
    if (alone && !isOutdated(needs, rabbit, read)) memory.handedOver = { step: id, task, read };
  }
  return operation.id;
}
