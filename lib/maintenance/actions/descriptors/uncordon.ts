import * as advice from "@/lib/maintenance/actions/guards/advice";
import { only } from "@/lib/maintenance/actions/stages";
import type { Descriptor } from "@/lib/maintenance/actions/descriptor";
import * as guards from "@/lib/maintenance/actions/guards/guards";
import { NAMES } from "@/lib/model/actions/names";

export const uncordon: Descriptor = {
  ...NAMES.uncordon,
  guidance: "This lets Kubernetes' scheduler place pods again.",
  nothingToDo: "It is not cordoned.",
  afterCancel: "It stays out of service until someone asks for the uncordon again.",
  shownAs: null,
  mistakenFor: null,
  offersLaterStart: true,
  button: "menu",
  isOffered: ({ states, nodeKnown }) => states.includes("cordoned") || !nodeKnown,
  needsReason: false,
  dangerous: false,
  stages: only("uncordon", ({ rabbit }) => rabbit.node?.cordoned),
  guards: [guards.retired, guards.nodeUnknown],
  advice: [advice.fluxIgnoresCordon],
  writes: ["nodes"],
  cancels: ["cordon"],
};
