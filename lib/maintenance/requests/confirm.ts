// Confirms a plan, which turns it into an operation: authorize, read fresh, plan again, compare with what the person
// was shown, and record the steps. Nothing is written to a rabbit here. Recording a step wakes the engine.
import type { ClusterCache } from "@/lib/cluster/cache";
import type { Cluster } from "@/lib/cluster/cluster";
import type { RabbitReader } from "@/lib/maintenance/engine/rabbit-reader";
import type { Caller } from "@/lib/maintenance/permissions/caller";
import { asUnreachable, withRetries } from "@/lib/cluster/errors";
import type { WhatToRead } from "@/lib/cluster/fresh-read";
import { KINDS } from "@/lib/cluster/kinds/kinds";
import { type Chance, type Clock, isoTime } from "@/lib/common/clock";
import { groupBy, present, unique } from "@/lib/common/collections";
import { badField } from "@/lib/common/field-faults";
import { isRefusal, Refusal } from "@/lib/common/refusal";
import { isDrain, takesFromFlux } from "@/lib/model/actions/traits";
import { duration, isBlank, listed, messageOf } from "@/lib/common/words";
import { confirms, deletesPods, DESCRIPTORS, LONGEST_REASON, readsOf } from "@/lib/maintenance/actions/actions";
import { blockerIn, mustBeSeen, isWarning, warning } from "@/lib/maintenance/actions/guards/findings";
import type { Permissions } from "@/lib/maintenance/permissions/permissions";
import { acts, changeSince, type Plan, type PlanStep } from "@/lib/maintenance/planning/plan";
import type { Request } from "@/lib/maintenance/actions/situation";
import type { Operation } from "@/lib/maintenance/operations/operation";
import type { NewStep, OperationStore } from "@/lib/maintenance/operations/operation-store";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { tidyText } from "@/lib/model/outages/tidy-text";
import type { Memories, Read } from "@/lib/maintenance/engine/memory/memories";
import { gateOfOperation } from "@/lib/maintenance/engine/admission/gates";
import type { DrainPolicy } from "@/lib/model/rabbits/rabbit";
import type { AuditRecord } from "@/lib/record/audit/record";
import type { Database } from "@/lib/store/database";
import { PLAN_LASTS, type Planner } from "./planner";
import { cancelFor, reasonsShown, renewsReason, replacedBy } from "@/lib/maintenance/engine/cancelling/replacing";
import { refuseIfWithdrawn } from "@/lib/maintenance/engine/cancelling/withdrawal";
import { recordOverrides } from "./overrides";
import type { Refusals } from "./refusals";

export type ConfirmNeeds = {
  cluster: Cluster;
  cache: ClusterCache;
  database: Database;
  record: AuditRecord;
  operations: OperationStore;
  permissions: Permissions;
  memories: Memories;
  rabbitReader: RabbitReader;
  planner: Planner;
  refusals: Refusals;
  clock: Clock;
  chance: Chance;
  settings: DrainPolicy & { approvalExpires: number };
};

export type Confirmation = {
  planId: string;
  reason?: string | null;
  confirmation?: string | null;
  acknowledge?: string[];
  acceptChangedSteps?: boolean;
  waitForStatus?: boolean;
};
type Attempt = { caller: Caller; request: Request; shown: Plan; reason: string | null; given: Confirmation };

const MOST_DIFFERENCES_NAMED = 5;
const STATUS_IGNORED = warning("status-ignored", "It does not wait for NNF to tell Flux that the rabbit is out.");

/** Makes a reason one line of plain text, as other tools print it in tables. */
const tidyReason = (reason: string) => (isBlank(reason) ? null : tidyText(reason.toWellFormed(), Infinity) || null);

/** Resolves to the operation's id. Confirming the same plan again gives the same id, and starts nothing new. */
export async function confirm(needs: ConfirmNeeds, caller: Caller, given: Confirmation): Promise<string> {
  const earlier = confirmedEarlier(needs.operations, caller, given.planId);
  if (earlier) return earlier;
  const kept = needs.planner.find(given.planId, caller);
  if (!kept || kept.reviews) {
    const message = `That plan is unknown, or older than ${duration(PLAN_LASTS)}. Nothing was changed. Preview it again.`;
    throw new Refusal(409, "plan-expired", message);
  }
  const request = { ...kept.request, ...(given.waitForStatus === false && { ignoresStatus: true }) };
  const attempt = { caller, request, shown: kept.plan, reason: tidyReason(given.reason ?? ""), given };
  try {
    refuseIfAllBlocked(attempt.shown);
    refuseIfIncomplete(attempt);
    return await checkAndStart(needs, attempt);
  } catch (error) {
    if (isRefusal(error)) recordRefusal(needs, attempt, error);
    throw error;
  }
}

