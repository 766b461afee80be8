// How far a rabbit has got in a hardware swap: whether it is safe to power off, which stages it has passed, and what
// the operator should do next.
import type * as z from "zod";
import { present } from "@/lib/common/collections";
import { listed, plural } from "@/lib/common/words";
import type { Problem } from "@/lib/model/problems/problem";
import type { Context } from "./condition";
import { isHalfDrained, isInService, isOpenToFlux, isPowerOff, isWithheld } from "./condition";
import { hasCrashed, isDisabledByFlux } from "@/lib/model/outages/holds";
import { isNodeDown, isNodeSilent, leavingPods } from "@/lib/model/pods/pods";
import { guardsRestore, hasUnreadFailure, isUnfinishedWork } from "@/lib/model/problems/checks";
import { type DrainPolicy, persistentOn, type Rabbit, type RabbitWith } from "./rabbit";
import { DISABLED_BY_FLUX_REMEDY, downRemedy, FENCED_REMEDY, jobOnDrainedRemedy } from "@/lib/model/problems/remedies";
import { isSoftwareReady, missingSoftware } from "./software";
import type { swapStageSchema } from "./rabbit-schemas";

export type SwapStage = z.infer<typeof swapStageSchema>;

/** It is up, and has booted since it was taken out or is being restored. Having been unreachable does not count. */
const isBack = (rabbit: Rabbit, { known }: Context) =>
  !isNodeDown(rabbit) &&
  (known.rebooted || (!rabbit.drained && rabbit.reasonAnnotations.disable?.stamp?.restoring === true));

/**
 * Whether the objects show nothing against a power-off. That alone does not make it safe: Flux polls, so it may not
 * have seen the new status yet and can still place a job. `isSafeToPowerOff` also requires the settle time.
 */
export function looksSafeToPowerOff(rabbit: RabbitWith<"jobs" | "pods">, policy: DrainPolicy): boolean {
  if (!rabbit.node || isNodeDown(rabbit) || rabbit.jobs?.length !== 0) return false;
  // Flux goes by the status alone, which Testing mode, a missing NnfNode or a stopped controller leaves at Ready.
  if (rabbit.storage.status === "Ready") return false;
  if (!policy.nodeTaint && rabbit.disabled) return true;
  return rabbit.drained && rabbit.pods !== null && leavingPods(rabbit, policy).length === 0;
}

export function isSafeToPowerOff(rabbit: Rabbit, context: Context): boolean {
  const { confirmedSafe, returning, atWork, awaitsWorker } = context.known;
  const isLeftAlone = !returning && !atWork && !awaitsWorker && !hasUnreadFailure(context.problems);
  return confirmedSafe && isLeftAlone && looksSafeToPowerOff(rabbit, context.policy);
}

/** Always say "safe to power off" through this, so that any file system that goes down with the rabbit is named. */
export function powerOffVerdict(rabbit: Rabbit): string {
  const names = persistentOn(rabbit).map(({ name }) => name);
  if (names.length === 0) return "Safe to power off";
  return `Safe to power off, but that takes down the file system${names.length > 1 ? "s" : ""} ${names.join(", ")}`;
}

/**
 * The checklist on a rabbit's page. It is empty for a rabbit that is neither disabled nor drained. It is also empty
 * after failed work, work that outlasts its roll, or a crash, because ticked stages would then read as success.
 */
export function swapStages(rabbit: Rabbit, context: Context): SwapStage[] {
  const { policy, known, problems } = context;
  const wentWrong = problems.some(isUnfinishedWork) || (known.atWork && !known.rolling) || hasCrashed(rabbit, context);
  if (!isWithheld(rabbit) || wentWrong) return [];
  const idle = rabbit.jobs?.length === 0;
  // A reboot under a job was no swap.
  const back = idle && isBack(rabbit, context);
  const off = isNodeSilent(rabbit);
  const quiet = rabbit.drained && rabbit.pods !== null && leavingPods(rabbit, policy).length === 0;
  const safe = isSafeToPowerOff(rabbit, context);
  const wasSafe = off && idle && (policy.nodeTaint ? quiet : rabbit.disabled);
  return present([
    // An idle rabbit is drained without being disabled.
    rabbit.drained && !rabbit.disabled
      ? { label: "No new jobs", reached: rabbit.storage.status !== "Ready" }
      : { label: "Disabled", reached: rabbit.disabled },
    { label: "Jobs gone", reached: idle },
    policy.nodeTaint && { label: "Drained", reached: rabbit.drained || back },
    policy.nodeTaint && { label: "NNF pods gone", reached: quiet || back },
    // "Safe to power off" would read as permission even on a stage that is ahead or past, so it shows only while true.
    {
      label: safe ? powerOffVerdict(rabbit) : "Ready for the work",
      reached: safe || wasSafe || back || known.atWork === true,
    },
    { label: "Off", reached: off || back },
    { label: "Back", reached: back },
    { label: "NNF pods ready", reached: back && !rabbit.drained && isSoftwareReady(rabbit) },
    { label: "In service", reached: false },
  ]);
}

const isStatusLag = ({ code }: Problem) => code === "status-lags";

