// How to give up on a job. The steps for Flux are those of "Stuck Rabbit Jobs" in flux-coral2's guide for administrators.
import { present } from "@/lib/common/collections";
import { FAILED_UNMOUNT } from "@/lib/model/flux/drains";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { hasRun } from "@/lib/model/jobs/job-words";
import { fluxDrain } from "@/lib/model/problems/remedies";
import { isEnding } from "@/lib/record/jobs/job-facts";
import { managerOf } from "@/lib/record/jobs/stuck/stuck";
import { type JobAdvice, advice, type AdvisedJob, idOf, patchOf } from "./advice";
import { computesWhere } from "./cures";

export const toRestore = (rabbits: string[], first = "Flux has disabled the job's rabbits") =>
  rabbits.length > 0 &&
  advice(
    "nothing",
    `${first}, and never enables them again. Once its storage is freed, restore them.`,
    `warren restore '${compressHostlist(rabbits)}'`,
  );

function toEndEpilog(job: AdvisedJob, first: string): JobAdvice[] {
  const { workflow, holders, withStorage, waits } = job;
  const id = idOf(workflow);
  const disabled = compressHostlist(withStorage);
  const disables = disabled && `disables ${disabled}, past any limit, as the job has storage there, and `;
  const skips = isEnding(workflow) ? "" : " skips the copy out. It";
  const mounted = computesWhere(job, ({ task }) => task === "unmount");
  const disable = holders.rabbits.length > 0 ? `disable ${compressHostlist(holders.rabbits)} and ` : "";
  return present([
    advice(
      isEnding(workflow) ? "nodes" : "data",
      `${first} To release the job's nodes, end its epilog as Flux's owner. Flux then${skips} ${disables}drains the computes that still have mounts.`,
      `flux job raise --type=dws-epilog-timeout ${id}`,
    ),
    mounted &&
      advice(
        "nodes",
        "Only if the job stays in its epilog, keep new jobs off the computes that still have mounts, as Flux's owner.",
        fluxDrain(mounted, FAILED_UNMOUNT),
      ),
    waits.length > 0 &&
      advice(
        "nodes",
        `Only if the job stays in its epilog, ${disable}remove the epilog as Flux's owner. This frees no storage.`,
        `flux post-job-event ${id} epilog-finish name=dws-epilog`,
      ),
    toRestore(withStorage, "If you have ended its epilog, Flux has disabled its rabbits"),
  ]);
}

/** The workload manager no longer has the job, so only its Workflow can be changed. */
function toTearDown({ workflow, stuck }: AdvisedJob): JobAdvice[] {
  const hasOutput = hasRun(workflow) || (workflow.state === "PreRun" && workflow.ready);
  // Teardown skips the copy out, which can still succeed unless an error has stopped it for good.
  const mayStillCopyOut = hasOutput && stuck !== "error";
  if (isEnding(workflow) || mayStillCopyOut) return [];
  const text = "To give up on it, free its storage as a cluster administrator. Nothing more is copied out.";
  const patch = patchOf(workflow, { spec: { desiredState: "Teardown" } });
  return [advice(hasOutput ? "data" : "job", text, patch)];
}

function toCancel({ workflow }: AdvisedJob, manager: "Flux" | "Slurm", isOver: boolean): JobAdvice {
  const id = idOf(workflow);
  const losesOutput = isOver && !isEnding(workflow);
  return advice(
    losesOutput ? "data" : "job",
    `To give up on the job, cancel it as its user or as ${manager}'s administrator.${losesOutput ? " Nothing more is copied out." : ""}`,
    manager === "Flux" ? `flux cancel ${id}` : `scancel ${isOver ? "--hurry " : ""}${id}`,
  );
}

export function toGiveUp(job: AdvisedJob): JobAdvice[] {
  const { workflow, waits, hasEnded } = job;
  const manager = managerOf(workflow);
  if (manager === null) return [];
  if (hasEnded) return toTearDown(job);

  const ending = isEnding(workflow);
  const isOver = ending || hasRun(workflow);
  // A cancel ends a copy that hangs. It does not end a clean-up that hangs, since a cancelled job needs that too.
  const cleanUpHangs = waits.some(({ task }) => task === "unmount" || task === "free" || task === "detach");
  const copyHangs = waits.some(({ task }) => task === "copy");
  const canCancel = manager === "Slurm" || !ending;
  const mayCancelHelp = canCancel && (!cleanUpHangs || copyHangs);
  const cancel = mayCancelHelp ? [toCancel(job, manager, isOver)] : [];

  const isInFluxEpilog = manager === "Flux" && isOver;
  const isCancelEnough = mayCancelHelp && !cleanUpHangs && waits.length > 0;
  if (!isInFluxEpilog || isCancelEnough) return cancel;
  return [
    ...cancel,
    ...toEndEpilog(job, mayCancelHelp ? "Cancelling may not help." : "Cancelling does not help here."),
  ];
}
