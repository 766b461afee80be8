// What a maintenance has left half done on a rabbit, or waits for a person to do.
import { present } from "@/lib/common/collections";
import { plural } from "@/lib/common/words";
import { type PodObject, readyCondition } from "@/lib/model/objects/objects";
import { holdOf } from "@/lib/model/outages/holds";
import { isClearable, isNodeDown, isOverdue, lingeringCause, terminatingPods } from "@/lib/model/pods/pods";
import { EVICT_TAINT, hasTaint, WAITING_TAINT } from "@/lib/model/pods/taints";
import { isHalfDrained, isWithheld, STATUS_LAG } from "@/lib/model/rabbits/condition";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import { asRaised, CHORE, FAULT, type ChecksOf, type Extent } from "@/lib/model/problems/check";
import type { RabbitFacts } from "@/lib/model/problems/facts";
import { hasBeenRead } from "@/lib/model/problems/problem";
import {
  controllerRemedy,
  DISABLED_BY_FLUX_REMEDY,
  jobOnDrainedRemedy,
  withRemedy,
} from "@/lib/model/problems/remedies";

/** The time by which NNF should have updated the status, after the last change to `spec.state`, the taints or Ready. */
export function statusDueAt({ storage, node }: Rabbit): number {
  const times = [storage.stateWriter?.time, node?.taintsWriter?.time, node && readyCondition(node)?.since];
  return Math.max(0, ...times.map((time) => (time ? Date.parse(time) : 0))) + STATUS_LAG;
}

/**
 * What the rabbit truly is ("disabled"), if the Storage's status says otherwise, or null. The tests follow the order in
 * which NNF decides the status: disabled, fenced, offline, drained.
 */
function contradiction(rabbit: Rabbit): string | null {
  const { status } = rabbit.storage;
  if (rabbit.disabled) return status === "Disabled" ? null : "disabled";
  if (status === "Disabled") return "enabled";
  if (!rabbit.node || rabbit.fenced) return null;
  if (isNodeDown(rabbit)) return status === "Ready" ? "offline" : null;
  if (rabbit.drained) return status === "Ready" ? "drained" : null;
  return status === "Drained" ? "not drained" : null;
}

/**
 * Whether the Storage is annotated as drained, but the Node has been registered again since, which loses its taints.
 */
function lostItsDrain({ node, drained, reasonAnnotations: { drain } }: Rabbit): boolean {
  if (!node || drained || !drain?.since) return false;
  return drain.stamp?.nodeUid ? drain.stamp.nodeUid !== node.uid : Date.parse(node.created) > Date.parse(drain.since);
}

/**
 * How long a pod must be overdue to count as stuck. A kubelet removes a stopped pod by deleting it with no grace
 * period, so every pod is overdue for a moment.
 */
const LAST_DELETE = 3000;

const overduePods = ({ rabbit, now }: RabbitFacts) => terminatingPods(rabbit).filter((pod) => isOverdue(pod, now));

function lingeringRemedy(rabbit: Rabbit, overdue: PodObject[]): string {
  if (overdue.length === 0) return "Its pods cannot be read at the moment.";
  const clearable = overdue.filter((pod) => isClearable(rabbit, pod)).length;
  const unclearable = overdue.find((pod) => !isClearable(rabbit, pod));
  const harmless = rabbit.node ? "will go at power-on, or you can clear" : "can be cleared";
  if (!unclearable) {
    const [they, them] = clearable === 1 ? ["It", "it"] : ["They", "them"];
    return `${they} ${harmless}${rabbit.node ? ` ${them}` : ""}.`;
  }
  const cause = lingeringCause(rabbit, unclearable);
  if (overdue.length === 1) return cause;
  return `${clearable > 0 ? `You can clear ${clearable} of them, but not` : "One is"} ${unclearable.name}. ${cause}`;
}

/**
 * In the `parts` of "work-failed", marks that only a roll's recovery check can show the rabbit mended. The text is
 * stored, so it may not change.
 */
export const THE_CHECK = "the check";

function failedWorkRemedy({ rabbit }: RabbitFacts, failure: Extent): string {
  const isUncheckable = rabbit.drained && failure.parts.includes(THE_CHECK);
  return present([
    !isWithheld(rabbit) && "Disable it, as Flux can send it jobs.",
    !hasBeenRead(failure) && "Find out how far the work got, and acknowledge this before a power-off.",
    `Either repair the rabbit and close this problem, or ${isUncheckable ? "undrain it and " : ""}roll it again.`,
    "Then restore it.",
  ]).join(" ");
}

