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
  const { workflow, holders, withStorage, findings } = job;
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
    findings.length > 0 &&
      advice(
        "nodes",
        `Only if it stays in its epilog, ${disable}remove that as Flux's owner. This frees no storage.`,
        `flux post-job-event ${id} epilog-finish name=dws-epilog`,
      ),
    toRestore(withStorage, "If you have ended its epilog, Flux has disabled its rabbits"),
  ]);
}

export function toGiveUp(job: AdvisedJob): JobAdvice[] {
  const { workflow, findings, hasEnded, stuck } = job;
  const [id, manager, ending] = [idOf(workflow), managerOf(workflow), isEnding(workflow)];
  if (manager === null) return [];
  if (hasEnded) {
    const hasOutput = hasRun(workflow) || (workflow.state === "PreRun" && workflow.ready);
    // Its copy out can still come, unless an error has stopped it for good.
    if (ending || (hasOutput && stuck !== "error")) return [];
    const text = "To give up on it, free its storage as a cluster administrator. Nothing more is copied out.";
    const patch = patchOf(workflow, { spec: { desiredState: "Teardown" } });
    return [advice(hasOutput ? "data" : "job", text, patch)];
  }
  const isOver = ending || hasRun(workflow);
  const hangs = findings.some(({ task }) => task === "unmount" || task === "free" || task === "detach");
  const cancel =
    (manager === "Slurm" || !ending) &&
    (!hangs || findings.some(({ task }) => task === "copy")) &&
    advice(
      isOver && !ending ? "data" : "job",
      `To give up on the job, cancel it as its user or as ${manager}'s administrator.${isOver && !ending ? " Nothing more is copied out." : ""}`,
      manager === "Flux" ? `flux cancel ${id}` : `scancel ${isOver ? "--hurry " : ""}${id}`,
    );
  if (manager === "Slurm" || !isOver || (cancel && !hangs && findings.length > 0)) return present([cancel]);
  return present([cancel, ...toEndEpilog(job, cancel ? "Cancelling may not help." : "Cancelling does not help here.")]);
}
