// Approval by a second person. They review the request, planned again for the cluster as it is now, and then approve it
// or turn it down.
import type { ClusterCache } from "@/lib/cluster/cache";
import type { Cluster } from "@/lib/cluster/cluster";
import type { OperationStore } from "@/lib/maintenance/operations/operation-store";
import type { Caller } from "@/lib/maintenance/permissions/caller";
import { type Clock, isoTime } from "@/lib/common/clock";
import { present } from "@/lib/common/collections";
import { Refusal } from "@/lib/common/refusal";
import { isBlank } from "@/lib/common/words";
import { mustBeSeen, isWarning } from "@/lib/maintenance/actions/guards/findings";
import type { Permissions } from "@/lib/maintenance/permissions/permissions";
import { type Plan, withFindings } from "@/lib/maintenance/planning/plan";
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import { awaitsApproval, type Step } from "@/lib/maintenance/operations/operation";
import { tidyText } from "@/lib/model/outages/tidy-text";
import type { AuditRecord } from "@/lib/record/audit/record";
import type { Database } from "@/lib/store/database";
import type { Authorizer } from "./authorizer";
import { recordOverrides } from "./overrides";
import { actOn, chosenSteps, entryFor } from "./chosen-steps";
import { refuseIfWithdrawn } from "@/lib/maintenance/engine/cancelling/withdrawal";
import { requestName } from "@/lib/model/actions/names";
import type { Planner } from "./planner";
import type { Refusals } from "./refusals";

export type ApprovalNeeds = {
  cluster: Cluster;
  cache: ClusterCache;
  database: Database;
  record: AuditRecord;
  operations: OperationStore;
  permissions: Permissions;
  planner: Planner;
  authorizer: Authorizer;
  refusals: Refusals;
  clock: Clock;
};

export type Approval = { planId?: string; acknowledge?: string[] };

function waitingSteps({ operations, clock }: ApprovalNeeds, id: string): [Step, ...Step[]] {
  const [first, ...rest] = chosenSteps(operations, id).filter(isUnfinished);
  const expired = Date.parse(first?.operation.approval?.expiresAt ?? "") <= clock.now();
  if (first && awaitsApproval(first.operation) && !expired) return [first, ...rest];
  throw new Refusal(409, "no-approval-needed", "The operation is not waiting for an approval.");
}

/**
 * Plans the operation's remaining steps again, for the approver to see. An approval can name this plan, but nobody can
 * confirm it as a request of its own.
 */
export async function review(needs: ApprovalNeeds, caller: Caller, id: string): Promise<Plan> {
  const { cache, permissions, planner } = needs;
  const steps = waitingSteps(needs, id);
  const { operation } = steps[0];
  const names = steps.map(({ rabbit }) => rabbit);
  const denials = await planner.denials(caller, operation.request, names, permissions.recent(caller));
  // Plan without the reviewer's missing rights, and add those as findings afterwards. As blockers they would empty the
  // plan, and hide what the request is going to do.
  const whole = planner.plan(operation.request, names, (name) => cache.rabbit(name), new Map(), id);
  const plan = {
    ...whole,
    rabbits: whole.rabbits.map((step) => withFindings(step, present([denials.get(step.name)]))),
  };
  return planner.keep(caller, { plan, request: operation.request, reviews: id });
}

/** Throws unless the caller may approve or reject the operation. Resolves to its steps as they are after the checks. */
async function asSecondPerson(needs: ApprovalNeeds, caller: Caller, id: string, action: "approve" | "reject") {
  const { cluster, authorizer, refusals } = needs;
  const steps = waitingSteps(needs, id);
  const acts = steps.map((step) => actOn(action, step));
  if (action === "approve" && steps[0].operation.request.actor === caller.name) {
    const message = "You made this request, so someone else must approve it.";
    refusals.record(
      caller,
      acts.map((act) => ({ ...act, message })),
    );
    throw new Refusal(403, "own-request", message);
  }
  await authorizer.authorize(caller, authorizer.neededToMake(caller, steps), acts);
  if (action === "approve") {
    // Neither the requester's account nor the approver's may have been deleted.
    await refuseIfWithdrawn(cluster, steps[0].operation);
    await refuseIfWithdrawn(cluster, { caller });
  }
  return waitingSteps(needs, id);
}

/**
 * If the approval names a review's plan, that plan's findings count as seen, and its warnings as accepted where they
 * are acknowledged. A step still stops to ask about anything that neither person has seen.
 */
export async function approve(needs: ApprovalNeeds, caller: Caller, id: string, given: Approval): Promise<void> {
  const { operations, database, record, planner, clock } = needs;
  const steps = await asSecondPerson(needs, caller, id, "approve");
  const kept = given.planId === undefined ? undefined : planner.find(given.planId, caller);
  if (given.planId !== undefined && kept?.reviews !== id) {
    throw new Refusal(409, "plan-expired", "That plan is unknown or too old. Nothing was approved. Look at it again.");
  }
  const findings = new Map(kept?.plan.rabbits.map((step) => [step.name, step.findings.filter(mustBeSeen)]));
  const { operation } = steps[0];
  const message = `Approved the ${requestName(operation.request)}.`;

  database.transaction(() => {
    for (const step of steps) {
      const seen = findings.get(step.rabbit) ?? [];
      const accepted = seen.filter((found) => isWarning(found) && given.acknowledge?.includes(found.code));
      const shown = [...step.shown, ...seen.filter((found) => !isWarning(found))];
      operations.update(step.id, { accepted: [...step.accepted, ...accepted], shown });
      const words = accepted.map(({ code, message: said }) => ({ code, message: said }));
      record.add({ ...entryFor(caller, actOn("approve", step)), outcome: "done", message, accepted: words });
    }
    const approved = { approvedBy: caller.name, approvedAt: isoTime(clock.now()), approverUid: caller.subject?.uid };
    operations.amend(id, { approval: operation.approval && { ...operation.approval, ...approved } });
    recordOverrides(
      record,
      operation,
      steps.map(({ rabbit }) => rabbit),
    );
  });
}

export async function reject(needs: ApprovalNeeds, caller: Caller, id: string, given: string): Promise<void> {
  const { operations, database, record } = needs;
  const reason = tidyText(given.toWellFormed());
  if (isBlank(reason)) throw new Refusal(400, "reason-required", "Give a reason.");
  const steps = await asSecondPerson(needs, caller, id, "reject");
  const { action, actor } = steps[0].operation.request;
  database.transaction(() => {
    for (const step of steps) {
      operations.update(step.id, { state: "cancelled", message: `${caller.name} turned it down: "${reason}".` });
      const message = `Turned down the ${requestName({ action, actor })}.`;
      record.add({ ...entryFor(caller, actOn("reject", step)), outcome: "done", reason, message });
    }
  });
}
