// Whether the rabbit is there at all: its Storage, its Node, and its coming back.
import { duration, listed, plural } from "@/lib/common/words";
import { readyCondition } from "@/lib/model/objects/objects";
import { hasCrashed } from "@/lib/model/outages/holds";
import { isNodeDown, isNodeSilent, whyNotReady } from "@/lib/model/pods/pods";
import { isPowerOff, isWithheld } from "@/lib/model/rabbits/condition";
import { missingSoftware } from "@/lib/model/rabbits/software";
import { type Answer, CHORE, FAULT, type ChecksOf } from "@/lib/model/problems/check";
import type { RabbitFacts } from "@/lib/model/problems/facts";
import type { Code, Problem } from "@/lib/model/problems/problem";
import { downRemedy } from "@/lib/model/problems/remedies";
import { loopingPods } from "./software-checks";

/** How long a rabbit's going down unplanned counts towards "flapping". */
export const DOWNS_COUNT_FOR = 24 * 3_600_000;
const DOWNS_OF_FLAPPING = 3;
/** A kubelet says that it is not Ready for a while as it shuts down, and again as it starts. */
const BOOT_TIME = 5 * 60_000;
/**
 * In the `parts` of "offline", marks that the rabbit was switched off as planned, and became a problem only because it
 * has since been put back or given a job. The text is stored, so it may not change.
 */
export const SWITCHED_OFF = "switched off";

/**
 * The problems that can explain why a rabbit does not come back. "not-back" is needed besides these, because they may
 * be acknowledged already, and would then alert nobody that a restore is stuck.
 */
const WHY_IT_IS_NOT_UP: Code[] = [
  "offline",
  "no-node",
  "ready-without-node",
  "nnf-kept-off",
  "out-of-service-taint",
  "nnf-not-running",
  "crash-loop",
  "unhealthy",
];

function lookAtNode(facts: RabbitFacts, open: Problem | undefined): Answer {
  const { rabbit } = facts;
  if (!rabbit.node) return "unseen";
  if (!isNodeDown(rabbit)) return "absent";
  const began = readyCondition(rabbit.node)?.since ?? null;
  const wasSwitchedOff = open ? open.parts.includes(SWITCHED_OFF) : !hasCrashed(rabbit, facts);
  const parts = wasSwitchedOff ? [SWITCHED_OFF] : [];
  const isExplained = !open && wasSwitchedOff && isPowerOff(rabbit);
  const cause = whyNotReady(rabbit);
  if (cause !== null)
    return {
      text: `Its Node is not Ready: ${cause}`,
      harm: "stops-jobs",
      // A kubelet that stays not Ready for longer than a boot takes is a fault, even on a rabbit that was taken out.
      parts: isExplained ? [] : parts,
      began,
      patience: isExplained ? BOOT_TIME : 0,
    };
  if (isExplained) return "absent";
  const jobs = rabbit.jobs?.length;
  if (!open && isWithheld(rabbit) && jobs === undefined) return "unseen";
  const ifOpenToFlux = wasSwitchedOff ? "although it has been put back" : "and nobody took it out";
  const ifIdle = wasSwitchedOff ? "and has not been switched on again" : "and that was not planned";
  const ifTakenOut = jobs ? `with ${plural(jobs, "active job")}` : ifIdle;
  const text = `Offline, ${isWithheld(rabbit) ? ifTakenOut : ifOpenToFlux}`;
  // After a planned power-off, `began` is left out so that reports do not count those hours towards this fault.
  return { text, harm: "stops-jobs", parts, began: wasSwitchedOff ? null : began };
}

/**
 * The check behind both codes for a lost Node: "ready-without-node" (`whenReady`) if the status read Ready when the
 * Node went, and "no-node" if not. Whichever opened stays until the Node is back, even if the status changes.
 */
function lookForNode({ rabbit, problems }: RabbitFacts, open: Problem | undefined, whenReady: boolean): Answer {
  if (!rabbit.nodeKnown) return "unseen";
  if (rabbit.node) return "absent";
  const readsReady = rabbit.storage.status === "Ready";
  const isEitherOpen = problems.some(({ code }) => code === "no-node" || code === "ready-without-node");
  const isExplained = isWithheld(rabbit) && !rabbit.jobs?.length;
  if (!open && (isEitherOpen || isExplained || readsReady !== whenReady)) return "absent";
  const ifNotTakenOut = readsReady ? "yet Flux keeps sending it jobs" : "and nobody took it out";
  const text = isWithheld(rabbit) ? "It has no Node" : `It has no Node, ${ifNotTakenOut}`;
  return { text, harm: "stops-jobs" };
}

