// Stores the start and the end of the work on one rabbit, whether a person, a script or a worker tells of them.
import type { ClusterCache } from "@/lib/cluster/cache";
import type { Memories } from "@/lib/maintenance/engine/memory/memories";
import type { OperationStore } from "@/lib/maintenance/operations/operation-store";
import type { Caller } from "@/lib/maintenance/permissions/caller";
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import type { Entry } from "@/lib/record/audit/entry";
import { type Clock, isoTime } from "@/lib/common/clock";
import { tidyText } from "@/lib/model/outages/tidy-text";
import { isNodeDown } from "@/lib/model/pods/pods";
import type { Step } from "@/lib/maintenance/operations/operation";
import { actOn, entryFor } from "@/lib/maintenance/requests/chosen-steps";
import type { AuditRecord } from "@/lib/record/audit/record";
import type { Database } from "@/lib/store/database";
import type { ProblemStore } from "@/lib/store/problem-store";
import { recordFailedWork } from "./failed-work";
import { countLateFailure } from "./stop-at-failures";
import { endWork, entering } from "./transitions";

export type WorkRecordNeeds = {
  cache: ClusterCache;
  database: Database;
  record: AuditRecord;
  problems: ProblemStore;
  operations: OperationStore;
  memories: Memories;
  clock: Clock;
};

const LONGEST_MESSAGE = 2000;

/**
 * Whether the work may begin at this very moment: the step waits for it, and the rabbit is safe to power off or is off.
 */
export function isOffered({ cache, memories }: WorkRecordNeeds, { waiting, rabbit: name }: Step): boolean {
  const rabbit = waiting?.on === "work" && cache.live ? cache.rabbit(name) : null;
  return rabbit !== null && (memories.of(name).confirmedSafe || isNodeDown(rabbit));
}

export function recordStart(
  { operations, record, clock }: WorkRecordNeeds,
  caller: Caller,
  step: Step,
  { claim, run }: Pick<NonNullable<Step["workStarted"]>, "claim" | "run">,
): void {
  const message = `The work has started${run ? `: ${run.worker} runs ${step.operation.request.run ?? "its command"}` : ""}.`;
  record.add({ ...entryFor(caller, actOn("work", step)), outcome: "done", message });
  operations.update(step.id, { workStarted: { by: caller.name, at: isoTime(clock.now()), claim, run } });
}

/** Takes back a recorded start, when the worker says that the command never began. */
export function recordNoStart({ operations, record }: WorkRecordNeeds, caller: Caller, step: Step): void {
  const message = "The command was not run after all.";
  record.add({ ...entryFor(caller, actOn("work", step)), outcome: "cancelled", message });
  operations.update(step.id, { workStarted: undefined });
}

/**
 * Takes back a recorded end, when the worker says that the command still runs. A rabbit that is being checked or put
 * back returns to the phase "at-work", and so is drained again.
 */
export function recordNoEnd({ operations, record }: WorkRecordNeeds, caller: Caller, step: Step): void {
  const message = "The command is still running, so the work has not ended after all.";
  record.add({ ...entryFor(caller, actOn("work", step)), outcome: "observed", message });
  const roll = isUnfinished(step) ? step.roll : undefined;
  if (roll?.phase !== "checking" && roll?.phase !== "coming-back") return operations.setReport(step, undefined);
  operations.update(step.id, { ...entering({ ...roll, phase: "at-work" }), report: undefined });
}

/** `accepted` are the warnings that a person acknowledged in order to report this end. */
type End = { outcome: "done" | "failed"; message?: string; accepted?: Entry["accepted"] };

export function recordEnd(needs: WorkRecordNeeds, caller: Caller, step: Step, end: End): void {
  const { operations, record, problems, memories, clock } = needs;
  const { outcome, message: given = "", accepted } = end;
  const said = tidyText(given.toWellFormed(), LONGEST_MESSAGE);
  const message = `${outcome === "done" ? "The work is done" : "The work failed"}${said ? `: ${said.replace(/\.$/, "")}` : ""}.`;
  record.add({ ...entryFor(caller, actOn("work", step)), outcome, message, accepted });
  const roll = isUnfinished(step) ? step.roll : undefined;
  // A failure also counts during the recovery check: a person may have begun that by reporting the work as done while
  // the worker was out of touch.
  if (roll?.phase === "at-work" || (roll?.phase === "checking" && outcome === "failed"))
    return endWork(operations, memories, step, roll, outcome === "failed" ? message : null);
  operations.setReport(step, outcome);
  if (outcome === "done") return;
  // The step has moved on or was cancelled, but the failed work may have damaged the rabbit all the same.
  recordFailedWork(problems, clock, step, message);
  countLateFailure(needs, step, message);
}
