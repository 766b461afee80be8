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
import * as reasonGuards from "@/lib/maintenance/actions/guards/reasons";
import { NAMES } from "@/lib/model/actions/names";
import { notedProblems, openFaults } from "@/lib/maintenance/actions/guards/open-faults";

/**
 * Flux gets a rabbit as soon as it is neither drained nor disabled, even if NNF's pods are not back yet. So a restore
 * keeps it disabled, lifts the drain, waits for the pods, and enables it last.
 */
function remaining(situation: Situation<"pods" | "daemons" | "nnfNode">): Stage[] {
  const { rabbit } = situation;
  if (!mayEnable(situation)) return [];
  const drains = rabbit.taints.filter(isDrainTaint);
  // While a NoExecute taint is on, pods that still read as ready may be about to be evicted.
  const unready = !isSoftwareReady(rabbit) || drains.some(({ effect }) => effect === "NoExecute");
  // A deleted Node takes its taints with it. The reason annotations on the Storage are then the only sign of a drain.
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
  isOffered: ({ disabled, taints, hasNotes, nodeKnown }) =>
    disabled || taints.some(isDrainTaint) || hasNotes || !nodeKnown,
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
    reasonGuards.clearsReason,
    reasonGuards.endsUnexplainedOutage,
  ],
  advice: [notedProblems, advice.stillOut, advice.fluxUndrain],
  writes: ["storages", "nodes"],
  cancels: ["disable", "drain", "drain-csi", "roll"],
};
