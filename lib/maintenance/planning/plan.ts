// Builds a plan: for each rabbit, what a request would do, what stands in its way and what it costs. At confirmation
// the plan is made again from a fresh read, and `changeSince` says whether the preview still holds.
import type * as z from "zod";
import { groupBy, present } from "@/lib/common/collections";
import { listed } from "@/lib/common/words";
import { concernsFlux, isRoll, takesFromFlux } from "@/lib/model/actions/traits";
import { isOpenToFlux } from "@/lib/model/rabbits/condition";
import { endOf, freeAtOf } from "@/lib/model/flux/job-ends";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { toActiveJob } from "@/lib/model/jobs/jobs";
import { isSoftwareReady } from "@/lib/model/rabbits/software";
import type { DrainPolicy } from "@/lib/model/rabbits/rabbit";
import { advise, confirmationFor, guardsRaised, remainingStages } from "@/lib/maintenance/actions/actions";
import { changeKey, type ChangeKind, commandsFor, describeChange } from "@/lib/maintenance/actions/changes";
import { computesUnknownToFlux, isComputesWait } from "@/lib/maintenance/actions/guards/computes";
import { evictionsOf } from "@/lib/maintenance/actions/guards/evictions";
import {
  blocker,
  blockerIn,
  type Finding,
  type FindingCode,
  info,
  routine,
  unseen,
} from "@/lib/maintenance/actions/guards/findings";
import { isAwayFromFlux } from "@/lib/maintenance/scheduling/limits";
import type { Waiting } from "@/lib/maintenance/actions/progress";
import { asPart, isWait, type Request, type Situation, type Wait, will } from "@/lib/maintenance/actions/situation";
import { describeStage } from "@/lib/maintenance/actions/stages";
import { jobsPastDue } from "./deadlines";
import type { planSchema, planStepSchema, plannedJobSchema } from "./plan-schemas";

export type Verdict = PlanStep["verdict"];

export type PlannedJob = z.infer<typeof plannedJobSchema>;

export type PlanStep = z.infer<typeof planStepSchema>;

export type Plan = z.infer<typeof planSchema>;

/** Whether the plan does something to this rabbit, now or after a wait. */
export const acts = ({ verdict }: PlanStep) => verdict === "go" || verdict === "wait";

const NO_IMPACT = { rabbits: 0, capacity: 0, computes: 0 };
const NO_EFFECT = {
  impact: NO_IMPACT,
  computesToDrain: 0,
  evicts: [],
  evictsLater: [],
  stays: [],
  stages: [],
  changes: [],
  expectedAt: null,
};

/** The step for a name that is no rabbit's. `itsRabbit` is given where the name is that of a compute. */
export function unknownStep(name: string, itsRabbit: string | undefined): PlanStep {
  const message = itsRabbit ? `That is a compute. Its rabbit is ${itsRabbit}.` : "No rabbit has that name.";
  const findings = [blocker("unknown-rabbit", message)];
  return {
    name,
    verdict: "blocked",
    findings,
    ...NO_EFFECT,
    out: false,
    jobs: [],
    freeAt: null,
    computeHostlist: "",
    suggestion: itsRabbit ?? null,
  };
}

/** Whether the request stops new jobs, and lets the running ones finish. */
export const letsJobsFinish = ({ action, force }: Pick<Request, "action"> & { force?: boolean }) =>
  takesFromFlux(action) && !force;

const CONTROLLER_DOWN = info(
  "controller-down",
  "NNF's controller is down. Flux will not hear of this change until it is back.",
);

