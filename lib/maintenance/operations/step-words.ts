// A step in words, for pages, scripts and the record.
import { present, unique } from "@/lib/common/collections";
import { type ChangeKind, describeChange, isWaitingMark } from "@/lib/maintenance/actions/changes";
import { isStillMade } from "@/lib/maintenance/actions/stages";
import { hasOpenWork, type Step } from "./operation";
import { cameBackWell } from "./step-progress";

/**
 * Pairs of a change and the change that takes it back. A drain makes the second if a job lands after its first taint.
 */
const UNDOINGS: [ChangeKind, ChangeKind][] = [
  ["stop-jobs", "lift"],
  ["note-drain", "clear-drain-note"],
];

const MAY_STILL_RUN = "Its work may still be running.";

export const describeMade = (change: Step["made"][number]) =>
  describeChange(change) + (change.unsure ? " (its reply was lost, so it may not have been applied)" : "");

/** What the step has changed and not taken back. */
export function changesInForce(step: Step): string[] {
  const { made } = step;
  const cancelsOut = (kind: ChangeKind) =>
    UNDOINGS.some(
      ([change, undoing]) =>
        made.some((earlier) => earlier.kind === change) &&
        (kind === undoing || (kind === change && !isStillMade(made, change, undoing))),
    );
  const writes = made.filter((change) => !isWaitingMark(change) && !cancelsOut(change.kind)).map(describeMade);
  const computes =
    step.askedForComputes && !cameBackWell(step) && "Ask for its computes to be drained until it is back";
  return unique(present([...writes, computes]));
}

function progressOf(step: Step): (string | null | false)[] {
  if (step.state === "needs-answer") return step.questions.map(({ message }) => message);
  if (step.state === "waiting") return [`Waits for ${step.waiting?.waitsFor.replace(/\.$/, "")}.`];
  if (step.state === "done")
    return [step.message, hasOpenWork(step) && MAY_STILL_RUN, step.report === "failed" && "Its work failed after all."];
  if (step.refused || step.state === "running") return [step.message];
  if (step.roll?.phase === "failed" && step.state === "failed") return [step.message];
  const changes = changesInForce(step);
  const unresolved = step.pending && !isWaitingMark(step.pending.change) && describeChange(step.pending.change);
  return [
    step.message,
    hasOpenWork(step) && MAY_STILL_RUN,
    changes.length > 0
      ? `It did not undo what it had done by then: ${changes.join("; ")}.`
      : !unresolved && "Nothing was changed.",
    unresolved && `One write may still land: ${unresolved}.`,
  ];
}

/**
 * A few sentences on the step's state. They never name the rabbit, so that steps with the same text can be shown
 * together.
 */
export const describeStep = (step: Step): string | null =>
  unique(present([...progressOf(step), step.markTrouble])).join(" ") || null;
