// What a roll does next with one of its rabbits. It disables the rabbit first and enables it last, so that neither a
// Node that loses its taints nor a failed check can give it to Flux.
import { remainingStages } from "@/lib/maintenance/actions/actions";
import { wayOut } from "@/lib/maintenance/actions/descriptors/roll";
import { isOwn, type Situation, will } from "@/lib/maintenance/actions/situation";
import { isoTime } from "@/lib/common/clock";
import { present } from "@/lib/common/collections";
import { listed } from "@/lib/common/words";
import { waitForJobs } from "@/lib/maintenance/engine/decide";
import { waitFor } from "@/lib/maintenance/engine/decision";
import { isNodeDown } from "@/lib/model/pods/pods";
import { looksSafeToPowerOff } from "@/lib/model/rabbits/swap";
import { hasTask, type RollState, type Step, type Task } from "@/lib/maintenance/operations/operation";
import { hasBegun } from "@/lib/maintenance/operations/step-progress";
import type { RecoveryCheck } from "./recovery-check";
import { hasRebooted } from "./health";
import { type Changes, entering, failing, taskFor, type Worked } from "./transitions";

/** Null while the engine, or the queue, has the next word. */
export type Next =
  | ReturnType<typeof waitFor>
  | { next: "store"; changes: Changes }
  | { next: "end-work"; roll: Worked }
  | { next: "last-look" }
  | null;

export type Given = {
  step: Step;
  /** As it would be for a new task with that action. */
  situationFor: (action: Task["action"]) => Situation;
  /** A fresh read has found it safe to power off. */
  confirmedSafe: boolean;
  check: () => RecoveryCheck;
  elapsed: number;
};

const store = (changes: Changes): Next => ({ next: "store", changes });

function askIfNeeded({ step, situationFor }: Given, action: Task["action"]): Next {
  return remainingStages(situationFor(action)).length > 0 ? store(taskFor(step, action)) : null;
}

function waitToBeSafe(situation: Situation): Next {
  const { rabbit } = situation;
  if (rabbit.jobs?.length) return waitForJobs(situation);
  if (isNodeDown(rabbit)) return waitFor("software", "its Node to be Ready");
  return waitFor("safe", "its pods to go, and a last look that it is safe to power off");
}

const isSafe = ({ confirmedSafe }: Given, { rabbit, policy }: Situation) =>
  confirmedSafe && looksSafeToPowerOff(rabbit, policy);

function goingOut(given: Given, before: Worked["before"], situation: Situation): Next {
  const { rabbit, policy } = situation;
  const task = askIfNeeded(given, wayOut(policy));
  if (task || !isSafe(given, situation)) return task ?? waitToBeSafe(situation);
  // A second Warren may have set the taint just as this one wrote its note.
  const hasTainted = will(given.step.made, "stop-jobs") || will(given.step.made, "drain");
  const work = {
    boot: rabbit.node?.bootId ?? null,
    nnfVersion: (!rabbit.drained && rabbit.nnfNode?.resourceVersion) || null,
    // Another's drain is theirs to lift, and keeps off the pods that the check needs.
    staysDrained: rabbit.drained && !(hasTainted && isOwn(situation, "drain")),
  };
  return store(entering({ phase: "at-work", before, work }));
}

/** `waitingOn` reads "work" only while the rabbit is safe to power off, or is off, as scripts start the work on it. */
function atWork(given: Given, roll: Worked, situation: Situation): Next {
  const { rabbit, request, policy } = situation;
  // A script may go on after its reboot, and only it can tell how that ended.
  const endsAtReboot = request.workEnds === "reboot" && !given.step.workStarted && !given.step.operation.client;
  if (endsAtReboot && hasRebooted(rabbit, roll) && !isNodeDown(rabbit)) return { next: "end-work", roll };
  if (hasTask(given.step)) return null;
  // A Node that is replaced during the work is gone for a while, and comes back with no taints.
  const task = rabbit.node && askIfNeeded(given, wayOut(policy));
  if (task || !(isSafe(given, situation) || isNodeDown(rabbit))) return task ?? waitToBeSafe(situation);
  const run = given.step.workStarted?.run;
  if (run ?? request.run) return waitFor("work", `its command to ${run ? "end" : "begin"}`);
  return waitFor("work", endsAtReboot ? "the work, and the reboot that ends it" : "word that the work is done");
}

function checking(given: Given, roll: Worked, { rabbit, request }: Situation): Next {
  const { step, check, elapsed } = given;
  if (roll.work.staysDrained) return store({ ...taskFor(step, "enable"), roll: { ...roll, phase: "coming-back" } });
  const awaitsReboot = request.expectReboot === true && !hasRebooted(rabbit, roll);
  if (awaitsReboot !== (roll.awaitsPowerCycle ?? false))
    return store({ roll: { ...roll, awaitsPowerCycle: awaitsReboot } });
  const undrain = !awaitsReboot && askIfNeeded(given, "undrain");
  if (undrain) return undrain;
  const reboot = isNodeDown(rabbit) ? "it to come up after it went down" : "a power cycle";
  const verdict = awaitsReboot ? check().waitFor(reboot, elapsed) : check().look(rabbit, roll, elapsed);
  if (verdict.next === "fail") return store(failing(step, verdict.failure));
  return verdict.next === "pass" ? { next: "last-look" } : verdict;
}

function comingBack({ step, check }: Given, roll: Worked, { rabbit }: Situation): Next {
  const { task, made, pending } = step;
  if (hasTask(step)) {
    const isTooLate =
      roll.work.staysDrained || pending !== null || will(made.slice(task?.from), "enable") || !rabbit.disabled;
    return isTooLate || check().isStillWell(rabbit, roll) ? null : store(entering({ ...roll, phase: "checking" }));
  }
  const left = present([
    rabbit.disabled && !will(made.slice(task?.from), "enable") && "disabled",
    rabbit.drained && "drained",
  ]);
  const unchecked = roll.work.staysDrained ? " It was not checked." : "";
  const message = left.length > 0 ? `It stays ${listed(left)}, as that was not this roll's doing.${unchecked}` : null;
  return store({ state: "done", message });
}

export function nextFor(given: Given, roll: RollState): Next {
  const { step } = given;
  const situation = given.situationFor("disable");
  const result = step.task?.result;
  // The work goes on while a Node is replaced, although the drain that was to be made again has failed on that.
  const isExcused = roll.phase === "failed" || (roll.phase === "at-work" && !situation.rabbit.node);
  if (result && result.state !== "done") return store(isExcused ? { task: null } : result);

  switch (roll.phase) {
    case "queued": {
      if (!hasBegun(step) && !result) return null;
      return store({ roll: { ...roll, phase: "going-out" }, begunAt: step.begunAt ?? isoTime(situation.now) });
    }
    case "going-out":
      return hasTask(step) ? null : goingOut(given, roll.before, situation);
    case "at-work":
      return atWork(given, roll, situation);
    case "checking":
      return hasTask(step) ? null : checking(given, roll, situation);
    case "coming-back":
      return comingBack(given, roll, situation);
    case "failed":
      return hasTask(step) ? null : store({ state: "failed", message: `${roll.failure} It stays out.` });
  }
}
