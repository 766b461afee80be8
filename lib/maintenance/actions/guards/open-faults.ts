// The guard that keeps a rabbit with a known fault from going back to Flux unasked. No acknowledgement quiets it.
import { present } from "@/lib/common/collections";
import { isRoll } from "@/lib/model/actions/traits";
import { comesAndGoes, guardsRestore, isUnfinishedWork } from "@/lib/model/problems/checks";
import { type Problem, textAsSeen } from "@/lib/model/problems/problem";
import type { Advice } from "./advice";
import { info, warning } from "./findings";
import type { Guard } from "./guards";
import { isWait, type Situation, type Stage, will } from "@/lib/maintenance/actions/situation";

/** Where among the stages Flux gets the rabbit, or -1. */
function handOverIn(stages: Stage[], { rabbit }: Situation): number {
  const isDisabled = rabbit.disabled || will(stages, "keep-disabled") || will(stages, "disable");
  return stages.findIndex((stage) => !isWait(stage) && stage.kind === (isDisabled ? "enable" : "undrain"));
}

const awaitsSoftware = ([head]: Stage[]) => head !== undefined && isWait(head) && head.wait === "software";

/** Whoever accepts a fault that is out of sight hopes that it is mended. If it then shows again, they are asked again. */
export const subjectsOfFault = ({ code, seen, parts }: Problem) => [
  code,
  ...(seen ? ["seen", ...parts].map((part) => `${code} ${part}`) : []),
];

const MOST_NOTES_QUOTED = 3;

function sentenceOf(problem: Problem): string {
  const notes = problem.notes.slice(-MOST_NOTES_QUOTED).map(({ by, text }) => `${by} noted: "${text}".`);
  return [`${textAsSeen(problem)}.`, ...notes].join(" ");
}

/** A problem that keeps no job from running is no reason to ask, but whoever wrote on it wanted that read. */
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
    const at = handOverIn(stages, situation);
    // A step that waits for the rabbit to come up asks only then, as the fault may be gone by that time.
    const asksLater = at > 0 && !(awaitsSoftware(stages) && faults.some(comesAndGoes));
    if (at === -1 || (operation && asksLater)) return null;
    const isInRoll = isRoll(request.action) || request.ownOnly;
    const open = faults.filter((fault) => !isInRoll || !isUnfinishedWork(fault));
    if (open.length === 0) return null;
    const lead = `It has ${open.length === 1 ? "a fault that is" : "faults that are"} not seen mended:`;
    const sentences = [lead, ...open.map(sentenceOf), operation && "It goes on by itself once that is seen mended."];
    return warning("open-fault", present(sentences).join(" "), open.flatMap(subjectsOfFault));
  },
};
