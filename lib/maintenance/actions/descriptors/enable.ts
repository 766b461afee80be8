import * as advice from "@/lib/maintenance/actions/guards/advice";
import type { Situation } from "@/lib/maintenance/actions/situation";
import { mayEnable, only } from "@/lib/maintenance/actions/stages";
import type { Descriptor } from "@/lib/maintenance/actions/descriptor";
import * as guards from "@/lib/maintenance/actions/guards/guards";
import * as reasonGuards from "@/lib/maintenance/actions/guards/reasons";
import { NAMES } from "@/lib/model/actions/names";
import { notedProblems, openFaults } from "@/lib/maintenance/actions/guards/open-faults";

/** A rabbit that is enabled already can still have the reason annotations of an earlier disable to clear. */
function isNeeded(situation: Situation<never>): boolean {
  const { disabled, reasonAnnotations } = situation.rabbit;
  return (disabled || Boolean(reasonAnnotations.disable)) && mayEnable(situation);
}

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
  stages: only("enable", isNeeded),
  guards: [
    guards.retired,
    guards.testingMode,
    guards.clearsFence,
    openFaults,
    reasonGuards.clearsReason,
    reasonGuards.endsUnexplainedOutage,
  ],
  advice: [notedProblems, advice.stillOut, advice.fluxUndrain],
  writes: ["storages"],
  // A drain keeps the rabbit disabled while it waits for jobs, and a restore while it waits for NNF's pods. So an
  // enable contradicts both.
  cancels: ["disable", "drain", "drain-csi", "restore", "roll"],
};
