import { groupBy } from "@/lib/common/collections";
import { compressHostlist } from "@/lib/rabbits/hostlist";
import type { Job } from "@/lib/rabbits/jobs";
import { isSoftwareReady } from "@/lib/rabbits/software";
import type { DrainPolicy } from "@/lib/rabbits/rabbit";
import { type Action, confirmationFor } from "./actions";
import { advise } from "./advice";
import { changeKey, commandsFor } from "./changes";
import { evictionsOf } from "./evictions";
import { blocker, blockerIn, type Finding, info, unaccepted } from "./findings";
import { guard } from "./guards";
import { describeStage, isWait, remainingStages, type Situation, type Stage } from "./stages";
import type { Hold } from "./turns";

export type Verdict = "go" | "wait" | "nothing" | "blocked";

export type PlanStep = {
  name: string;
  verdict: Verdict;
  findings: Finding[];
  /** Pods as "namespace/name". */
  evicts: string[];
  evictsLater: { pod: string; afterSeconds: number }[];
  stays: string[];
  stages: Stage[];
  changes: string[];
  jobs: Pick<Job, "workflow" | "jobId" | "state" | "user">[] | null;
  computeHostlist: string;
  expectedAt: string | null;
  /** For a compute's name, its rabbit. */
  suggestion: string | null;
};

export type Plan = {
  id: string;
  action: Action;
  force: boolean;
  override: boolean;
  confirmation: string | null;
  rabbits: PlanStep[];
  commands: string[];
};

export const acts = ({ verdict }: PlanStep) => verdict === "go" || verdict === "wait";

const NO_EFFECT = { evicts: [], evictsLater: [], stays: [], stages: [], changes: [], expectedAt: null };

export function unknownStep(name: string, itsRabbit: string | undefined): PlanStep {
  const message = itsRabbit ? `That is a compute. Its rabbit is ${itsRabbit}.` : "No rabbit has that name.";
  const findings = [blocker("unknown-rabbit", message)];
  return {
    name,
    verdict: "blocked",
    findings,
    ...NO_EFFECT,
    jobs: [],
    computeHostlist: "",
    suggestion: itsRabbit ?? null,
  };
}

/** `others` are findings that do not come from the rabbit, such as a missing permission. */
export function planStep(situation: Situation, others: Finding[]): PlanStep {
  const { rabbit, policy } = situation;
  const stages = remainingStages(situation);
  const findings = [...others, ...guard(situation, stages)];
  const facts = {
    name: rabbit.name,
    jobs: rabbit.jobs?.map(({ workflow, jobId, state, user }) => ({ workflow, jobId, state, user })) ?? null,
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

  const { go, stay } = evictionsOf(situation);
  const waits = stages.some(
    (stage) => isWait(stage) && (stage.wait === "jobs" || (stage.wait === "software" && !isSoftwareReady(rabbit))),
  );
  return {
    ...facts,
    verdict: waits ? "wait" : "go",
    findings,
    evicts: go.map(({ pod }) => pod.key),
    evictsLater: go.flatMap(({ pod, afterSeconds }) => (afterSeconds > 0 ? [{ pod: pod.key, afterSeconds }] : [])),
    stays: stay.map(({ key }) => key),
    stages,
    changes: stages.map((stage) => describeStage(stage, policy)),
    expectedAt: null,
  };
}

export function withHold(step: PlanStep, hold: Hold | undefined): PlanStep {
  if (!hold || !acts(step)) return step;
  const finding = info(hold.on === "slot" ? "waits-for-slot" : "drain-buffer", `It waits for ${hold.waitsFor}.`);
  const expectedAt = hold.expectedAt === null ? null : new Date(hold.expectedAt).toISOString();
  return { ...step, verdict: "wait", findings: [...step.findings, finding], expectedAt };
}

const signature = ({ stages }: PlanStep) =>
  stages.map((stage) => (isWait(stage) ? stage.wait : changeKey(stage))).join();

export function assemblePlan(
  head: Pick<Plan, "id" | "action" | "force" | "override">,
  rabbits: PlanStep[],
  policy: DrainPolicy,
): Plan {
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
    rabbits,
    commands,
  };
}

/**
 * Whether what was shown still holds: the same writes, and no warning about anything new.
 * Whose turn it is may change freely, as that is settled only when the write is made.
 */
export function stillHoldsAs(shown: PlanStep, fresh: PlanStep): boolean {
  const blocked = (step: PlanStep) => step.verdict === "blocked";
  return (
    blocked(shown) === blocked(fresh) &&
    signature(shown) === signature(fresh) &&
    unaccepted(fresh.findings, shown.findings).length === 0
  );
}