function confirmedEarlier(operations: OperationStore, caller: Caller, planId: string): string | undefined {
  const operation = operations.confirmedFrom(planId);
  return operation?.request.actor === caller.name ? operation.id : undefined;
}

function refuseIfAllBlocked({ rabbits }: Plan): void {
  if (rabbits.some(({ verdict }) => verdict !== "blocked")) return;
  const blockers = rabbits.flatMap(({ findings }) => blockerIn(findings) ?? []);
  const denied = blockers.find(({ code }) => code === "forbidden" || code === "read-only");
  if (denied) throw new Refusal(403, denied.code, denied.message);
  const messages = unique(blockers.map(({ message }) => message));
  throw new Refusal(409, "blocked", messages.slice(0, 3).join(" "));
}

function refuseIfIncomplete({ request, shown, reason, given: { confirmation, acknowledge = [] } }: Attempt): void {
  const waitsForStatus = isDrain(request.action) && takesFromFlux(request.action) && !request.force;
  if (request.ignoresStatus && !waitsForStatus) {
    throw badField("waitForStatus", "can be turned off only for a drain that is not forced");
  }
  if (!reason && DESCRIPTORS[shown.action].needsReason) throw new Refusal(400, "reason-required", "Give a reason.");
  if (reason && reason.length > LONGEST_REASON) {
    throw new Refusal(400, "reason-too-long", `A reason can have ${LONGEST_REASON} characters at most.`);
  }
  if (!confirms(confirmation ?? "", shown.confirmation)) {
    throw new Refusal(400, "confirmation-required", `Type "${shown.confirmation}" to confirm.`);
  }
  const codes = unique(shown.rabbits.flatMap(({ findings }) => findings.filter(isWarning).map(({ code }) => code)));
  const open = codes.filter((code) => !acknowledge.includes(code));
  if (open.length > 0) throw new Refusal(400, "acknowledgement-required", `Acknowledge ${listed(open, 10)}.`);
}

/**
 * Reads each rabbit fresh. One that cannot be read is left out, which is safe as its step reads it before any write. It
 * throws only if none can be read.
 */
async function readEach(needs: ConfirmNeeds, names: string[], what: WhatToRead): Promise<Map<string, Read>> {
  const { cache, rabbitReader, clock } = needs;
  const known = names.filter((name) => cache.rabbit(name));
  const results = await Promise.allSettled(
    known.map(async (name) => [name, await withRetries(clock, () => rabbitReader.read(name, what))] as const),
  );
  const reads = new Map(results.flatMap((result) => (result.status === "fulfilled" ? [result.value] : [])));
  if (reads.size > 0 || results[0]?.status !== "rejected") return reads;
  const cause: unknown = results[0].reason;
  throw asUnreachable(cause, `The cluster cannot be read, so nothing was changed: ${messageOf(cause)}.`);
}

/** Returns a look-up of rabbits: from its fresh read where a rabbit has one, and else from the cache. */
function asRead({ cache, rabbitReader }: ConfirmNeeds, reads: Map<string, Read>) {
  return (name: string) => {
    const read = reads.get(name);
    return read ? rabbitReader.rabbitIn(read, name) : cache.rabbit(name);
  };
}

