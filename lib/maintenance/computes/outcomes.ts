// Takes in what the reporter found in Flux after carrying out its orders, one rabbit at a time. It updates the rabbit's
// row in `compute_drains`, and writes the audit entries.
import { groupBy } from "@/lib/common/collections";
import type { Memories } from "@/lib/maintenance/engine/memory/memories";
import type { Step } from "@/lib/maintenance/operations/operation";
import type { OperationStore } from "@/lib/maintenance/operations/operation-store";
import { isRoll } from "@/lib/model/actions/traits";
import { isWarrensReason } from "@/lib/model/flux/drains";
import type { InFlux } from "@/lib/model/flux/flux-view";
import { commandsFor, type Release, releasesOf } from "@/lib/model/flux/orders";
import { compressHostlist, expandHostlist } from "@/lib/model/hostlists/hostlist";
import type { Link } from "@/lib/model/objects/objects";
import type { AuditRecord } from "@/lib/record/audit/record";
import type { ComputeDrain, ComputeDrainStore } from "@/lib/store/compute-drain-store";
import type { Database } from "@/lib/store/database";

export type OutcomeNeeds = {
  database: Database;
  record: AuditRecord;
  operations: OperationStore;
  computeDrains: ComputeDrainStore;
  memories: Memories;
};

/** `nodes` has each compute's state. The two sets have those that the reporter had to change for these orders. */
export type FoundInFlux = {
  nodes: ReadonlyMap<string, InFlux>;
  justDrained: ReadonlySet<string>;
  justUndrained: ReadonlySet<string>;
};

/**
 * The computes can stay drained for days after the operation that drained them. An entry names that operation only
 * while it is at work. The audit page sorts an operation by its latest entry, and would otherwise show a drain as later
 * than the restore that ended it.
 */
function entryFor(operations: OperationStore, { rabbit, operation: id }: ComputeDrain) {
  // A roll's step ends when the rabbit is back, which is just before its computes are undrained.
  const concernsRabbit = (step: Step) => step.rabbit === rabbit || isRoll(step.operation.request.action);
  const atWork = operations.active().find((step) => step.operation.id === id && concernsRabbit(step));
  return { source: "warren", outcome: "done", rabbit, operation: atWork?.operation.id } as const;
}

const undrainEntryFor = (operations: OperationStore, drain: ComputeDrain) =>
  ({ ...entryFor(operations, drain), action: "undrain-computes", actor: drain.returnedBy }) as const;

/** Takes in the report on an order to drain. */
export function seeDrained(
  { computeDrains, operations, record, memories, database }: OutcomeNeeds,
  drain: ComputeDrain,
  { nodes, justDrained }: FoundInFlux,
): void {
  const computes = expandHostlist(drain.computes);
  const isDone =
    commandsFor({ drain: [{ hostlist: drain.computes, reason: drain.reason }], release: [] }, nodes).length === 0;
  const known = new Set(expandHostlist(drain.drained));
  // A compute that has Warren's reason in Flux was drained by Warren, even if the report of that was lost.
  const news = computes.filter(
    (name) => justDrained.has(name) || (!known.has(name) && isWarrensReason(nodes.get(name)?.reason ?? "")),
  );
  const state = isDone ? "drained" : "asked";
  if (state === drain.state && news.length === 0) return;

  computeDrains.put({ ...drain, state, drained: compressHostlist([...known, ...news]) });
  // Flux may have placed a job on one of the computes just before the drain, so the settle time starts again.
  if (isDone) database.afterCommit(() => memories.settleAgain(drain.rabbit));
  if (news.length === 0) return;
  const again = news.some((name) => known.has(name)) ? " again, as it is still out" : "";
  const message = `Drained ${compressHostlist(news)} in Flux${again}.`;
  record.add({
    ...entryFor(operations, drain),
    action: "drain-computes",
    actor: drain.actor,
    reason: drain.reason,
    message,
  });
}

function whyStillDrained({ reason, reasons }: InFlux): string {
  if (reasons === null) return "Flux's eventlog no longer has all that it was drained for";
  return reason ?? "no reason given";
}

/** Whether a compute is undrained in Flux although its link to the rabbit is down. `links` are the current ones. */
export const hasUnlinkedInUse = ({ computes }: ComputeDrain, links: Link[], { nodes }: FoundInFlux) =>
  commandsFor({ drain: [], release: releasesOf(computes, links, false) }, nodes).some(({ does }) => does === "drain");

/** Takes in the report on an order to undrain, and deletes the row. Returns false if the reporter has more to do. */
export function seeReleased(
  { computeDrains, operations, record }: OutcomeNeeds,
  drain: ComputeDrain,
  release: Release[],
  { nodes, justUndrained }: FoundInFlux,
): boolean {
  if (commandsFor({ drain: [], release }, nodes).length > 0) return false;
  // `justUndrained` is not enough, because a reporter that was restarted no longer knows what it has undrained.
  const own = new Set(expandHostlist(drain.drained));
  const computes = expandHostlist(drain.computes).flatMap((name): { name: string; why: string | null }[] => {
    const node = nodes.get(name);
    if (node?.scheduler === "drained") return [{ name, why: whyStillDrained(node) }];
    return own.has(name) || justUndrained.has(name) ? [{ name, why: null }] : [];
  });
  const sentences = [...groupBy(computes, ({ why }) => why)]
    .sort(([a], [b]) => Number(a !== null) - Number(b !== null))
    .map(([why, same]) => {
      const hostlist = compressHostlist(same.map(({ name }) => name));
      return why === null ? `Undrained ${hostlist} in Flux.` : `Left ${hostlist} drained: ${why}.`;
    });
  computeDrains.delete(drain.rabbit);
  // There is nothing to record if the drain was called off before the reporter had drained anything.
  if (computes.some(({ name, why }) => why === null || own.has(name)))
    record.add({ ...undrainEntryFor(operations, drain), message: sentences.join(" ") });
  return true;
}

/** For a report on orders that are out of date. It only records any undrain that did happen. */
export function seeOvertaken(
  { operations, record }: OutcomeNeeds,
  drain: ComputeDrain,
  { justUndrained }: FoundInFlux,
): void {
  const undrained = expandHostlist(drain.computes).filter((name) => justUndrained.has(name));
  if (undrained.length > 0)
    record.add({ ...undrainEntryFor(operations, drain), message: `Undrained ${compressHostlist(undrained)} in Flux.` });
}

/** Stops managing a rabbit's computes. Any that Warren has drained stay drained, and the audit record says so. */
export function abandon(
  { computeDrains, operations, record, database }: OutcomeNeeds,
  drain: ComputeDrain,
  why: string,
): void {
  database.transaction(() => {
    computeDrains.delete(drain.rabbit);
    const message = `${why} Warren will not undrain ${drain.drained}.`;
    if (drain.drained)
      record.add({ ...entryFor(operations, drain), action: "undrain-computes", outcome: "cancelled", message });
  });
}
