// Confirms a plan: authorize, read fresh, plan again, and compare with what the person was shown. If all of that
// holds, the operation starts. Otherwise the refusal is recorded.
import type { ClusterCache } from "@/lib/cluster/cache";
import type { Cluster } from "@/lib/cluster/cluster";
import type { RabbitReader } from "@/lib/maintenance/engine/rabbit-reader";
import type { Caller } from "@/lib/maintenance/permissions/caller";
import { asUnreachable, withRetries } from "@/lib/cluster/errors";
import type { WhatToRead } from "@/lib/cluster/fresh-read";
import { KINDS } from "@/lib/cluster/kinds/kinds";
import { groupBy, present, unique } from "@/lib/common/collections";
import { badField } from "@/lib/common/field-faults";
import { isRefusal, Refusal } from "@/lib/common/refusal";
import { isDrain, takesFromFlux } from "@/lib/model/actions/traits";
import { duration, isBlank, listed, messageOf } from "@/lib/common/words";
import { confirms, DESCRIPTORS, LONGEST_REASON, readsOf } from "@/lib/maintenance/actions/actions";
import { blockerIn, isWarning } from "@/lib/maintenance/actions/guards/findings";
import type { Permissions } from "@/lib/maintenance/permissions/permissions";
import { changeSince, type Plan } from "@/lib/maintenance/planning/plan";
import type { OperationStore } from "@/lib/maintenance/operations/operation-store";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { tidyText } from "@/lib/model/outages/tidy-text";
import type { Read } from "@/lib/maintenance/engine/memory/memories";
import type { DrainPolicy } from "@/lib/model/rabbits/rabbit";
import { PLAN_LASTS, type Planner } from "./planner";
import { refuseIfWithdrawn } from "@/lib/maintenance/engine/cancelling/withdrawal";
import type { Refusals } from "./refusals";
import { type ConfirmedRequest, type StartNeeds, startOperation } from "./start-operation";

export type ConfirmNeeds = StartNeeds & {
  cluster: Cluster;
  cache: ClusterCache;
  permissions: Permissions;
  rabbitReader: RabbitReader;
  planner: Planner;
  refusals: Refusals;
  settings: DrainPolicy;
};

export type Confirmation = {
  planId: string;
  reason?: string | null;
  confirmation?: string | null;
  acknowledge?: string[];
  acceptChangedSteps?: boolean;
  waitForStatus?: boolean;
};
type Attempt = ConfirmedRequest & { given: Confirmation };

const MOST_DIFFERENCES_NAMED = 5;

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
  const reason = tidyReason(given.reason ?? "");
  const attempt = { caller, request, shown: kept.plan, reason, acknowledged: given.acknowledge ?? [], given };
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

function refuseIfIncomplete({ request, shown, reason, acknowledged, given: { confirmation } }: Attempt): void {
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
  const open = codes.filter((code) => !acknowledged.includes(code));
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
  const rabbitAsRead = asRead(needs, reads);
  const fresh = planner.plan(request, names, rabbitAsRead, denials);
  const differences = fresh.rabbits.flatMap((step, at) => {
    const change = shown.rabbits[at] && changeSince(shown.rabbits[at], step, given.acceptChangedSteps === true);
    return change ? { name: step.name, change } : [];
  });
  if (differences.length === 0) return startOperation(needs, attempt, { plan: fresh, reads, rabbitAsRead });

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
