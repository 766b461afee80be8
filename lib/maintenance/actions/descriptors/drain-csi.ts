import type { Taint } from "@/lib/model/objects/objects";
import { CSI_DRAIN_TAINTS, hasTaint } from "@/lib/model/pods/taints";
import { only } from "@/lib/maintenance/actions/stages";
import type { Descriptor } from "@/lib/maintenance/actions/descriptor";
import * as guards from "@/lib/maintenance/actions/guards/guards";
import { NAMES } from "@/lib/model/actions/names";

const lacksTaint = (taints: Taint[]) => CSI_DRAIN_TAINTS.some((taint) => !hasTaint(taints, taint));

export const drainCsi: Descriptor = {
  ...NAMES["drain-csi"],
  guidance: "This evicts the Lustre CSI driver too. A swap does not need it.",
  nothingToDo: "Its CSI driver is already drained.",
  afterCancel: "Restore undoes that.",
  shownAs: null,
  mistakenFor: null,
  offersLaterStart: true,
  button: "menu",
  isOffered: ({ states, taints }, { nodeTaint, drainScope }) =>
    nodeTaint &&
    drainScope === "node" &&
    states.includes("drained") &&
    !states.includes("offline") &&
    lacksTaint(taints),
  needsReason: true,
  dangerous: true,
  stages: only("drain-csi", ({ rabbit }) => lacksTaint(rabbit.taints)),
  guards: [
    guards.retired,
    guards.taintsOff,
    guards.scopedToNamespaces,
    guards.nodeUnknown,
    guards.noNode,
    guards.podsNeeded,
    guards.jobsNeeded,
    guards.nnfPodsRemain,
    guards.jobsWillStall,
    guards.unknownJobsWillStall,
    guards.evictsOtherPods,
  ],
  advice: [],
  writes: ["nodes"],
  cancels: ["enable", "undrain", "restore", "roll"],
};
