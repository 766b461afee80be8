// Handles what people and their own scripts report of a roll's work: that they are there to do it, that it starts, and
// how it ended. Such a script is the roll's "client". The calls of `warren worker` go to worker-calls.ts instead.
import type { Cluster } from "@/lib/cluster/cluster";
import type { OperationStore } from "@/lib/maintenance/operations/operation-store";
import type { Workers } from "@/lib/maintenance/operations/workers";
import type { Caller } from "@/lib/maintenance/permissions/caller";
import { type Permissions, READ_ONLY } from "@/lib/maintenance/permissions/permissions";
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import { Refusal } from "@/lib/common/refusal";
import { refuseIfWithdrawn } from "@/lib/maintenance/engine/cancelling/withdrawal";
import type { Authorizer } from "@/lib/maintenance/requests/authorizer";
import { isRoll } from "@/lib/model/actions/traits";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { MAY_BE_RUNNING, mayBeRunning, mayBeRunningWarning } from "@/lib/maintenance/actions/silent-run";
import { hasOpenWork, type Operation, type Step } from "@/lib/maintenance/operations/operation";
import { phaseOf } from "@/lib/maintenance/operations/step-progress";
import { requireSteps } from "@/lib/maintenance/operations/views";
import { actOn, chosenSteps } from "@/lib/maintenance/requests/chosen-steps";
import { isOffered, recordEnd, recordStart, type WorkRecordNeeds } from "./work-record";

export type WorkNeeds = WorkRecordNeeds & {
  cluster: Cluster;
  workers: Workers;
  permissions: Permissions;
  authorizer: Authorizer;
  settings: { readOnly: boolean };
};

export type WorkReport = {
  targets: string;
  outcome: "started" | "done" | "failed";
  message?: string;
  /** Start the work although it has been started before. */
  again?: boolean;
  /**
   * An id that the caller chooses for this start. It tells a repeat of the same request from a start by someone else.
   */
  claim?: string;
  acknowledge?: string[];
};

function refuseIfAny(steps: Step[], code: string, sentence: (names: string) => string): void {
  if (steps.length > 0) throw new Refusal(409, code, sentence(compressHostlist(steps.map(({ rabbit }) => rabbit))));
}

/**
 * Only workers may start the work of a roll that names a command. They skip a rabbit whose work has been started, so a
 * start by anyone else would keep its command from ever running.
 */
function refuseIfForWorker({ request: { run } }: Operation): void {
  if (run) throw new Refusal(409, "has-worker", `A worker does this roll's work, with its command ${run}.`);
}

/** Records the start, so that neither another script nor the same one after a crash does the work a second time. */
function start(needs: WorkNeeds, caller: Caller, steps: Step[], { again, claim }: WorkReport): void {
  refuseIfAny(
    steps.filter((step) => !isOffered(needs, step)),
    "not-at-work",
    (names) => `Warren cannot say at the moment that ${names} is safe to power off.`,
  );
  const newStarts = steps.filter(({ workStarted }) => claim === undefined || workStarted?.claim !== claim);
  refuseIfAny(
    newStarts.filter(({ workStarted }) => workStarted && !again),
    "already-started",
    (names) => `The work on ${names} has been started before.`,
  );
  refuseIfRunning(needs.workers, newStarts);
  needs.database.transaction(() => newStarts.forEach((step) => recordStart(needs, caller, step, { claim })));
}

/** Ending the work lifts the drain, or lets someone cut the power. Neither may happen while the command runs. */
function refuseIfRunning(workers: Workers, steps: Step[]): void {
  refuseIfAny(
    steps.filter((step) => workers.runStateOf(step) === "running"),
    "still-running",
    (names) =>
      `The command for ${names} is still running, and its worker will report how it ends. Nothing was changed.`,
  );
}

