import { isSoftwareReady } from "@/lib/model/rabbits/software";
import { isDrainTaint } from "@/lib/model/pods/taints";
import * as advice from "@/lib/maintenance/actions/guards/advice";
import { info } from "@/lib/maintenance/actions/guards/findings";
import { will } from "@/lib/maintenance/actions/situation";
import { stages, undrainStages } from "@/lib/maintenance/actions/stages";
import type { Descriptor } from "@/lib/maintenance/actions/descriptor";
import * as guards from "@/lib/maintenance/actions/guards/guards";
import * as reasonGuards from "@/lib/maintenance/actions/guards/reasons";
import { NAMES } from "@/lib/model/actions/names";
import { notedProblems, openFaults } from "@/lib/maintenance/actions/guards/open-faults";

const fluxMayBeEarly: advice.Advice = ({ rabbit }, left) =>
  will(left, "undrain") &&
  !rabbit.disabled &&
  !isSoftwareReady(rabbit) &&
  info("no-hold", "Flux may get it before its NNF pods are back. Restore holds it until they are.");

export const undrain: Descriptor = {
  ...NAMES.undrain,
  guidance: "Undrain removes the drain taints at once, even while the rabbit is off, and leaves it disabled if it is.",
  nothingToDo: "It has no drain to remove.",
  afterCancel: "It stays out of service until someone asks for the undrain again.",
  shownAs: null,
  mistakenFor: null,
  offersLaterStart: true,
  button: "menu",
  isOffered: ({ taints, nodeKnown }) => taints.some(isDrainTaint) || !nodeKnown,
  needsReason: false,
  dangerous: false,
  stages: stages([], undrainStages),
  guards: [
    guards.retired,
    guards.nodeUnknown,
    guards.testingMode,
    openFaults,
    reasonGuards.clearsReason,
    reasonGuards.endsUnexplainedOutage,
  ],
  advice: [notedProblems, advice.stillOut, fluxMayBeEarly, advice.fluxUndrain],
  writes: ["storages", "nodes"],
  cancels: ["drain", "drain-csi", "roll"],
};
