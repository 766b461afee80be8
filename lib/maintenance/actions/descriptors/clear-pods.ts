import { plural } from "@/lib/common/words";
import { isOverdue, terminatingPods } from "@/lib/model/pods/pods";
import type { Advice } from "@/lib/maintenance/actions/guards/advice";
import { podChange } from "@/lib/maintenance/actions/changes";
import { info } from "@/lib/maintenance/actions/guards/findings";
import type { Situation } from "@/lib/maintenance/actions/situation";
import { stages } from "@/lib/maintenance/actions/stages";
import type { Descriptor } from "@/lib/maintenance/actions/descriptor";
import * as guards from "@/lib/maintenance/actions/guards/guards";
import { inGracePeriod, nodeAlive, onlyFinalizers } from "@/lib/maintenance/actions/guards/terminating-pods";
import { NAMES } from "@/lib/model/actions/names";

/** A force delete cannot remove a pod that has a finalizer, so those are left as they are. */
const remaining = ({ rabbit, shownPods, now }: Situation<"pods">) =>
  terminatingPods(rabbit)
    .filter((pod) => isOverdue(pod, now) && pod.finalizers.length === 0 && (shownPods?.includes(pod.uid) ?? true))
    .map((pod) => podChange("delete-pod", pod));

const podsStay: Advice = ({ rabbit }, deletions) => {
  if (deletions.length === 0) return false;
  const left = terminatingPods(rabbit).length - deletions.length;
  return (
    left > 0 && info("pods-stay", `This leaves ${plural(left, "pod")}, with a finalizer or still in the grace period.`)
  );
};

export const clearPods: Descriptor = {
  ...NAMES["clear-pods"],
  guidance:
    "This removes overdue Terminating pods from Kubernetes without their kubelet's word. Be sure that the node is really off.",
  nothingToDo: "It has no Terminating pods.",
  afterCancel: "Pods that are gone do not come back.",
  shownAs: null,
  mistakenFor: null,
  offersLaterStart: false,
  button: "menu",
  isOffered: ({ clearableCount }) => clearableCount > 0,
  needsReason: false,
  dangerous: true,
  stages: stages(["pods"], remaining),
  guards: [guards.nodeUnknown, guards.podsNeeded, nodeAlive, onlyFinalizers, inGracePeriod],
  advice: [podsStay],
  writes: ["pod-deletions"],
  cancels: [],
};
