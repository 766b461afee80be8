// A worker's one request. It says what it offers and how each of its runs stands, and hears what to do about each. All of
// it can be said again, so a lost reply, a restart or a second copy does no harm.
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
  /** The path of a file on the worker's host. */
  output: string;
  /** In milliseconds. */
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
  /** New for each process. */
  instance: string;
  runs: ReportedRun[];
  /** The milliseconds for which the reply may wait for work. */
  wait: number;
  isLeaving?: boolean;
};

export type WorkerReply = z.infer<typeof workerReplySchema>;

type Verdict = "begin" | "keep" | "drop";

const isFor = ({ commands, operation }: WorkerCall, { operation: { id, request } }: Step) =>
  request.run ? commands.includes(request.run) : id === operation;

async function admit(needs: WorkNeeds, caller: Caller, { operation, commands }: WorkerCall): Promise<void> {
  if (operation) await admitClient(needs, caller, operation);
  if (needs.settings.readOnly) throw new Refusal(403, "read-only", READ_ONLY);
  const lack = caller.subject && (await needs.permissions.recent(caller).lacks(commands.map(toRun)));
  if (lack) throw new Refusal(403, "forbidden", lack);
}

/** Work may power a rabbit off with no write of Warren's. So the worker's right, and the requester's account, are checked afresh. */
async function mayBegin(needs: WorkNeeds, caller: Caller, step: Step): Promise<boolean> {
  const { cluster, permissions, authorizer } = needs;
  const { run } = step.operation.request;
  const rights = run ? (caller.subject ? [toRun(run)] : []) : authorizer.neededFor([step]);
  return !(await permissions.fresh(caller).lacks(rights)) && !(await whyWithdrawn(cluster, step.operation));
}

const startToRecord = ({ name: worker, host }: WorkerCall, { claim, output, longest }: ReportedRun) => ({
  claim,
  run: { worker, host, output, longest },
});

function takeClaim(needs: WorkNeeds, caller: Caller, call: WorkerCall, step: Step, run: ReportedRun): Verdict {
  const { claim, again } = run;
  const isOwn = step.workStarted?.claim === claim;
  const isTaken = step.workStarted && !isOwn && (!again || needs.workers.runStateOf(step) === "running");
  if (phaseOf(step) !== "at-work" || isTaken || call.takes === "none") return "drop";
  // A claim can be hours old, if its reply was lost and its worker has been away.
  if (!isOffered(needs, step)) return "drop";
  if (!isOwn) recordStart(needs, caller, step, startToRecord(call, run));
  needs.workers.hearOf(claim, "running");
  return "begin";
}

function takeNews(needs: WorkNeeds, caller: Caller, call: WorkerCall, step: Step, run: ReportedRun): Verdict {
  const { claim, state, message } = run;
  const isOwn = step.workStarted?.claim === claim;
  // A record that was restored from a backup knows nothing of the run, and would offer the work to another worker.
  const isUnrecorded = !step.workStarted && phaseOf(step) === "at-work";
  switch (state) {
    case "claiming":
      return takeClaim(needs, caller, call, step, run);
    case "withdrawn":
      if (isOwn && hasOpenWork(step)) recordNoStart(needs, caller, step);
      return "drop";
    case "running":
    case "unknown":
      if (isOwn && needs.workers.hasJustEnded(claim)) return "keep";
      if (isUnrecorded) recordStart(needs, caller, step, startToRecord(call, run));
      if (isOwn || isUnrecorded)
        needs.workers.hearOf(claim, call.isLeaving && state === "running" ? "left" : state, run.group);
      // A person has given the result while the worker was away, or has put the rabbit back, and was wrong.
      if (isOwn && state === "running" && step.report) recordNoEnd(needs, caller, step);
      // For as long as the worker keeps a run, it begins no other on that rabbit.
      return state === "running" || isUnrecorded || (isOwn && hasOpenWork(step)) ? "keep" : "drop";
    default: {
      const isAwaited = isUnrecorded || (isOwn && (hasOpenWork(step) || step.report === "lost"));
      // What a person has said in its place does not make a failure any less of one.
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
  // It may be another Warren's, whose worker has the same folder.
  if (!found) return "keep";
  // A command that the worker no longer offers still has its end reported.
  const hasBegunIt = found.workStarted?.claim === run.claim && found.workStarted.by === caller.name;
  if (!isFor(call, found) && (!hasBegunIt || run.state === "claiming")) return hasBegunIt ? "drop" : "keep";
  if (run.state === "claiming" && !(await mayBegin(needs, caller, found))) return "drop";
  const step = current();
  return step ? needs.database.transaction(() => takeNews(needs, caller, call, step, run)) : "keep";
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
  // Results come first: a failure pauses the roll before the worker's presence can let another rabbit go.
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