/** For a rabbit whose Node is gone or not Ready. */
function nextStepWhileDown(rabbit: Rabbit, { known, problems }: Context): string {
  const isSilent = isNodeSilent(rabbit);
  const ifItHasNode = isSilent ? "It is off or unreachable." : "Its Node is not Ready.";
  const state = rabbit.node ? ifItHasNode : "It has no Node.";
  if (!isSilent || !isPowerOff(rabbit)) return `${state} ${downRemedy(rabbit)}`;
  if (known.rolling) return `${state} A roll has it, and checks it when it is back.`;
  if (known.returning) return `${state} A restore waits for it, and keeps it out until its NNF pods are ready.`;
  if (problems.some(guardsRestore)) return `${state} Restore it once its fault is mended.`;
  return `${state} Restore it once it is switched on: it stays out until its NNF pods are ready.`;
}

function nextStepWhenSafe(rabbit: Rabbit, { known, problems }: Context): string {
  if (known.awaitsPowerCycle)
    return `${powerOffVerdict(rabbit)}. The work is done, so power-cycle it now. Its roll then checks it and puts it back.`;
  const rebooted = known.rebooted ? " It has been rebooted since it was taken out." : "";
  const then = known.rolling ? "Its roll puts it back" : "Restore it";
  const when = problems.some(guardsRestore) ? "its fault is mended" : "the work is done";
  return `${powerOffVerdict(rabbit)}.${rebooted} ${then} when ${when}.`;
}

/** For a rabbit that is up, disabled or drained, and has no job, but is not safe to power off. */
function nextStepWhenIdle(rabbit: Rabbit, context: Context): string {
  const { policy, known, problems } = context;
  const { drained } = rabbit;
  if (known.returning) {
    const missing = drained ? [] : missingSoftware(rabbit);
    return missing.length > 0 ? `It is on its way back, and waits for ${listed(missing)}.` : "It is on its way back.";
  }
  if (hasUnreadFailure(problems)) return "The work on it failed, so it stays out. Do not power it off yet.";
  if (known.awaitsPowerCycle)
    return "The work is done, and a power cycle is next. Wait for a last look that it is safe.";
  if (problems.some(({ code }) => code === "needs-answer"))
    return "Its operation needs an answer. Do not power it off yet.";
  if (known.awaitsWorker && known.confirmedSafe)
    return "A roll may begin its command at any moment. Leave it alone, or cancel the roll for this rabbit.";
  if (known.rolling && !drained) return "A roll is taking it out. Do not power it off yet.";
  if (isHalfDrained(rabbit, policy, known)) return "It is half drained. Do not power it off yet.";
  if (drained) {
    const leaving = leavingPods(rabbit, policy).map(({ name }) => name);
    if (leaving.length > 0) return `It is draining. Wait for ${listed(leaving, 3)} to go.`;
    if (rabbit.pods === null) return "It is drained. Its pods cannot be read, so check that NNF's are gone.";
  } else {
    if (policy.nodeTaint && problems.some(guardsRestore))
      return "It is disabled and idle, and has a fault. Drain it before a power-off, and restore it once it is mended.";
    if (policy.nodeTaint && isBack(rabbit, context)) return "It is back. Restore it to return it to service.";
    if (isDisabledByFlux(rabbit, context)) return `Flux disabled it. ${DISABLED_BY_FLUX_REMEDY}`;
    if (policy.nodeTaint) return "It is disabled and idle. Drain it before a power-off, or restore it.";
  }
  return "It is out of service, but Flux may still place a job on it. Do not power it off yet.";
}

/** The rabbit's state in words, and what to do next. The first case that applies wins, so their order matters. */
export function nextStep(rabbit: Rabbit, context: Context): string {
  const { drained, jobs, storage } = rabbit;
  if (rabbit.missing) return "It has no Storage, so Warren can do nothing with it.";
  if (isInService(rabbit, context))
    return "In service. Disable it to stop new jobs, or drain it to prepare a power-off.";
  if (isOpenToFlux(rabbit)) return "It cannot run jobs, but Flux sees it as Ready. Disable it until it is fixed.";
  if (context.known.atWork) return "Work on it is under way. Leave it alone until the end of that is reported.";
  if (isNodeDown(rabbit)) return nextStepWhileDown(rabbit, context);
  if (rabbit.fenced) return `It is fenced. ${FENCED_REMEDY}`;
  if (!isWithheld(rabbit)) {
    return storage.status === "Disabled" || storage.status === "Drained"
      ? `It has been put back, and Flux gets it once NNF no longer reports it as ${storage.status}.`
      : `Nobody took it out, but NNF reports it as ${storage.status}, so Flux does not use it.`;
  }
  if (isSafeToPowerOff(rabbit, context)) return nextStepWhenSafe(rabbit, context);
  if (storage.status === "Ready" && (context.downController || context.problems.some(isStatusLag)))
    return `Flux still sees it as Ready, and can send it jobs${context.downController ? ", as NNF's controller is down" : ""}. Do not power it off.`;
  if (jobs === null) return "It is out of service. Its jobs cannot be read, so check them before you power it off.";
  if (jobs.length === 0) return nextStepWhenIdle(rabbit, context);
  const count = plural(jobs.length, "job");
  return drained
    ? `It is drained, but still has ${count}. ${jobOnDrainedRemedy(rabbit)}`
    : `It takes no new jobs that need its storage, and still has ${count} to finish.`;
}