async function checkAndStart(needs: ConfirmNeeds, attempt: Attempt): Promise<string> {
  const { cluster, operations, permissions, planner, settings } = needs;
  const { caller, request, shown, given } = attempt;
  const names = shown.rabbits.map(({ name }) => name);
  const [denials, reads] = await Promise.all([
    planner.denials(caller, request, names, permissions.fresh(caller)),
    readEach(needs, names, readsOf(request.action, settings)),
    refuseIfWithdrawn(cluster, { caller }),
  ]);

  // There must be no await from here until the operation is recorded, or a double click could pass this check twice.
  const earlier = confirmedEarlier(operations, caller, shown.id);
  if (earlier) return earlier;
  const fresh = planner.plan(request, names, asRead(needs, reads), denials);
  const differences = fresh.rabbits.flatMap((step, at) => {
    const change = shown.rabbits[at] && changeSince(shown.rabbits[at], step, given.acceptChangedSteps === true);
    return change ? { name: step.name, change } : [];
  });
  if (differences.length === 0) return start(needs, attempt, fresh, reads);

  // The plan has changed, so nothing starts. If the caller may touch none of the rabbits, say that. Otherwise send a
  // new plan to confirm, from a read of every kind, since a preview shows more than the guards read.
  if (denials.size > 0 && denials.size >= reads.size) refuseIfAllBlocked(fresh);
  const everything = await readEach(needs, names, { kinds: KINDS });
  const plan = planner.keep(caller, {
    plan: planner.plan(request, names, asRead(needs, everything), denials),
    request,
  });
  throw new Refusal(409, "plan-changed", describeDifferences(differences), { plan, differences });
}

function describeDifferences(differences: { name: string; change: string }[]): string {
  const lines = [...groupBy(differences, ({ change }) => change)].map(
    ([change, same]) => `${compressHostlist(same.map(({ name }) => name))}: ${change}`,
  );
  const more =
    lines.length > MOST_DIFFERENCES_NAMED && `There are ${lines.length - MOST_DIFFERENCES_NAMED} more differences.`;
  const sentences = [
    "Things have changed since the preview, so nothing was written.",
    ...lines.slice(0, MOST_DIFFERENCES_NAMED),
    more,
  ];
  return present(sentences).join(" ");
}

/** Whether the read is missing, or one of Warren's writes may have changed the rabbit since the read, or may yet. */
function isOutdated({ operations, memories }: ConfirmNeeds, name: string, read: Read | undefined): boolean {
  const unresolved = operations.activeOn(name).some(({ pending }) => pending);
  return !read || unresolved || [...memories.of(name).wrote.values()].some(({ at }) => at >= read.startedAt);
}

/**
 * The step to store for one rabbit. `shown` is from the preview, and `fresh` from the plan that was just made again.
 */
function draftOf(
  needs: ConfirmNeeds,
  operation: Operation,
  { given }: Attempt,
  shown: PlanStep,
  fresh: PlanStep,
  reads: Map<string, Read>,
): NewStep {
  const { operations, clock } = needs;
  const { name, verdict, findings } = fresh;
  const { request } = operation;
  const draft = { rabbit: name, found: asRead(needs, reads)(name) };
  if (verdict === "blocked") return { ...draft, state: "failed", refused: true, message: blockerIn(findings)?.message };

  const replaced = replacedBy(operations, request, name);
  const seen = shown.findings.filter(mustBeSeen);
  const accepted = seen.filter((finding) => isWarning(finding) && given.acknowledge?.includes(finding.code));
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
  { clock, chance, settings }: ConfirmNeeds,
  { caller, request, reason }: Attempt,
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

function start(needs: ConfirmNeeds, attempt: Attempt, fresh: Plan, reads: Map<string, Read>): string {
  const { database, record, operations, memories } = needs;
  const { shown } = attempt;
  const operation = operationFor(needs, attempt, fresh);
  const { request } = operation;
  const drafts = fresh.rabbits.map((step, at) =>
    draftOf(needs, operation, attempt, shown.rabbits[at] ?? step, step, reads),
  );
  const steps = database.transaction(() => {
    if (!request.planned) {
      const unblocked = fresh.rabbits.filter(({ verdict }) => verdict !== "blocked");
      for (const { name } of unblocked) cancelFor(operations, request, replacedBy(operations, request, name));
    }
    const created = operations.create(operation, shown.id, drafts);
    // Where an approval is needed, the override is recorded with that.
    if (!operation.approval) {
      const acting = fresh.rabbits.filter(acts).map(({ name }) => name);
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

function recordRefusal(
  { cache, refusals }: ConfirmNeeds,
  { caller, shown, reason }: Attempt,
  { message }: Refusal,
): void {
  // Only for rabbits that exist, or anyone could fill the record with made-up names.
  const real = shown.rabbits.filter(({ name }) => cache.rabbit(name));
  refusals.record(
    caller,
    real.map(({ name, findings }) => ({
      action: shown.action,
      rabbit: name,
      reason: reason?.slice(0, LONGEST_REASON),
      message: blockerIn(findings)?.message ?? message,
    })),
  );
}
