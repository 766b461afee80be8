// The next move of a confirmed step. It looks only at the rabbit and at what the step has written, so it is safe to repeat.
import { listed } from "@/lib/common/words";
import type { Condition } from "@/lib/rabbits/objects";
import { isNodeDown } from "@/lib/rabbits/pods";
import { missingDaemons, taintsAgainstNnf } from "@/lib/rabbits/software";
import { explainTaint, hasTaint, taintText, WAITING_TAINT } from "@/lib/rabbits/taints";
import { keptOutBy } from "./advice";
import { type Change, changeKey } from "./changes";
import { blockerIn, type Finding, unaccepted } from "./findings";
import { guard, UNREADABLE_CODES } from "./guards";
import { stillHolds } from "./rules";
import { isWait, remainingStages, type Situation, type Stage, stands, type Wait } from "./stages";
import type { Hold } from "./turns";

export type Waiting = {
  on: Wait["wait"] | Hold["on"] | "budget" | "cluster" | "paused";
  waitsFor: string;
  expectedAt: number | null;
};

export type Decision =
  | { next: "write"; change: Change; waitAfter: Waiting | null }
  | { next: "wait"; waiting: Waiting }
  | { next: "ask"; findings: Finding[] }
  | { next: "end"; state: "done" | "failed" | "cancelled"; message: string | null };

export type StepSituation = Situation & {
  accepted: Finding[];
  /** The Storage that the step was confirmed for. */
  storageUid: string;
  /** For a rule's step, the condition that set it off. */
  occurrence: Condition | null;
  hold: Hold | undefined;
  rulesPaused: boolean;
  /** Whether to mark a rabbit that is held with a PreferNoSchedule taint. */
  hints: boolean;
  /** Evictions that a disruption budget has just refused: the message, by change key. */
  refused: ReadonlyMap<string, string>;
};

const end = (state: "done" | "failed" | "cancelled", message: string | null): Decision => ({
  next: "end",
  state,
  message,
});
const wait = (on: Waiting["on"], waitsFor: string): Decision => ({
  next: "wait",
  waiting: { on, waitsFor, expectedAt: null },
});

function waitingAt({ wait: on }: Wait, { rabbit, policy, quietSince, now }: Situation): Waiting {
  if (on === "settle") return { on, waitsFor: "Flux to settle", expectedAt: (quietSince ?? now) + policy.settle };
  if (on === "jobs") {
    const ids = rabbit.jobs?.map(({ jobId }) => jobId) ?? [];
    return { on, waitsFor: `job${ids.length > 1 ? "s" : ""} ${listed(ids, 6)}`, expectedAt: null };
  }
  const waitsFor = isNodeDown(rabbit) ? "its Node to be Ready" : listed(missingDaemons(rabbit)) || "its NNF pods";
  return { on, waitsFor, expectedAt: null };
}

/** Backing out of a drain that a job ran into must not wait for an answer, and a rule's disable harms no job. */
function gatingWarnings({ request, made, accepted }: StepSituation, head: Stage, findings: Finding[]): Finding[] {
  const open = unaccepted(findings, accepted);
  if (isWait(head)) return open;
  const backsOut =
    made.some(({ kind }) => kind === "stop-jobs") && ["disable", "lift", "clear-drain-note"].includes(head.kind);
  if (backsOut) return [];
  return request.source === "rule" && head.kind === "disable"
    ? open.filter(({ code }) => code === "replaces-reason")
    : open;
}

function decideMove(situation: StepSituation): Decision {
  const { rabbit, request, occurrence, hold, refused } = situation;
  if (rabbit.storage.uid !== situation.storageUid)
    return end("cancelled", "Its Storage was deleted, or deleted and created again.");
  const stages = remainingStages(situation);
  const findings = guard(situation, stages);
  const obstacle = blockerIn(findings);
  if (obstacle && UNREADABLE_CODES.includes(obstacle.code)) return wait("cluster", `the cluster. ${obstacle.message}`);

  const [head] = stages;
  if (!head) {
    const causes = keptOutBy(situation);
    return end("done", causes.length > 0 ? `Still in its way: ${listed(causes, 6)}.` : null);
  }
  if (occurrence && !stillHolds(rabbit, occurrence))
    return end("cancelled", `The condition ${occurrence.type} has cleared.`);
  if (obstacle)
    return end(["taints-off", "drain-scope"].includes(obstacle.code) ? "cancelled" : "failed", obstacle.message);
  if (request.source === "rule" && situation.rulesPaused) return wait("paused", "the rules to be resumed");

  const open = gatingWarnings(situation, head, findings);
  if (open.length > 0) return { next: "ask", findings: open };

  if (isWait(head)) {
    const [taint] = head.wait === "software" ? taintsAgainstNnf(rabbit) : [];
    if (!taint) return { next: "wait", waiting: waitingAt(head, situation) };
    const { owner } = explainTaint(taint);
    return end("failed", `The taint ${taintText(taint)} (owner: ${owner}) keeps NNF's pods off, so it stays disabled.`);
  }
  if (hold) return { next: "wait", waiting: hold };

  const at = stages.findIndex((stage) => isWait(stage) || !refused.has(changeKey(stage)));
  const [change, following] = at === -1 ? [] : stages.slice(at);
  if (!change || isWait(change)) return wait("budget", `a disruption budget. ${[...refused.values()].join(" ")}`);
  const waitAfter = following && isWait(following) ? waitingAt(following, { ...situation, quietSince: null }) : null;
  return { next: "write", change, waitAfter };
}

export function decide(situation: StepSituation): Decision {
  const move = decideMove(situation);
  const { rabbit, hints } = situation;
  const wantsHint = hints && move.next === "wait" && ["slot", "buffer"].includes(move.waiting.on);
  if (!rabbit.node || wantsHint === hasTaint(rabbit.taints, WAITING_TAINT)) return move;
  // Only a step's own hint is its to remove: another Warren's step may be waiting on the same rabbit.
  if (!wantsHint && !stands(situation.made, "hint", "unhint")) return move;
  return { next: "write", change: { kind: wantsHint ? "hint" : "unhint" }, waitAfter: null };
}
