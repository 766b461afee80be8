// Compares two sightings of a rabbit's Storage or Node, and describes each difference as an audit entry.
import { groupBy, present } from "@/lib/common/collections";
import { UNHEALTHY_STATUSES } from "@/lib/model/rabbits/condition";
import { isWarren, mayHaveDrained, annotatedReason } from "@/lib/model/outages/reason-annotations";
import type { OutsideChange } from "@/lib/model/outages/sighting";
import {
  isNodeReady,
  type NodeObject,
  readyCondition,
  type StorageObject,
  type Taint,
  type Writer,
} from "@/lib/model/objects/objects";
import { CSI_DRAIN_KEY, drainsRabbit, taintText } from "@/lib/model/pods/taints";
import { driveDifferences, driveFacts } from "./drive-differences";
import type { NodeFacts, StorageFacts } from "@/lib/store/last-seen";

/** Kubernetes sets these taints when a Node is cordoned or goes offline, and both have entries of their own. */
const ECHOES = ["unschedulable", "not-ready", "unreachable"].map((name) => `node.kubernetes.io/${name}`);

export const storageFacts = (storage: StorageObject, was?: StorageFacts): StorageFacts => ({
  disabled: storage.disabled,
  reason: annotatedReason(storage, "disable"),
  troubles: present([
    storage.rebootRequired && "a reboot is required",
    UNHEALTHY_STATUSES.includes(storage.status) && `status ${storage.status}`,
    ...storage.drives.map(({ slot, status }) => !["Ready", "Starting"].includes(status) && `drive ${slot} ${status}`),
  ]),
  stateManager: storage.stateWriter?.manager ?? null,
  drives: driveFacts(storage.drives, was?.drives),
});

export const nodeFacts = (node: NodeObject, was?: NodeFacts): NodeFacts => ({
  uid: node.uid,
  labels: node.labels,
  taints: node.taints.filter(({ key }) => !ECHOES.includes(key)).map(({ timeAdded: _timeAdded, ...taint }) => taint),
  cordoned: node.cordoned,
  ready: isNodeReady(node),
  deleted: false,
  bootId: was && !isNodeReady(node) ? was.bootId : node.bootId,
});

/** Those of `taints` that are not among `others`. */
export const without = (taints: Taint[], others: Taint[]) =>
  taints.filter((taint) => !others.some((other) => taintText(other) === taintText(taint)));

const writtenBy = (writer: Writer | null) => ({ manager: writer?.manager, changedAt: writer?.time ?? undefined });
const stateOf = ({ disabled, reason }: StorageFacts) => ({
  state: disabled ? "Disabled" : "Enabled",
  disableReason: reason,
});

/** "Now: drive 3 Failed. No longer: status Degraded." Empty if nothing has changed. */
function healthNews(was: StorageFacts, now: StorageFacts, storage: StorageObject): string {
  // An empty slot always reads Offline, so a drive's trouble counts only if its slot is listed in both sightings.
  const isComparable = (trouble: string) => {
    const [noun, slot = ""] = trouble.split(" ");
    return noun !== "drive" || (slot in was.drives && storage.drives.some((drive) => drive.slot === slot));
  };
  const arisen = now.troubles.filter((trouble) => !was.troubles.includes(trouble) && isComparable(trouble));
  // Disabled, Offline and Drained replace an unhealthy status, which must not be recorded as a recovery.
  const hidden = now.disabled || ["Offline", "Drained"].includes(storage.status);
  const cleared = was.troubles.filter(
    (trouble) => !now.troubles.includes(trouble) && isComparable(trouble) && !(hidden && trouble.startsWith("status")),
  );
  return present([
    arisen.length > 0 && `Now: ${arisen.join(", ")}.`,
    cleared.length > 0 && `No longer: ${cleared.join(", ")}.`,
  ]).join(" ");
}

/** `exact` says that no version was skipped between the two sightings. */
export function storageDifferences(was: StorageFacts, storage: StorageObject, exact: boolean): OutsideChange[] {
  const now = storageFacts(storage, was);
  // A field gets a new manager only when its value changes. So a Storage that was Disabled at both sightings, but by
  // different managers, was enabled and disabled again in between.
  const hasNewManager = Boolean(was.stateManager && now.stateManager) && was.stateManager !== now.stateManager;
  const looksUnchanged = was.disabled && now.disabled;
  const isDisabledAgain = !exact && looksUnchanged && hasNewManager && !isWarren(storage.stateWriter);
  const news = healthNews(was, now, storage);
  return present<OutsideChange>([
    (was.disabled !== now.disabled || isDisabledAgain) && {
      action: now.disabled ? "disable" : "enable",
      message: isDisabledAgain ? "It had been enabled in between." : null,
      before: stateOf(was),
      after: stateOf(now),
      ...writtenBy(storage.stateWriter),
      trace: { field: "state", disabled: now.disabled },
    },
    news !== "" && { action: "health", message: news },
    ...driveDifferences(was.drives, now.drives),
  ]);
}

function actionOfAdding(taint: Taint): string {
  if (taint.key === CSI_DRAIN_KEY) return "drain-csi";
  return drainsRabbit(taint) ? "drain" : "taint";
}

function taintDifferences(
  was: NodeFacts,
  now: NodeFacts,
  { taintsWriter }: NodeObject,
  exact: boolean,
): OutsideChange[] {
  const moves = [
    ...groupBy(without(was.taints, now.taints), (taint) => (drainsRabbit(taint) ? "undrain" : "untaint")),
    ...groupBy(without(now.taints, was.taints), actionOfAdding),
  ];
  return moves.map(([action, taints]) => {
    const added = !action.startsWith("un");
    // managedFields names only the last writer of the whole taint list. If versions were skipped, that may be a
    // controller which rewrote the list later, so the writer is named only where it is plausible.
    const isLikely = action.includes("drain")
      ? mayHaveDrained(taintsWriter)
      : taintsWriter?.manager !== "kube-controller-manager";
    return {
      action,
      message: `${added ? "Added" : "Removed"} ${taints.map(taintText).join(", ")}`,
      before: { taints: was.taints.map(taintText) },
      after: { taints: now.taints.map(taintText) },
      ...writtenBy(exact || isLikely ? taintsWriter : null),
      trace: { field: "taints", taints, added },
    };
  });
}

export function nodeDifferences(was: NodeFacts, node: NodeObject, exact: boolean): OutsideChange[] {
  const now = nodeFacts(node, was);
  const rebooted = Boolean(was.bootId && now.bootId) && was.bootId !== now.bootId;
  if (was.deleted || was.uid !== now.uid) {
    const lost = without(was.taints.filter(drainsRabbit), now.taints).map(taintText);
    const message = lost.length > 0 ? `It lost ${lost.join(", ")}` : null;
    return [{ action: "node-registered", message, changedAt: node.created }];
  }
  return present<OutsideChange>([
    ...taintDifferences(was, now, node, exact),
    was.cordoned !== now.cordoned && {
      action: now.cordoned ? "cordon" : "uncordon",
      before: { cordoned: was.cordoned },
      after: { cordoned: now.cordoned },
      ...writtenBy(node.cordonWriter),
      trace: { field: "unschedulable", cordoned: now.cordoned },
    },
    was.ready !== now.ready && {
      action: now.ready ? "came-back" : "went-offline",
      changedAt: readyCondition(node)?.since ?? undefined,
      ...(rebooted && { message: "It has rebooted." }),
    },
    was.ready && rebooted && { action: "rebooted" },
  ]);
}
