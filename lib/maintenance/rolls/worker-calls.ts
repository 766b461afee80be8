// Handles the one request that `warren worker` makes, over and over. The worker says which commands it offers, and the
// state of each of its runs (one command on one rabbit). The reply offers work, and says which runs to begin or forget.
// To start work, a worker reports a run as "claiming", under an id of its own that is called the claim.
//
// Every call repeats the worker's whole state, so a lost reply, a restart or a second copy does no harm.
import type * as z from "zod";
import type { Caller } from "@/lib/maintenance/permissions/caller";
import { toRun } from "@/lib/maintenance/permissions/required";
import { READ_ONLY } from "@/lib/maintenance/permissions/permissions";
import { Refusal } from "@/lib/common/refusal";
import { whyWithdrawn } from "@/lib/maintenance/engine/cancelling/withdrawal";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { hasOpenWork, type Step } from "@/lib/maintenance/operations/operation";
import { phaseOf } from "@/lib/maintenance/operations/step-progress";
import { type ViewNeeds, viewOperation } from "@/lib/maintenance/operations/views";
import type { Visit } from "@/lib/maintenance/operations/workers";
import type { Rolls } from "./rolls";
import { admitClient, expectClient, type WorkNeeds } from "./work";
import { isOffered, recordEnd, recordNoEnd, recordNoStart, recordStart } from "./work-record";
import type { offerSchema, workerReplySchema } from "./worker-schemas";

export type WorkerCallNeeds = WorkNeeds & ViewNeeds & { rolls: Rolls };

/** A run is "claiming" until its command has begun, and "withdrawn" once it is sure never to begin. */
export const RUN_STATES = ["claiming", "withdrawn", "running", "unknown", "done", "failed"] as const;

export type Offer = z.infer<typeof offerSchema>;

export type ReportedRun = Pick<Offer, "operation" | "rabbit"> & {
  claim: string;
  state: (typeof RUN_STATES)[number];
  /** The path of the file on the worker's host that has the command's output. */
  output: string;
  /** The milliseconds after which a command that is still running becomes a problem. */
  longest: number;
  /** A person wants it run although an earlier start has had no result. */
  again?: boolean;
  /** While it runs: the id of its process group. */
  group?: number;
  /** Why it failed. */
  message?: string;
};

export type WorkerCall = Visit & {
  name: string;
  host: string;
  /** An id that is new for each worker process. */
  instance: string;
  runs: ReportedRun[];
  /** The milliseconds for which the reply may wait for work. */
  wait: number;
  isLeaving?: boolean;
};

export type WorkerReply = z.infer<typeof workerReplySchema>;

/** What the worker is to do with a run: begin its command, keep reporting it, or forget it. */
type Verdict = "begin" | "keep" | "drop";

/** Whether this worker is one that does the step's work. */
const isFor = ({ commands, operation }: WorkerCall, { operation: { id, request } }: Step) =>
  request.run ? commands.includes(request.run) : id === operation;

async function admit(needs: WorkNeeds, caller: Caller, { operation, commands }: WorkerCall): Promise<void> {
  if (operation) await admitClient(needs, caller, operation);
  if (needs.settings.readOnly) throw new Refusal(403, "read-only", READ_ONLY);
  const lack = caller.subject && (await needs.permissions.recent(caller).lacks(commands.map(toRun)));
  if (lack) throw new Refusal(403, "forbidden", lack);
}

/**
 * Work can power a rabbit off without any write by Warren. So before it begins, the worker's rights and the requester's
 * account are checked anew, and not from a cache.
 */
async function mayBegin(needs: WorkNeeds, caller: Caller, step: Step): Promise<boolean> {
  const { cluster, permissions, authorizer } = needs;
  const { run } = step.operation.request;
  const rightsToRun = run && caller.subject ? [toRun(run)] : [];
  const rights = run ? rightsToRun : authorizer.neededFor([step]);
  return !(await permissions.fresh(caller).lacks(rights)) && !(await whyWithdrawn(cluster, step.operation));
}

const startToRecord = ({ name: worker, host }: WorkerCall, { claim, output, longest }: ReportedRun) => ({
  claim,
  run: { worker, host, output, longest },
});

/** Decides whether the worker may begin the run that it claims, and records the start if so. */
function takeClaim(needs: WorkNeeds, caller: Caller, call: WorkerCall, step: Step, run: ReportedRun): Verdict {
  const { claim, again } = run;
  const isOwn = step.workStarted?.claim === claim;
  const isTaken = step.workStarted && !isOwn && (!again || needs.workers.runStateOf(step) === "running");
  if (phaseOf(step) !== "at-work" || isTaken || call.takes === "none") return "drop";
  // Checked even for a claim that was granted before. If that reply was lost and the worker was away, it can be hours
  // old, and the rabbit may no longer be safe to work on.
  if (!isOffered(needs, step)) return "drop";
  if (!isOwn) recordStart(needs, caller, step, startToRecord(call, run));
  needs.workers.hearOf(claim, "running");
  return "begin";
}

