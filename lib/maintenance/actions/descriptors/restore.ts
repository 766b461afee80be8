import { present } from "@/lib/common/collections";
import { hasReasonAnnotations } from "@/lib/model/outages/reason-annotations";
import { isNodeDown } from "@/lib/model/pods/pods";
import { isDrainTaint } from "@/lib/model/pods/taints";
import { isSoftwareReady } from "@/lib/model/rabbits/software";
import * as advice from "@/lib/maintenance/actions/guards/advice";
import type { Situation, Stage } from "@/lib/maintenance/actions/situation";
import { mayEnable, stages, undrainStages } from "@/lib/maintenance/actions/stages";
import type { Descriptor } from "@/lib/maintenance/actions/descriptor";
import * as guards from "@/lib/maintenance/actions/guards/guards";
import { NAMES } from "@/lib/model/actions/names";
import { notedProblems, openFaults } from "@/lib/maintenance/actions/guards/open-faults";

function remaining(situation: Situation<"pods" | "daemons" | "nnfNode">): Stage[] {
  const { rabbit } = situation;
  if (!mayEnable(situation)) return [];
  const drains = rabbit.taints.filter(isDrainTaint);
  // Under NoExecute, pods that still read ready may be about to go.
  const unready = !isSoftwareReady(rabbit) || drains.some(({ effect }) => effect === "NoExecute");
  // A deleted Node takes its taints along, and leaves only the note to tell of the drain.
  const wasDrained = drains.length > 0 || (isNodeDown(rabbit) && hasReasonAnnotations(rabbit.storage, "drain"));
  const disables = wasDrained && unready && !rabbit.disabled;
  const disabled = rabbit.disabled || disables;
  return present<Stage>([
    disables && { kind: "keep-disabled" },
    ...undrainStages(situation),
    disabled && unready && { wait: "software" },
    (disabled || rabbit.reasonAnnotations.disable !== null) && { kind: "enable" },
  ]);
}

export const restore: Descriptor = {
  ...NAMES.restore,
  guidance:
    "Restore undoes both a drain and a disable. The rabbit stays out of service until its Node and NNF pods are ready.",
  nothingToDo: "It has nothing to restore.",
  afterCancel: "It stays out of service until someone asks for the restore again.",
  shownAs: "restoring",
  mistakenFor: null,
  offersLaterStart: true,
  button: "everyday",
  isOffered: ({ disabled, taints, hasAnnotations, nodeKnown }) =>
    disabled || taints.some(isDrainTaint) || hasAnnotations || !nodeKnown,
  needsReason: false,
  dangerous: false,
  stages: stages(["pods", "daemons", "nnfNode"], remaining),
  guards: [
    guards.retired,
    guards.nodeUnknown,
    guards.cannotWaitForPods,
    guards.testingMode,
    guards.clearsFence,
    openFaults,
    guards.clearsReason,
    guards.endsUnexplainedOutage,
  ],
  advice: [notedProblems, advice.stillOut, advice.fluxUndrain],
  writes: ["storages", "nodes"],
  cancels: ["disable", "drain", "drain-csi", "roll"],
};
