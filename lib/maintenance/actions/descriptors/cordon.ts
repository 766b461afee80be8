import * as advice from "@/lib/maintenance/actions/guards/advice";
import { only } from "@/lib/maintenance/actions/stages";
import type { Descriptor } from "@/lib/maintenance/actions/descriptor";
import * as guards from "@/lib/maintenance/actions/guards/guards";
import { NAMES } from "@/lib/model/actions/names";

export const cordon: Descriptor = {
  ...NAMES.cordon,
  guidance: "A cordon keeps Kubernetes' scheduler from placing new pods.",
  nothingToDo: "It is already cordoned.",
  afterCancel: "Uncordon undoes that.",
  shownAs: null,
  mistakenFor: null,
  offersLaterStart: true,
  button: "menu",
  isOffered: ({ states }) => !states.includes("cordoned") && !states.includes("no-node"),
  needsReason: true,
  dangerous: false,
  stages: only("cordon", ({ rabbit }) => !rabbit.node?.cordoned),
  guards: [guards.retired, guards.nodeUnknown, guards.noNode],
  advice: [advice.otherStorage, advice.fluxIgnoresCordon],
  writes: ["nodes"],
  cancels: ["uncordon"],
};
