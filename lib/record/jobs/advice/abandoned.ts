// Advice for an abandoned job: NNF has finished the Workflow's current state, and the workload manager has not asked
// for the next one.
import { present } from "@/lib/common/collections";
import { managerOf } from "@/lib/record/jobs/stuck/stuck";
import { type JobAdvice, advice, type AdvisedJob, idOf, patchOf, readWorkflow } from "./advice";

/** DWS allows only the next state, or Teardown. Teardown skips the copy out, which a job that never ran does not need. */
const NEXT_STATES: Record<string, string> = { PreRun: "PostRun", PostRun: "DataOut" };

/** A Workflow in Proposal has no computes yet, so the report that lacks it may come from another Flux than its own. */
const isSurelyOver = ({ workflow, hasEnded }: AdvisedJob) => hasEnded && workflow.state !== "Proposal";

function toCheck(job: AdvisedJob): JobAdvice | false {
  const { workflow } = job;
  const id = idOf(workflow);
  const manager = managerOf(workflow);
  if (isSurelyOver(job)) return false;
  if (manager === "Slurm") return advice("nothing", "Check whether the job has ended.", `scontrol show job ${id}`);
  if (manager === null) return readWorkflow(workflow);
  const text = "Check whether the job has ended. If so, this prints INACTIVE, or says that the job is unknown.";
  return advice("nothing", text, `flux jobs -no '{state}' ${id}`);
}

function toMoveOn(job: AdvisedJob): JobAdvice {
  const { workflow } = job;
  const hasEnded = isSurelyOver(job);
  const next = NEXT_STATES[workflow.state] ?? "Teardown";
  const then =
    managerOf(workflow) === "Flux"
      ? "Flux then takes it through the copy out, and frees its storage."
      : "This page gives each next state in turn, so that its data is copied out.";
  const effect = next === "Teardown" ? "It has nothing to copy out." : then;
  const text = `${hasEnded ? "As" : "Only if it has ended, as"} a cluster administrator, move its Workflow on. ${effect}`;
  // If the job is still running or queued, this patch takes its storage away.
  const isSafe = hasEnded || ["PostRun", "DataOut"].includes(workflow.state);
  return advice(isSafe ? "nothing" : "job", text, patchOf(workflow, { spec: { desiredState: next } }));
}

const RESTART_SERVICE = advice(
  "nothing",
  "Flux moves such a Workflow on by itself, whether or not it still has the job. As root on the node of its rank 0 broker, restart the service that does so.",
  "systemctl restart flux-coral2-dws",
);

export function forAbandoned(job: AdvisedJob): JobAdvice[] {
  const { workflow, hasEnded } = job;
  if (workflow.keptByFlux) {
    const text =
      "If that does not let go of it, remove the finalizer as a cluster administrator. Its storage is freed.";
    return [RESTART_SERVICE, advice("nothing", text, patchOf(workflow, { metadata: { finalizers: null } }))];
  }
  // Flux leaves a Workflow in these two states until the job ends or gets its nodes, which an ended job never will.
  const isStranded = workflow.state === "PreRun" || (workflow.state === "Proposal" && hasEnded);
  if (managerOf(workflow) === "Flux" && !isStranded) return [RESTART_SERVICE, readWorkflow(workflow)];
  return present([toCheck(job), workflow.state !== "Teardown" && toMoveOn(job)]);
}
