// Decides what a confirmed step does next: write, wait, ask a person, or end. It is a pure function of the rabbit as it
// is now and of what the step has written so far. No position in a script is kept, so it is safe to repeat after a
// restart or a failed write.
import { present } from "@/lib/common/collections";
import { listed } from "@/lib/common/words";
import { leavesJobsRunning, returnsToFlux } from "@/lib/model/actions/traits";
import { whyJobsStall } from "@/lib/model/problems/dependents";
import type { Condition } from "@/lib/model/objects/objects";
import { isWithheld } from "@/lib/model/rabbits/condition";
import { missingSoftware, taintsAgainstNnf } from "@/lib/model/rabbits/software";
import { explainTaint, taintText } from "@/lib/model/pods/taints";
import { guardsRaised, remainingStages, takesOut } from "@/lib/maintenance/actions/actions";
import { keptOutBy } from "@/lib/maintenance/actions/guards/advice";
import { changeKey } from "@/lib/maintenance/actions/changes";
import { isComputesWait } from "@/lib/maintenance/actions/guards/computes";
import { type Decision, end, waitFor } from "./decision";
import { type Finding, unseen } from "@/lib/maintenance/actions/guards/findings";
import type { Waiting } from "@/lib/maintenance/actions/progress";
import { stillApplies } from "@/lib/model/rabbits/node-rules";
import { isWait, type Situation, type Stage, type Wait, will } from "@/lib/maintenance/actions/situation";
import { settleLeft } from "@/lib/maintenance/actions/stages";

export type StepSituation = Situation & {
  /** The warnings that a person has accepted: at confirmation, at approval, or in an answer. */
  accepted: Finding[];
  /** Other findings that a person was shown, and that need no acceptance. */
  shown: Finding[];
  /** Warnings that come from outside the action's guards, such as that the step's start time was missed. */
  others: Finding[];
  /** The UID of the Storage that the step was confirmed for. */
  storageUid: string;
  /** For a rule's step, the Node condition that set the rule off. */
  occurrence: Condition | null;
  /** Set while a limit, the request's `atOnce` or the drain buffer does not let the step write. */
  heldUp: Waiting | undefined;
  rulesPaused: boolean;
  /** For a planned step that is about to begin: a finding for each unfinished step that it contradicts. */
  rivals: Finding[];
  /** Evictions that a disruption budget has just refused: the message, by change key. */
  refused: ReadonlyMap<string, string>;
};

export const ASK_BUDGET_AGAIN_AFTER = 3000;

/**
 * A step that waits for jobs must wake when its computes are due to be drained. That time can move, when the system
 * clock is set or Flux reports another longest run time, so one long timer will not do.
 */
const LOOK_AT_DUE_TIME_EVERY = 30_000;

export function waitForJobs({ rabbit, problems = [], computes, now }: Situation) {
  const ids = rabbit.jobs?.map(({ jobId }) => jobId) ?? [];
  const jobs = `job${ids.length > 1 ? "s" : ""} ${listed(ids, 6)}`;
  const dueIn = (computes?.dueAt ?? Infinity) - now;
  const lookAgainIn = dueIn > 0 && dueIn < Infinity ? Math.min(dueIn, LOOK_AT_DUE_TIME_EVERY) : undefined;
  return waitFor("jobs", present([jobs, whyJobsStall(rabbit, problems)]).join(". "), lookAgainIn);
}

function waitForComputes({ computes, now }: Situation): Decision {
  if (computes?.hasLateJob) return { next: "review-computes", stayOut: now >= computes.dueAt };
  if (computes?.state !== "asked") return { next: "ask-for-computes" };
  const waitsFor = present(["its computes to be drained in Flux", computes.trouble]).join(". ");
  return waitFor("computes", waitsFor, computes.asksIn);
}

/** What to do at a stage that is a wait. */
function waitAt({ wait }: Wait, situation: StepSituation): Decision {
  const { rabbit, policy, quietFor, now } = situation;
  if (wait === "software") return waitFor(wait, listed(missingSoftware(rabbit)) || "its NNF pods");
  if (wait === "jobs") return waitForJobs(situation);
  if (wait === "computes") return waitForComputes(situation);
  const left = policy.settle - (quietFor ?? 0);
  if (left > 0) {
    return {
      next: "wait",
      waiting: { on: wait, waitsFor: "Flux to settle", expectedAt: now + left },
      lookAgainIn: left,
    };
  }
  return waitForStatus(situation, settleLeft(situation));
}

/** Flux goes by the Storage's status alone. While that reads Ready, it can still place jobs on the rabbit. */
function waitForStatus({ lacksController }: Situation, lookAgainIn?: number): Decision {
  const cause = lacksController ? "as NNF's controller is down" : "so check the nnf-sos controller";
  return waitFor("status", `NNF to report that it is out. Flux still sees it as Ready, ${cause}`, lookAgainIn);
}

/**
 * For a step with no write left to make: ends it as done, and says what may still keep the result from taking effect.
 */