/** `others` are findings that do not come from the rabbit, such as a missing permission. */
export function planStep(situation: Situation, others: Finding[]): PlanStep {
  const { rabbit, request, policy, siteInsight } = situation;
  const stages = remainingStages(situation);
  const findings = [...others, ...guardsRaised(situation, stages).map(({ finding }) => finding)];
  const facts = {
    name: rabbit.name,
    out: isAwayFromFlux(rabbit),
    jobs:
      rabbit.jobs?.map((job) => ({
        ...toActiveJob(job, siteInsight),
        state: job.state,
        end: endOf(siteInsight ?? {}, job).is,
      })) ?? null,
    freeAt: freeAtOf(siteInsight, rabbit.jobs),
    computeHostlist: compressHostlist(rabbit.computes.map(({ name }) => name)),
    suggestion: null,
  };
  if (blockerIn(findings)) {
    return {
      ...facts,
      verdict: "blocked",
      findings: findings.filter(({ level }) => level === "blocker"),
      ...NO_EFFECT,
    };
  }
  findings.push(...advise(situation, stages));
  if (stages.length === 0) return { ...facts, verdict: "nothing", findings, ...NO_EFFECT };
  findings.push(
    ...present([
      letsJobsFinish(request) && jobsPastDue(situation),
      concernsFlux(request.action) && situation.lacksController && CONTROLLER_DOWN,
    ]),
  );

  const isRollThatDrains = isRoll(request.action) && policy.nodeTaint;
  const { go, stay } = evictionsOf(isRollThatDrains ? asPart("drain", situation) : situation);
  const leavesFlux =
    isOpenToFlux(rabbit) && (will(stages, "disable") || will(stages, "stop-jobs") || will(stages, "drain"));
  // Short waits, such as the settle time, do not make the verdict "wait".
  const isLongWait = ({ wait }: Wait) => wait === "jobs" || (wait === "software" && !isSoftwareReady(rabbit));
  const waits = stages.filter(isWait).some(isLongWait);
  return {
    ...facts,
    verdict: waits ? "wait" : "go",
    findings,
    impact: leavesFlux
      ? { rabbits: 1, capacity: rabbit.nnfNode?.capacity ?? null, computes: rabbit.computes.length }
      : NO_IMPACT,
    computesToDrain: stages.some(isComputesWait) ? rabbit.computes.length - computesUnknownToFlux(situation).length : 0,
    evicts: go.map(({ pod }) => pod.key),
    evictsLater: go.flatMap(({ pod, afterSeconds }) => (afterSeconds > 0 ? [{ pod: pod.key, afterSeconds }] : [])),
    stays: stay.map(({ key }) => key),
    stages,
    changes: stages.map((stage) => describeStage(stage, policy)),
    expectedAt: null,
  };
}

export const withFindings = (step: PlanStep, more: Finding[]): PlanStep =>
  more.length === 0 ? step : { ...step, findings: [...step.findings, ...more] };

const CODE_OF_WAIT: Partial<Record<Waiting["on"], FindingCode>> = { slot: "waits-for-slot", buffer: "drain-buffer" };

/**
 * Adds that the step must wait before it begins. `isRequested` says that the wait comes from the request itself, as a
 * start time does, and not from the site's limits. The requester expects such a wait, so the preview shows its
 * finding only among the details.
 */
export function withWait(step: PlanStep, waiting: Waiting | undefined, isRequested: boolean): PlanStep {
  if (!waiting || !acts(step)) return step;
  const code = CODE_OF_WAIT[waiting.on] ?? "starts-later";
  const finding = (isRequested ? routine : info)(code, `It waits for ${waiting.waitsFor}.`);
  const expectedAt = waiting.expectedAt === null ? null : new Date(waiting.expectedAt).toISOString();
  return { ...withFindings(step, [finding]), verdict: "wait", expectedAt };
}

/** For a step with a later start time and nothing to do today. It is kept, as the rabbit may have changed by then. */
export const untilItsStart = (step: PlanStep): PlanStep => ({
  ...step,
  verdict: "wait",
  findings: step.findings.map((finding) =>
    finding.code === "nothing-to-do"
      ? info("starts-later", `${finding.message} Warren looks again at the start time.`)
      : finding,
  ),
});

/**
 * For a roll's step that must wait for another operation on its rabbit. How that one will leave the rabbit is not known
 * yet, so the advice on what stays out of service is dropped.
 */
export const afterOthers = (step: PlanStep): PlanStep =>
  acts(step) ? { ...step, verdict: "wait", findings: step.findings.filter(({ code }) => code !== "still-out") } : step;

