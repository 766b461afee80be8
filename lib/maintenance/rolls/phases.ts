// What a roll does next with one of its rabbits. The phases are queued, going-out, at-work, checking and coming-back,
// or else failed. A roll disables the rabbit first and enables it last, so that neither a Node that loses its taints
// nor a failed recovery check can give it to Flux.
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

/**
 * The roll controller's next move for a step:
 * - "wait": show what the step waits for.
 * - "store": store a new phase, a new task for the engine, or the step's end.
 * - "end-work": a reboot has ended the work.
 * - "final-check": the recovery check has passed on the cache, and must be repeated on a fresh read.
 * - null: nothing, as the engine is busy with the step's task, or the step is still queued.
 */
export type Next =
  | ReturnType<typeof waitFor>
  | { next: "store"; changes: Changes }
  | { next: "end-work"; roll: Worked }
  | { next: "final-check" }
  | null;

export type PhaseFacts = {
  step: Step;
  /** The situation that the engine would see, if the step were given a task with this action. */
  situationFor: (action: Task["action"]) => Situation;
  /** A fresh read has found the rabbit safe to power off. */
  confirmedSafe: boolean;
  check: () => RecoveryCheck;
  /** The time on the monotonic clock. */
  elapsed: number;
};

const store = (changes: Changes): Next => ({ next: "store", changes });

/** Gives the engine a task with this action, unless the action has nothing to do. */
function askIfNeeded({ step, situationFor }: PhaseFacts, action: Task["action"]): Next {
  return remainingStages(situationFor(action)).length > 0 ? store(taskFor(step, action)) : null;
}

function waitToBeSafe(situation: Situation): Next {
  const { rabbit } = situation;
  if (rabbit.jobs?.length) return waitForJobs(situation);
  if (isNodeDown(rabbit)) return waitFor("software", "its Node to be Ready");
  return waitFor("safe", "its pods to go, and a last look that it is safe to power off");
}

const isSafe = ({ confirmedSafe }: PhaseFacts, { rabbit, policy }: Situation) =>
  confirmedSafe && looksSafeToPowerOff(rabbit, policy);

function goingOut(given: PhaseFacts, before: Worked["before"], situation: Situation): Next {
  const { rabbit, policy } = situation;
  const task = askIfNeeded(given, wayOut(policy));
  if (task) return task;
  if (!isSafe(given, situation)) return waitToBeSafe(situation);
  // The reason annotations do not prove that the drain is this roll's: a second Warren may have set the taint just as
  // this one wrote them. So the step must have set a taint too.
  const hasTainted = will(given.step.made, "stop-jobs") || will(given.step.made, "drain");
  const work = {
    boot: rabbit.node?.bootId ?? null,
    nnfVersion: (!rabbit.drained && rabbit.nnfNode?.resourceVersion) || null,
    // The roll never lifts someone else's drain. That keeps NNF's pods off, so there can be no recovery check.
    staysDrained: rabbit.drained && !(hasTainted && isOwn(situation, "drain")),
  };
  return store(entering({ phase: "at-work", before, work }));
}

/**
 * Scripts start their work when a step waits for "work". So that wait is given only while the rabbit is safe to power
 * off, or is off already.
 */
function atWork(given: PhaseFacts, roll: Worked, situation: Situation): Next {
  const { rabbit, request, policy } = situation;
  // A reboot ends only work that no script has taken on. A script may have more to do after the reboot, and only the
  // script can say how that went.
  const endsAtReboot = request.workEnds === "reboot" && !given.step.workStarted && !given.step.operation.client;
  if (endsAtReboot && hasRebooted(rabbit, roll) && !isNodeDown(rabbit)) return { next: "end-work", roll };
  if (hasTask(given.step)) return null;
  // A Node that is replaced during the work is gone for a while, and comes back with no taints. It is drained again.
  const task = rabbit.node && askIfNeeded(given, wayOut(policy));
  if (task) return task;
  if (!isSafe(given, situation) && !isNodeDown(rabbit)) return waitToBeSafe(situation);
  const run = given.step.workStarted?.run;
  if (run ?? request.run) return waitFor("work", `its command to ${run ? "end" : "begin"}`);
  return waitFor("work", endsAtReboot ? "the work, and the reboot that ends it" : "word that the work is done");
}

function checking(given: PhaseFacts, roll: Worked, { rabbit, request }: Situation): Next {
  const { step, check, elapsed } = given;
  if (roll.work.staysDrained) return store({ ...taskFor(step, "enable"), roll: { ...roll, phase: "coming-back" } });
  const awaitsReboot = request.expectReboot === true && !hasRebooted(rabbit, roll);
  if (awaitsReboot !== (roll.awaitsPowerCycle ?? false))
    return store({ roll: { ...roll, awaitsPowerCycle: awaitsReboot } });
  // The rabbit stays drained until its power cycle. After that it is undrained, so that NNF's pods can start.
  const undrain = !awaitsReboot && askIfNeeded(given, "undrain");
  if (undrain) return undrain;
  const reboot = isNodeDown(rabbit) ? "it to come up after it went down" : "a power cycle";
  const verdict = awaitsReboot ? check().waitFor(reboot, elapsed) : check().look(rabbit, roll, elapsed);
  if (verdict.next === "fail") return store(failing(step, verdict.failure));
  return verdict.next === "pass" ? { next: "final-check" } : verdict;
}

function comingBack({ step, check }: PhaseFacts, roll: Worked, { rabbit }: Situation): Next {
  const { task, made, pending } = step;
  if (hasTask(step)) {
    // If the rabbit relapses before the engine has enabled it, the task is taken away and the recovery check goes on.
    const mayBeEnabled = pending !== null || will(made.slice(task?.from), "enable") || !rabbit.disabled;
    const cannotRecheck = roll.work.staysDrained || mayBeEnabled;
    return cannotRecheck || check().isStillWell(rabbit, roll) ? null : store(entering({ ...roll, phase: "checking" }));
  }
  const left = present([
    rabbit.disabled && !will(made.slice(task?.from), "enable") && "disabled",
    rabbit.drained && "drained",
  ]);
  const unchecked = roll.work.staysDrained ? " It was not checked." : "";
  const message = left.length > 0 ? `It stays ${listed(left)}, as that was not this roll's doing.${unchecked}` : null;
  return store({ state: "done", message });
}

export function nextFor(given: PhaseFacts, roll: RollState): Next {
  const { step } = given;
  const situation = given.situationFor("disable");
  const result = step.task?.result;
  // A task that failed or was cancelled ends the step in the same way, with two exceptions. In the phase "failed" the
  // task only wrote the failure as the reason. And during the work a repeated drain fails while the Node is being
  // replaced, which must not end the work.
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