export const MAINTENANCE_CHECKS = {
  "needs-answer": {
    ...CHORE,
    needs: "nothing",
    isOfOperation: true,
    look: ({ asking }) => (asking ? { text: `${asking.request} needs an answer`, parts: asking.questions } : "absent"),
    isUrgent: () => true,
    remedy({ asking }) {
      const who = asking?.notBy && `As it needed approval, someone other than ${asking.notBy} must answer.`;
      return present([asking?.words, "Answer or cancel it under Operations.", who]).join(" ");
    },
  },
  "job-on-drained": {
    ...CHORE,
    holdsUpDrain: true,
    isCuredOnTheSpot: true,
    look({ rabbit: { drained, jobs, node } }) {
      if (jobs?.length === 0) return "absent";
      // Without the Node's taints there is no telling, as the status Disabled or Offline would hide a drain.
      if (!drained) return node ? "absent" : "unseen";
      if (jobs === null) return "unseen";
      return { text: `Drained with ${plural(jobs.length, "active job")}`, parts: jobs.map(({ workflow }) => workflow) };
    },
    // Not urgent while Warren's own drain has evicted nothing yet, as that drain removes its taint to let the job run.
    isUrgent: ({ rabbit, known }) => !known.backingOut || hasTaint(rabbit.taints, EVICT_TAINT),
    remedy: ({ rabbit }) => jobOnDrainedRemedy(rabbit),
    toDependents: () => "is drained",
  },
  "half-drained": {
    ...CHORE,
    holdsUpDrain: true,
    look({ rabbit, policy, known }, open) {
      if (isHalfDrained(rabbit, policy, known) && (open || rabbit.jobs?.length === 0))
        return { text: "Half drained: NNF's pods are still on it" };
      const isHidden = rabbit.pods === null || isNodeDown(rabbit) || known.draining || known.returning;
      return !rabbit.nodeKnown || (rabbit.drained && isHidden) ? "unseen" : "absent";
    },
    remedy: () => "Drain it to finish, or restore it to undo.",
  },
  "waiting-taint-left": {
    ...CHORE,
    look({ rabbit, known }) {
      if (!hasTaint(rabbit.taints, WAITING_TAINT)) return rabbit.nodeKnown ? "absent" : "unseen";
      return known.inHand ? "unseen" : { text: "Marked as waiting, but no operation is" };
    },
    remedy: ({ rabbit }) => ({
      words: "Unless another Warren has it queued, run:",
      command: `kubectl taint nodes ${rabbit.name} ${WAITING_TAINT.key}-`,
    }),
  },
  "lost-drain": {
    ...CHORE,
    look({ rabbit }) {
      if (lostItsDrain(rabbit)) return { text: "Its Node registered again and lost its drain" };
      return rabbit.node || !rabbit.reasonAnnotations.drain ? "absent" : "unseen";
    },
    isUrgent: ({ rabbit }) => !rabbit.disabled,
    remedy: () => "Drain it again, or restore it if the work is done.",
  },
  "status-lags": {
    ...CHORE,
    holdsUpDrain: true,
    look({ rabbit, now }, open) {
      const intent = contradiction(rabbit);
      // Without the Node, there is no telling whether the status Ready is right for a rabbit that is enabled.
      const cannotTell = !rabbit.node && !rabbit.disabled && rabbit.storage.status === "Ready";
      if (!intent) return cannotTell ? "unseen" : "absent";
      if (!open && now < statusDueAt(rabbit)) return "unseen";
      return { text: `It is ${intent}, but Flux still sees ${rabbit.storage.status}` };
    },
    // A controller that is down is an urgent problem of its own, for all rabbits at once.
    isUrgent: ({ rabbit, downController }) => rabbit.storage.status === "Ready" && !downController,
    remedy({ rabbit, downController }) {
      if (downController) return withRemedy("NNF's controller is down.", controllerRemedy(downController));
      return rabbit.storage.testing
        ? "Set its Storage's spec.mode to Live."
        : "Check the nnf-sos controller and the rabbit's NnfNode.";
    },
  },
  "disabled-by-flux": {
    ...CHORE,
    look(facts) {
      const hold = holdOf("disable", facts.rabbit, facts);
      if (!hold?.byFlux) return "absent";
      // If someone else disabled it before Flux did, `since` is the time of their disable, so it is not used.
      return {
        text: "Flux disabled it and will not enable it again",
        began: (hold.origin === "flux" && hold.since) || undefined,
      };
    },
    remedy: () => DISABLED_BY_FLUX_REMEDY,
  },
  "lingering-pods": {
    ...CHORE,
    holdsUpDrain: true,
    look(facts) {
      if (facts.rabbit.pods === null) return "unseen";
      const overdue = overduePods(facts);
      if (overdue.length === 0) return "absent";
      const [began] = present(overdue.map(({ graceEnds }) => graceEnds)).sort();
      const text = `${plural(overdue.length, "pod")} stuck in Terminating`;
      return { text, parts: overdue.map(({ name }) => name), began, patience: LAST_DELETE };
    },
    remedy: (facts) => lingeringRemedy(facts.rabbit, overduePods(facts)),
  },
  "work-failed": {
    ...FAULT,
    needs: "nothing",
    posted: "always",
    needsClosing: true,
    isUnfinishedWork: true,
    holdsUpDrain: true,
    look: asRaised,
    remedy: failedWorkRemedy,
    toDependents: null,
  },
  "work-unreported": {
    ...CHORE,
    needs: "nothing",
    posted: "always",
    isOfOperation: true,
    holdsUpDrain: true,
    // No problem while a worker says that the command is running, as that worker will report its end.
    look: ({ unreportedWork: work, run }) =>
      work && run?.state !== "running"
        ? { text: "Its roll has ended with its work unreported", parts: [work.operation] }
        : "absent",
    remedy: ({ rabbit, unreportedWork }, { parts: [operation] }) => ({
      words: `${unreportedWork ? `The work was begun by ${unreportedWork.by}. ` : ""}Its command may still be running, so do not power it off. If no client is left to report the end, find out how it went. Then run this, or with --outcome done:`,
      command: `warren work ${operation} ${rabbit.name} --outcome failed`,
    }),
  },
  reported: {
    ...CHORE,
    needs: "nothing",
    isKnownOnceOut: true,
    needsClosing: true,
    look: asRaised,
    remedy: () => "Warren cannot see this one. Close it once it is dealt with.",
  },
} satisfies ChecksOf<"rabbit">;