/** Brings the step in line with what the worker says of one run. */
function takeRunState(needs: WorkNeeds, caller: Caller, call: WorkerCall, step: Step, run: ReportedRun): Verdict {
  const { claim, state, message } = run;
  const isOwn = step.workStarted?.claim === claim;
  // If the record was restored from a backup, it has no start for this run. Unless the run is recorded now, the same
  // work would be offered to another worker.
  const isUnrecorded = !step.workStarted && phaseOf(step) === "at-work";
  switch (state) {
    case "claiming":
      return takeClaim(needs, caller, call, step, run);
    case "withdrawn":
      if (isOwn && hasOpenWork(step)) recordNoStart(needs, caller, step);
      return "drop";
    case "running":
    case "unknown":
      // This call was overtaken by a later one, which has reported the run's end.
      if (isOwn && needs.workers.hasJustEnded(claim)) return "keep";
      if (isUnrecorded) recordStart(needs, caller, step, startToRecord(call, run));
      if (isOwn || isUnrecorded)
        needs.workers.hearOf(claim, call.isLeaving && state === "running" ? "left" : state, run.group);
      // While the worker was out of touch, a person reported the end or put the rabbit back. Yet the command still
      // runs.
      if (isOwn && state === "running" && step.report) recordNoEnd(needs, caller, step);
      // "keep" also protects the rabbit: for as long as the worker keeps a run, it begins no other there.
      return state === "running" || isUnrecorded || (isOwn && hasOpenWork(step)) ? "keep" : "drop";
    default: {
      const isAwaited = isUnrecorded || (isOwn && (hasOpenWork(step) || step.report === "lost"));
      // The command's failure counts even if a person has reported the work as done in the worker's place.
      const isBadNews = isOwn && state === "failed" && step.report === "done";
      if (isAwaited || isBadNews) recordEnd(needs, caller, step, { outcome: state, message });
      if (isOwn) needs.workers.hearOf(claim, "ended");
      return "drop";
    }
  }
}

async function takeRun(needs: WorkNeeds, caller: Caller, call: WorkerCall, run: ReportedRun): Promise<Verdict> {
  const current = () => needs.operations.stepsOf(run.operation).find(({ rabbit }) => rabbit === run.rabbit);
  const found = current();
  // The run may belong to another Warren, whose worker uses the same folder for its runs.
  if (!found) return "keep";
  // A command that the worker no longer offers still has its end reported.
  const hasBegunIt = found.workStarted?.claim === run.claim && found.workStarted.by === caller.name;
  if (!isFor(call, found)) {
    if (!hasBegunIt) return "keep";
    if (run.state === "claiming") return "drop";
  }
  if (run.state === "claiming" && !(await mayBegin(needs, caller, found))) return "drop";
  const step = current();
  return step ? needs.database.transaction(() => takeRunState(needs, caller, call, step, run)) : "keep";
}

function offersFor(needs: WorkNeeds, call: WorkerCall): Offer[] {
  const isKnown = ({ rabbit, operation }: Step) =>
    call.runs.some((run) => run.rabbit === rabbit && run.operation === operation.id);
  return needs.operations
    .active()
    .filter(
      (step) =>
        call.takes !== "none" && !step.workStarted && isFor(call, step) && isOffered(needs, step) && !isKnown(step),
    )
    .map(({ rabbit, operation }) => ({ operation: operation.id, rabbit, command: operation.request.run ?? null }));
}

export async function takeWorkerCall(needs: WorkerCallNeeds, caller: Caller, call: WorkerCall): Promise<WorkerReply> {
  const { cache, operations, workers, rolls } = needs;
  const { name, instance, commands, operation, takes, isLeaving } = call;
  await admit(needs, caller, call);
  if (operation) expectClient(operations, operation);
  const reply: WorkerReply = { offers: [], begin: [], drop: [] };
  // The runs are taken before the worker is marked as present. A failure must pause the roll before that presence lets
  // another rabbit go out.
  for (const run of call.runs) {
    const verdict = await takeRun(needs, caller, call, run);
    if (verdict === "drop") reply.drop.push(run.claim);
    if (verdict !== "begin") continue;
    reply.begin.push({
      claim: run.claim,
      computes: compressHostlist(cache.index.computesOf(run.rabbit).map((link) => link.name)),
    });
  }
  workers.see(`${caller.name} ${instance}`, isLeaving ? undefined : { commands, operation, takes }, name);

  const hasNothingToDo = reply.begin.length + reply.drop.length + offersFor(needs, call).length === 0;
  if (hasNothingToDo && call.wait > 0) await rolls.workOffered.wait(call.wait);
  return {
    ...reply,
    offers: offersFor(needs, call),
    roll: operation ? viewOperation(needs, operation) : undefined,
  };
}
