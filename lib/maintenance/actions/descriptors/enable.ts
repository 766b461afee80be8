import * as advice from "@/lib/maintenance/actions/guards/advice";
import { mayEnable, only } from "@/lib/maintenance/actions/stages";
import type { Descriptor } from "@/lib/maintenance/actions/descriptor";
import * as guards from "@/lib/maintenance/actions/guards/guards";
import { NAMES } from "@/lib/model/actions/names";
import { notedProblems, openFaults } from "@/lib/maintenance/actions/guards/open-faults";

export const enable: Descriptor = {
  ...NAMES.enable,
  guidance: "Enable undoes a disable at once, and leaves any drain.",
  nothingToDo: "It is already enabled.",
  afterCancel: "It stays out of service until someone asks for the enable again.",
  shownAs: null,
  mistakenFor: null,
  offersLaterStart: true,
  button: "menu",
  isOffered: ({ disabled }) => disabled,
  needsReason: false,
  dangerous: false,
  stages: only(
    "enable",
    (situation) => (situation.rabbit.disabled || situation.rabbit.reasonAnnotations.disable) && mayEnable(situation),
  ),
  guards: [
    guards.retired,
    guards.testingMode,
    guards.clearsFence,
    openFaults,
    guards.clearsReason,
    guards.endsUnexplainedOutage,
  ],
  advice: [notedProblems, advice.stillOut, advice.fluxUndrain],
  writes: ["storages"],
  // A drain keeps a busy rabbit disabled while it waits, and so does a restore.
  cancels: ["disable", "drain", "drain-csi", "restore", "roll"],
};