/** Takes a report that work has started, is done or has failed. It is safe to repeat after a lost reply. */
export async function reportWork(needs: WorkNeeds, caller: Caller, id: string, report: WorkReport): Promise<void> {
  const { cluster, operations, database, workers, authorizer } = needs;
  const { outcome } = report;
  if ((report.again || report.claim) && outcome !== "started")
    throw new Refusal(400, "bad-request", "again and claim are only for the outcome started.");
  if (report.message && outcome === "started")
    throw new Refusal(400, "bad-request", "message is only for the end of the work.");
  const chosen = () => chosenSteps(operations, id, report.targets);
  if (chosen().length === 0) throw new Refusal(400, "bad-hostlist", "Name at least one rabbit.");
  await authorizer.authorize(
    caller,
    authorizer.neededFor(chosen()),
    chosen().map((step) => actOn("work", step)),
  );
  if (outcome === "started") {
    const [{ operation }] = requireSteps(operations, id);
    refuseIfForWorker(operation);
    // Work can power a rabbit off without any write by Warren. So, as before a write, the roll's requester and approver
    // must still have their accounts. The end of work is accepted even if they do not.
    await refuseIfWithdrawn(cluster, operation);
  }
  const steps = chosen().filter((step) => step.report !== outcome);
  // A script can still be running after its rabbit was put back and its work marked as lost. Its result is taken all
  // the same, as a failure on a rabbit in service is all the more urgent.
  const isLateResult = (step: Step) => step.report === "lost" && outcome !== "started";
  refuseIfAny(
    steps.filter((step) => phaseOf(step) !== "at-work" && !hasOpenWork(step) && !isLateResult(step)),
    "not-at-work",
    (names) => `The operation is not waiting for work on ${names}. Nothing was changed.`,
  );
  if (outcome === "started") return start(needs, caller, steps, report);
  refuseIfRunning(workers, steps);
  const doubted = steps.filter((step) => mayBeRunning(workers.runStateOf(step)));
  if (!report.acknowledge?.includes(MAY_BE_RUNNING))
    refuseIfAny(
      doubted,
      "still-running",
      (names) => `${mayBeRunningWarning(names)} Nothing was changed. To go ahead, acknowledge ${MAY_BE_RUNNING}.`,
    );
  database.transaction(() => {
    for (const step of steps) {
      const warning = { code: MAY_BE_RUNNING, message: mayBeRunningWarning(step.rabbit) };
      const accepted = doubted.includes(step) ? [warning] : undefined;
      recordEnd(needs, caller, step, { outcome, message: report.message, accepted });
    }
  });
}

/**
 * Throws unless the caller may be the roll's client. A client's presence lets the roll's rabbits go out, so this takes
 * the rights to all of them.
 */
export async function admitClient(needs: WorkNeeds, caller: Caller, id: string): Promise<void> {
  const { operations, permissions, authorizer, settings } = needs;
  const steps = requireSteps(operations, id);
  const [{ operation }] = steps;
  if (!isRoll(operation.request.action)) throw new Refusal(400, "bad-request", "Only a roll has work for a client.");
  refuseIfForWorker(operation);
  if (settings.readOnly) throw new Refusal(403, "read-only", READ_ONLY);
  const lack = await permissions.recent(caller).lacks(authorizer.neededFor(steps));
  if (lack) throw new Refusal(403, "forbidden", lack);
}

/** Marks the roll as having a client. From then on it takes a rabbit out only while a client keeps calling. */
export function expectClient(operations: OperationStore, id: string): void {
  const operation = operations.stepsOf(id).find(isUnfinished)?.operation;
  if (operation && !operation.client) operations.amend(id, { client: "gone" });
}

/** A script says that it is there to do the roll's work or, if `present` is false, that it is leaving. */
export async function attend(needs: WorkNeeds, caller: Caller, id: string, present: boolean): Promise<void> {
  await admitClient(needs, caller, id);
  expectClient(needs.operations, id);
  needs.workers.see(`${caller.name} ${id}`, present ? { commands: [], operation: id, takes: "any" } : undefined);
}
