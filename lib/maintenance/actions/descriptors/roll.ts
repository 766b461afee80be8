import { present } from "@/lib/common/collections";
import { hasFirmware } from "@/lib/model/hardware/drives";
import type { DrainPolicy } from "@/lib/model/rabbits/rabbit";
import * as advice from "@/lib/maintenance/actions/guards/advice";
import { areComputesDue, computesStages, computesOutOfReach } from "@/lib/maintenance/actions/guards/computes";
import { disable } from "./disable";
import { drain } from "./drain";
import { info, routine } from "@/lib/maintenance/actions/guards/findings";
import { asPart, type Situation, type Stage, will } from "@/lib/maintenance/actions/situation";
import { stages } from "@/lib/maintenance/actions/stages";
import type { Descriptor } from "@/lib/maintenance/actions/descriptor";
import type { Guard } from "@/lib/maintenance/actions/guards/guard";
import * as guards from "@/lib/maintenance/actions/guards/guards";
import * as reasonGuards from "@/lib/maintenance/actions/guards/reasons";
import { NAMES } from "@/lib/model/actions/names";
import { openFaults } from "@/lib/maintenance/actions/guards/open-faults";

/** The plain action with which a roll takes a rabbit out. */
export const wayOut = ({ nodeTaint }: DrainPolicy) => (nodeTaint ? "drain" : "disable");

function goingOut(situation: Situation): Stage[] {
  const action = wayOut(situation.policy);
  return { drain, disable }[action].stages.remaining(asPart(action, situation));
}

/**
 * A roll's stages are only for its preview. The engine never runs them: the roll controller (lib/maintenance/rolls)
 * asks the engine for one plain action after another.
 */
function remaining(situation: Situation): Stage[] {
  const { rabbit, request, policy } = situation;
  if (request.expectFirmware && hasFirmware(rabbit, request.expectFirmware)) return [];
  const undrains = policy.nodeTaint && !rabbit.drained;
  return present<Stage>([
    ...goingOut(situation),
    !policy.nodeTaint && rabbit.jobs?.length !== 0 && { wait: "jobs" },
    ...(policy.nodeTaint || areComputesDue(situation) ? [] : computesStages(situation)),
    { wait: "safe" },
    { wait: "work" },
    undrains && { kind: "undrain" },
    undrains && { kind: "clear-drain-note" },
    !rabbit.drained && { wait: "check" },
    !rabbit.drained && { wait: "healthy" },
    !rabbit.disabled && { kind: "enable" },
  ]);
}

/** Runs a guard as it would run for the roll's drain or disable, and only on a rabbit that the roll acts on. */
const onTheWayOut = (inner: Guard): Guard => ({
  ...inner,
  find: (situation, left) => (left.length > 0 ? inner.find(asPart(wayOut(situation.policy), situation), left) : null),
});

const idleGoFirst: advice.Advice = ({ rabbit }, left) =>
  Boolean(rabbit.jobs?.length) &&
  left.length > 0 &&
  routine(
    "waits-for-jobs",
    "It is busy, so idle rabbits go before it. In its turn it is disabled, and drained once its jobs have finished.",
  );

const staysOut: advice.Advice = ({ rabbit }, left) => {
  if (left.length === 0) return false;
  if (rabbit.drained)
    return info(
      "still-out",
      "It is drained already. The roll leaves it drained, and so cannot check it after the work.",
    );
  return !will(left, "enable") && info("still-out", "It is disabled already, and the roll leaves it disabled.");
};

export const roll: Descriptor = {
  ...NAMES.roll,
  guidance:
    "A roll takes each rabbit in turn through a drain, your work, a check and a restore. It stops if a rabbit does not come back well.",
  nothingToDo: "Its drives have that firmware already.",
  afterCancel: "Restore undoes that.",
  shownAs: null,
  mistakenFor: null,
  offersLaterStart: true,
  button: "batch",
  isOffered: ({ states }) => !states.includes("no-node"),
  needsReason: true,
  dangerous: true,
  stages: stages(["jobs", "pods", "daemons", "nnfNode"], remaining),
  guards: [
    guards.retired,
    guards.nodeUnknown,
    guards.podsNeeded,
    ...[
      guards.noNode,
      guards.jobsNeeded,
      guards.persistentStorage,
      guards.evictsOtherPods,
      guards.testingMode,
      reasonGuards.replacesReason,
    ].map(onTheWayOut),
    openFaults,
  ],
  advice: [idleGoFirst, advice.otherStorage, staysOut, computesOutOfReach, advice.fluxUndrain],
  writes: ["storages", "nodes", "evictions"],
  cancels: [],
};