/** Equal for two steps that have the same stages. */
const signature = ({ stages }: PlanStep) =>
  stages.map((stage) => (isWait(stage) ? stage.wait : changeKey(stage))).join();

/** Adds to `head` and the steps what follows from them: the text to type, the totals and the kubectl commands. */
export function assemblePlan(
  head: Omit<Plan, "confirmation" | "impact" | "computesToDrain" | "rabbits" | "commands" | "notice">,
  rabbits: PlanStep[],
  policy: DrainPolicy,
): Omit<Plan, "notice"> {
  const acting = rabbits.filter(acts);
  const commands = [...groupBy(acting, signature).values()].flatMap((steps) => {
    const names = steps.map(({ name }) => name).join(" ");
    return (steps[0]?.stages ?? []).flatMap((stage) =>
      isWait(stage) ? `# ${describeStage(stage, policy)}` : commandsFor(stage, names),
    );
  });
  return {
    ...head,
    confirmation: confirmationFor(
      head.action,
      acting.map(({ name }) => name),
    ),
    impact: {
      rabbits: acting.reduce((sum, { impact }) => sum + impact.rabbits, 0),
      capacity: acting.reduce<number | null>(
        (sum, { impact: { capacity } }) => (sum === null || capacity === null ? null : sum + capacity),
        0,
      ),
      computes: acting.reduce((sum, { impact }) => sum + impact.computes, 0),
    },
    computesToDrain: acting.reduce((sum, { computesToDrain }) => sum + computesToDrain, 0),
    rabbits,
    commands,
  };
}

/**
 * Writes that remove something: a disable, a taint or a pod. If the preview lacked one, the requester never saw what it
 * would remove, so `acceptChangedSteps` does not cover it.
 */
const REMOVALS: ChangeKind[] = ["enable", "undrain", "undrain-csi", "delete-pod"];

function newRemovals(shown: PlanStep, fresh: PlanStep): string[] {
  const seen = new Set(shown.stages.flatMap((stage) => (isWait(stage) ? [] : changeKey(stage))));
  // Here the enable only undoes the disable that the restore itself is about to make.
  if (will(fresh.stages, "keep-disabled")) seen.add("enable");
  return fresh.stages.flatMap((stage) =>
    !isWait(stage) && REMOVALS.includes(stage.kind) && !seen.has(changeKey(stage)) ? describeChange(stage) : [],
  );
}

/**
 * Why the step that was previewed no longer holds, or null if it does. It holds if the fresh step has the same stages
 * and no new finding that must be seen. With `acceptChangedSteps` the stages may differ, unless they now remove
 * something. A change in the wait for a slot never counts, as the engine decides that when it writes.
 */
export function changeSince(shown: PlanStep, fresh: PlanStep, acceptChangedSteps: boolean): string | null {
  const blockedBy = blockerIn(fresh.findings);
  const wasBlocked = shown.verdict === "blocked";
  if (blockedBy) return wasBlocked ? null : `It is blocked now. ${blockedBy.message}`;
  if (wasBlocked) return "It is no longer blocked.";
  const news = unseen(fresh.findings, shown.findings);
  if (news.length > 0) return news.map(({ message }) => message).join(" ");
  if (signature(shown) === signature(fresh)) return null;
  const removals = newRemovals(shown, fresh);
  if (!acts(shown) || removals.length > 0) {
    return `It would now also do this: ${(acts(shown) ? removals : fresh.changes).join("; ")}.`;
  }
  if (acceptChangedSteps) return null;
  if (!acts(fresh)) return "There is nothing left to do.";
  const [before, after] = [shown.jobs ?? [], fresh.jobs ?? []];
  if (before.length === 0 && after.length > 0) return `It has a job now: ${listed(after.map(({ jobId }) => jobId))}.`;
  if (before.length > 0 && fresh.jobs?.length === 0) return "Its jobs have ended.";
  return `Its steps are now: ${fresh.changes.join("; ")}.`;
}
