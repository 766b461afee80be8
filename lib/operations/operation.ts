// An operation is one confirmed request. It has a step for each rabbit.
import type { Caller } from "@/lib/access/caller";
import type { Request } from "@/lib/maintenance/actions";
import { type Change, type ChangeKind, describeChange } from "@/lib/maintenance/changes";
import type { Waiting } from "@/lib/maintenance/decide";
import type { Finding } from "@/lib/maintenance/findings";
import { isUnfinished, type OperationState } from "@/lib/maintenance/progress";
import { stands } from "@/lib/maintenance/stages";
import type { Condition } from "@/lib/rabbits/objects";

export type Operation = {
  id: string;
  time: string;
  request: Request;
  reason: string | null;
  /** Null for a rule, which acts with Warren's own rights. */
  caller: Caller | null;
};

export type Step = {
  /** Also the id of its audit entry. */
  id: number;
  operation: Operation;
  rabbit: string;
  state: OperationState;
  /** Why it ended as it did. */
  message: string | null;
  /** A guard blocked it at confirmation. */
  refused: boolean;
  storageUid: string;
  accepted: Finding[];
  questions: Finding[];
  waiting: Waiting | null;
  made: (Change & { time: string })[];
  /** A write whose outcome is not known yet: when it was sent, and the version that it was conditional on. */
  pending: { change: Change; at: number; version: string } | null;
  occurrence: Condition | null;
  /** For `clear-pods`: the UIDs that the preview showed. */
  pods?: string[];
};

export const isHinted = ({ made }: Step) => stands(made, "hint", "unhint");

/** A step that has ended still has work while a write is in doubt, or its PreferNoSchedule taint is on the Node. */
export const isActive = (step: Step) => isUnfinished(step) || step.pending !== null || isHinted(step);

const UNDOINGS: [ChangeKind, ChangeKind][] = [
  ["stop-jobs", "lift"],
  ["note-drain", "clear-drain-note"],
];

/** What the step has changed and not taken back, in words. */
export function standingChanges({ made }: Step): string[] {
  const cancelsOut = (kind: ChangeKind) =>
    kind === "hint" ||
    kind === "unhint" ||
    UNDOINGS.some(
      ([change, undoing]) =>
        made.some((earlier) => earlier.kind === change) &&
        (kind === undoing || (kind === change && !stands(made, change, undoing))),
    );
  return [...new Set(made.filter(({ kind }) => !cancelsOut(kind)).map(describeChange))];
}

/** One or two sentences on where the step stands. Never names the rabbit, so that equal ones group. */
export function describeStep(step: Step): string | null {
  if (step.state === "needs-answer") return step.questions.map(({ message }) => message).join(" ");
  if (step.state === "waiting") return `Waits for ${step.waiting?.waitsFor.replace(/\.$/, "")}.`;
  if (step.refused || (step.state !== "failed" && step.state !== "cancelled")) return step.message;
  const changes = standingChanges(step);
  const kept = changes.length > 0 ? `Already done, and left as it is: ${changes.join("; ")}.` : "Nothing was changed.";
  if (!step.pending) return `${step.message} ${kept}`;
  const doubt = `One write may still land: ${describeChange(step.pending.change)}.`;
  return `${step.message} ${changes.length > 0 ? `${kept} ` : ""}${doubt}`;
}
