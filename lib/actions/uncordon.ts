import * as advice from "./advice";
import { only } from "./stages";
import type { Descriptor } from "./descriptor";
import * as guards from "./guards";
import { NAMES } from "./names";

export const uncordon: Descriptor = {
  ...NAMES.uncordon,
  guidance: "This lets Kubernetes' scheduler place pods again.",
  nothingToDo: "It is not cordoned.",
  button: "menu",
  isOffered: ({ states, nodeKnown }) => states.includes("cordoned") || !nodeKnown,
  direction: "back",
  needsReason: false,
  dangerous: false,
  stages: only("uncordon", ({ rabbit }) => rabbit.node?.cordoned),
  guards: [guards.retired, guards.nodeUnknown],
  advice: [advice.fluxIgnoresCordon],
  writes: ["nodes"],
  cancels: ["cordon"],
};
