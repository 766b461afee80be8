import { isSoftwareReady } from "@/lib/model/rabbits/software";
import { isDrainTaint } from "@/lib/model/pods/taints";
import * as advice from "./advice";
import { info } from "./findings";
import { will } from "./situation";
import { stages, undrainStages } from "./stages";
import type { Descriptor } from "./descriptor";
import * as guards from "./guards";
import { NAMES } from "./names";
import { notedProblems, openFaults } from "./open-faults";

const fluxMayBeEarly: advice.Advice = ({ rabbit }, left) =>
  will(left, "undrain") &&
  !rabbit.disabled &&
  !isSoftwareReady(rabbit) &&
  info("no-hold", "Flux may get it before its NNF pods are back. Restore holds it until they are.");

export const undrain: Descriptor = {
  ...NAMES.undrain,
  guidance: "Undrain removes the drain taints at once, even while the rabbit is off, and leaves it disabled if it is.",
  nothingToDo: "It has no drain to remove.",
  button: "menu",
  isOffered: ({ taints, nodeKnown }) => taints.some(isDrainTaint) || !nodeKnown,
  direction: "back",
  needsReason: false,
  dangerous: false,
  stages: stages([], undrainStages),
  guards: [
    guards.retired,
    guards.nodeUnknown,
    guards.testingMode,
    openFaults,
    guards.clearsReason,
    guards.endsUnexplainedOutage,
  ],
  advice: [notedProblems, advice.stillOut, fluxMayBeEarly, advice.fluxUndrain],
  writes: ["storages", "nodes"],
  cancels: ["drain", "drain-csi", "roll"],
};