function notBackRemedy({ rabbit, problems, awaitedSince }: RabbitFacts): string {
  // A drain hides the problem that is the cause, so on a drained rabbit an unseen one will do. A drained rabbit may
  // also be off on purpose, so it gets no advice to check its power.
  const cause = problems.find(({ code, seen }) => (seen || rabbit.drained) && WHY_IT_IS_NOT_UP.includes(code));
  const toKeepOut = awaitedSince ? " The restore goes on once it is up, so cancel that to keep it out." : "";
  if (isNodeSilent(rabbit) && !rabbit.drained) return `Check its power, its console and its network.${toKeepOut}`;
  if (cause) return `Mend the cause: ${cause.text}.${toKeepOut}`;
  if (rabbit.drained) return "Its Events may say what kept it from coming up.";
  const lacks = listed(missingSoftware(rabbit));
  return `${lacks && `It waits for ${lacks}. `}Its pods, their logs and its Events say what keeps NNF from starting.${toKeepOut}`;
}

export const NODE_CHECKS = {
  "storage-missing": {
    ...CHORE,
    needs: "view",
    look: ({ rabbit }) => (rabbit.missing ? { text: "Its Storage is missing", harm: "stops-jobs" } : "absent"),
    isUrgent: () => true,
    remedy: () =>
      "Flux hears nothing more of it. Check the nnf-sos controller, which makes one for each rabbit. If it has left the fleet, take it out of the SystemConfiguration and delete its Node.",
    toDependents: () => "is missing",
  },
  "no-node": {
    ...FAULT,
    look: (facts, open) => lookForNode(facts, open, false),
    remedy: ({ rabbit }) => downRemedy(rabbit),
    toDependents: () => "is offline",
  },
  "ready-without-node": {
    ...FAULT,
    look: (facts, open) => lookForNode(facts, open, true),
    remedy: ({ rabbit }) => (rabbit.disabled ? downRemedy(rabbit) : "Disable it until the Node registers again."),
    toDependents: () => "is offline",
  },
  offline: {
    ...FAULT,
    holdsUpDrain: true,
    look: lookAtNode,
    remedy: ({ rabbit }) => downRemedy(rabbit),
    toDependents: () => "is offline",
  },
  "not-back": {
    ...FAULT,
    posted: "always",
    look(facts, open) {
      const { rabbit, awaitedSince, comeUpWithin } = facts;
      if (!rabbit.nodeKnown) return "unseen";
      const missing = missingSoftware(rabbit);
      // Pods that cannot be read, or are about to be evicted or to crash again, do not show that it is back.
      const mayNotLast = rabbit.pods === null || rabbit.drained || loopingPods(facts).length > 0;
      if (missing.length === 0) return mayNotLast ? "unseen" : "absent";
      if (!open && awaitedSince === null) return "absent";
      if (rabbit.drained) return "unseen";
      const text = `Not back ${duration(comeUpWithin)} after its restore`;
      return { text, harm: "stops-jobs", began: open?.began ?? awaitedSince, patience: comeUpWithin };
    },
    remedy: notBackRemedy,
    toDependents: () => "has not come up",
  },
  flapping: {
    ...FAULT,
    look({ rabbit, downs, now }) {
      const recent = downs.filter((time) => now - time < DOWNS_COUNT_FOR);
      // A rabbit that is off cannot show that it stays up.
      if (recent.length < DOWNS_OF_FLAPPING) return rabbit.nodeKnown && !isNodeDown(rabbit) ? "absent" : "unseen";
      const text = `Keeps going down: ${recent.length} times in a day`;
      return { text, harm: "risks-jobs", parts: recent.map(String) };
    },
    remedy: () =>
      "Flux gives it jobs each time it is back, so keep it disabled. Its history has the Events of each outage. This closes by itself within a day of the last.",
    toDependents: null,
  },
} satisfies ChecksOf<"rabbit">;
