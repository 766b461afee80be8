// The guard that asks a person before a rabbit with a known fault goes back to Flux. It asks even if the fault's
// problem has been acknowledged.
import { present } from "@/lib/common/collections";
import { isRoll } from "@/lib/model/actions/traits";
import { comesAndGoes, guardsRestore, isUnfinishedWork } from "@/lib/model/problems/checks";
import { type Problem, textAsSeen } from "@/lib/model/problems/problem";
import type { Advice } from "./advice";
import { info, warning } from "./findings";
import type { Guard } from "./guard";
import { isWait, type Situation, type Stage, will } from "@/lib/maintenance/actions/situation";

/** The index of the write that gives the rabbit back to Flux, or -1 if none does. */
function handOverIn(stages: Stage[], { rabbit }: Situation): number {
  const isDisabled = rabbit.disabled || will(stages, "keep-disabled") || will(stages, "disable");
  return stages.findIndex((stage) => !isWait(stage) && stage.kind === (isDisabled ? "enable" : "undrain"));
}

const awaitsSoftware = ([head]: Stage[]) => head !== undefined && isWait(head) && head.wait === "software";

/**
 * What accepting this fault covers. A fault that is hidden at the moment, as by a drain, has fewer subjects than one
 * that is seen. So someone who accepted it in the hope that it was mended is asked again if it shows again.
 */
export const subjectsOfFault = ({ code, seen, parts }: Problem) => [
  code,
  ...(seen ? ["seen", ...parts].map((part) => `${code} ${part}`) : []),
];

const MOST_NOTES_QUOTED = 3;

function sentenceOf(problem: Problem): string {
  const notes = problem.notes.slice(-MOST_NOTES_QUOTED).map(({ by, text }) => `${by} noted: "${text}".`);
  return [`${textAsSeen(problem)}.`, ...notes].join(" ");
}

/** Quotes people's notes on the problems that are too slight for `openFaults` to ask about. */
export const notedProblems: Advice = ({ problems = [] }, stages) => {
  const noted = problems.filter((problem) => !guardsRestore(problem) && problem.notes.length > 0);
  return (
    stages.length > 0 && noted.length > 0 && info("open-problem", `Still open: ${noted.map(sentenceOf).join(" ")}`)
  );
};

export const openFaults: Guard = {
  kind: "warning",
  reads: ["nnfNode"],
  find(situation, stages) {
    const { request, operation, faults } = situation;
    const handOver = handOverIn(stages, situation);
    // A confirmed step asks only when the hand-over is its next stage, as the fault may be gone by then. The exception
    // is a fault such as a crash loop, with which NNF reads as ready only for moments: the question would keep coming
    // and going, so it is asked while the step still waits for NNF's pods.
    const asksLater = handOver > 0 && !(awaitsSoftware(stages) && faults.some(comesAndGoes));
    if (handOver === -1 || (operation && asksLater)) return null;
    const isInRoll = isRoll(request.action) || request.ownOnly;
    // A roll is the way to redo work that failed, so that problem must not hold a roll up.
    const open = faults.filter((fault) => !isInRoll || !isUnfinishedWork(fault));
    if (open.length === 0) return null;
    const lead = `It has ${open.length === 1 ? "an open fault" : "open faults"}:`;
    const sentences = [lead, ...open.map(sentenceOf), operation && "It goes on by itself once that is seen mended."];
    return warning("open-fault", present(sentences).join(" "), open.flatMap(subjectsOfFault));
  },
};
