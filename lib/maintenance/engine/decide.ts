// The next move of a confirmed step. It looks only at the rabbit and at what the step has written, so it is safe to repeat.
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
  /** What the requester was shown or has answered. */
  accepted: Finding[];
  shown: Finding[];
  /** What it must have seen that the rabbit does not show, such as that its start time was missed. */
  others: Finding[];
  /** The Storage that the step was confirmed for. */
  storageUid: string;
  /** For a rule's step, the condition that set it off. */
  occurrence: Condition | null;
  /** Why the scheduler does not let it write. */
  heldUp: Waiting | undefined;
  rulesPaused: boolean;
  /** For a planned step that is about to begin: a finding for each unfinished step that it contradicts. */
  rivals: Finding[];
  /** Evictions that a disruption budget has just refused: the message, by change key. */
  refused: ReadonlyMap<string, string>;
};

export const ASK_BUDGET_AGAIN_AFTER = 3000;

/** The computes fall due by the time of day, which can step, and by what Flux reports of its limits. */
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

function waitForStatus({ lacksController }: Situation, lookAgainIn?: number): Decision {
  const cause = lacksController ? "as NNF's controller is down" : "so check the nnf-sos controller";
  return waitFor("status", `NNF to report that it is out. Flux still sees it as Ready, ${cause}`, lookAgainIn);
}

/** Every write is made. */
function finish(situation: Situation): Decision {
  const { rabbit, request, lacksController } = situation;
  const { status, testing } = rabbit.storage;
  // All that a disable is for is that Flux hears of it.
  if (leavesJobsRunning(request.action) && lacksController && status === "Ready" && !testing)
    return waitForStatus(situation);
  const causes = returnsToFlux(request.action) ? keptOutBy(situation) : [];
  const isUnheard = lacksController && (isWithheld(rabbit) ? status === "Ready" : returnsToFlux(request.action));
  const words = present([
    causes.length > 0 && `Still in its way: ${listed(causes, 6)}.`,
    isUnheard && `NNF's controller is down, so Flux still sees it as ${status}.`,
  ]);
  return end("done", words.join(" ") || null);
}

/** A job has run into the drain's first taint. Getting out of its way waits for no answer, turn or pause. */
const backsOut = (stages: Stage[]) =>
  will(stages, "lift") ||
  (will(stages.slice(0, 1), "clear-drain-note") && stages.some((stage) => isWait(stage) && stage.wait === "jobs"));

/** What a person must accept before the next of these stages. */
export function questionsBefore(
  stages: Stage[],
  situation: Situation & Pick<StepSituation, "accepted" | "shown" | "others">,
): Finding[] {
  const { request, accepted, shown, others } = situation;
  const seen = [...accepted, ...shown];
  const raised = guardsRaised({ ...situation, seen }, stages).map(({ finding }) => finding);
  // Nobody is there to answer a rule, and its disable harms no job.
  const harmless = request.source === "rule" && will(stages.slice(0, 1), "disable");
  return unseen([...others, ...raised], seen)
    .filter(({ code }) => !harmless || code === "replaces-reason")
    .map((finding) => ({ ...finding, level: "warning" }));
}

export function decide(situation: StepSituation): Decision {
  const { rabbit, request, occurrence, heldUp, refused } = situation;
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
    // With nothing left to write, a roll would go straight on to its command.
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
    const acts = !isWait(head) || (isComputesWait(head) && situation.computes?.state === "in use");
    if (acts && heldUp) return { next: "wait", waiting: heldUp };
  }

  if (isWait(head)) {
    const [taint] = head.wait === "software" ? taintsAgainstNnf(rabbit) : [];
    if (!taint) return waitAt(head, situation);
    const { owner } = explainTaint(taint);
    return end("failed", `The taint ${taintText(taint)} (owner: ${owner}) keeps NNF's pods off, so it stays disabled.`);
  }

  const at = stages.findIndex((stage) => isWait(stage) || !refused.has(changeKey(stage)));
  const [change, following] = at === -1 ? [] : stages.slice(at);
  if (!change || isWait(change)) {
    return waitFor("budget", `a disruption budget. ${[...refused.values()].join(" ")}`, ASK_BUDGET_AGAIN_AFTER);
  }
  const then = following && isWait(following) && waitAt(following, { ...situation, quietFor: null });
  const thenWaits = then && then.next === "wait" ? then.waiting : null;
  const needsPermit = takesOut(request.action) && !backsOut(stages) && !("pod" in change);
  return { next: "write", change, thenWaits, needsPermit, backsOut: backsOut(stages) };
}