function finish(situation: Situation): Decision {
  const { rabbit, request, lacksController } = situation;
  const { status, testing } = rabbit.storage;
  // A disable's only purpose is to keep Flux from sending jobs, so it is not done until the status that Flux reads has
  // changed. In Testing mode the status is not expected to follow.
  const statusLags = lacksController && status === "Ready" && !testing;
  if (leavesJobsRunning(request.action) && statusLags) return waitForStatus(situation);
  const causes = returnsToFlux(request.action) ? keptOutBy(situation) : [];
  const isHiddenFromFlux = lacksController && (isWithheld(rabbit) ? status === "Ready" : returnsToFlux(request.action));
  const words = present([
    causes.length > 0 && `Still in its way: ${listed(causes, 6)}.`,
    isHiddenFromFlux && `NNF's controller is down, so Flux still sees it as ${status}.`,
  ]);
  return end("done", words.join(" ") || null);
}

/**
 * Whether the step is undoing the start of its drain, because a job landed on the rabbit after the NoSchedule taint
 * went on. It lifts that taint, and clears the drain's reason annotations. The taint can stall the job, so these writes
 * wait for no answer, limit or pause.
 */
const backsOut = (stages: Stage[]) =>
  will(stages, "lift") ||
  (will(stages.slice(0, 1), "clear-drain-note") && stages.some((stage) => isWait(stage) && stage.wait === "jobs"));

/** The findings that nobody has been shown yet, and that a person must accept before the next of these stages runs. */
export function questionsBefore(
  stages: Stage[],
  situation: Situation & Pick<StepSituation, "accepted" | "shown" | "others">,
): Finding[] {
  const { request, accepted, shown, others } = situation;
  const seen = [...accepted, ...shown];
  const raised = guardsRaised({ ...situation, seen }, stages).map(({ finding }) => finding);
  // A rule has no person to answer for it, and a disable harms no job. So a rule's disable stops to ask only before it
  // overwrites a reason.
  const harmless = request.source === "rule" && will(stages.slice(0, 1), "disable");
  return unseen([...others, ...raised], seen)
    .filter(({ code }) => !harmless || code === "replaces-reason")
    .map((finding) => ({ ...finding, level: "warning" }));
}

export function decide(situation: StepSituation): Decision {
  const { rabbit, request, occurrence, heldUp } = situation;
  if (rabbit.storage.uid !== situation.storageUid) {
    return end("cancelled", "Its Storage was deleted, or deleted and created again.");
  }
  const { rivals, accepted, shown } = situation;
  if (rivals.length > 0) {
    const open = unseen(rivals, [...accepted, ...shown]);
    return open.length > 0 ? { next: "ask", findings: open } : { next: "replace" };
  }

  const stages = remainingStages(situation);
  const obstacle = guardsRaised(situation, stages).find(({ finding }) => finding.level === "blocker");
  if (obstacle?.guard.kind === "waits") return waitFor("cluster", `the cluster. ${obstacle.finding.message}`);

  const [head] = stages;
  if (!head) {
    // Someone else has drained a rabbit that was in line for a roll, so there is nothing left to write. Finishing would
    // start the roll's command on a rabbit that this person may be about to power off, so ask first.
    const taken = unseen(situation.others, [...accepted, ...shown]).filter(({ code }) => code === "taken-meanwhile");
    return taken.length > 0 ? { next: "ask", findings: taken } : finish(situation);
  }
  if (occurrence && !stillApplies(rabbit, occurrence)) {
    return end("cancelled", `The condition ${occurrence.type} has cleared.`);
  }
  if (obstacle) return end(obstacle.guard.kind === "cancels" ? "cancelled" : "failed", obstacle.finding.message);

  if (!backsOut(stages)) {
    if (request.source === "rule" && situation.rulesPaused) return waitFor("paused", "the rules to be resumed");
    const open = questionsBefore(stages, situation);
    if (open.length > 0) return { next: "ask", findings: open };
    // Having the computes drained takes them from Flux, so it waits for the limits just as a write does.
    const acts = !isWait(head) || (isComputesWait(head) && situation.computes?.state === "in use");
    if (acts && heldUp) return { next: "wait", waiting: heldUp };
  }

  if (isWait(head)) {
    const [taint] = head.wait === "software" ? taintsAgainstNnf(rabbit) : [];
    if (!taint) return waitAt(head, situation);
    const { owner } = explainTaint(taint);
    return end("failed", `The taint ${taintText(taint)} (owner: ${owner}) keeps NNF's pods off, so it stays disabled.`);
  }

  return nextWrite(stages, situation);
}

/** The first of these stages is a write. */
function nextWrite(stages: Stage[], situation: StepSituation): Decision {
  const { request, refused } = situation;
  // Skip the evictions that a disruption budget has just refused, so that other pods can go. Never skip past a wait.
  const at = stages.findIndex((stage) => isWait(stage) || !refused.has(changeKey(stage)));
  const [change, following] = at === -1 ? [] : stages.slice(at);
  if (!change || isWait(change)) {
    return waitFor("budget", `a disruption budget. ${[...refused.values()].join(" ")}`, ASK_BUDGET_AGAIN_AFTER);
  }
  // The settle time that follows a write counts from that write, so the quiet time before it is left out.
  const then = following && isWait(following) && waitAt(following, { ...situation, quietFor: null });
  const thenWaits = then && then.next === "wait" ? then.waiting : null;
  const needsPermit = takesOut(request.action) && !backsOut(stages) && !("pod" in change);
  return { next: "write", change, thenWaits, needsPermit, backsOut: backsOut(stages) };
}
