// Two sightings of a rabbit's Storage or Node in, the entries that tell what happened between them out.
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

/** These only echo a cordon or a node going offline, which have entries of their own. */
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

export const without = (taints: Taint[], others: Taint[]) =>
  taints.filter((taint) => !others.some((other) => taintText(other) === taintText(taint)));

const writtenBy = (writer: Writer | null) => ({ manager: writer?.manager, changedAt: writer?.time ?? undefined });
const stateOf = ({ disabled, reason }: StorageFacts) => ({
  state: disabled ? "Disabled" : "Enabled",
  disableReason: reason,
});

function healthNews(was: StorageFacts, now: StorageFacts, storage: StorageObject): string {
  // An empty slot reads Offline for ever, so a slot that comes into view or goes out of it is no news.
  const isComparable = (trouble: string) => {
    const [noun, slot = ""] = trouble.split(" ");
    return noun !== "drive" || (slot in was.drives && storage.drives.some((drive) => drive.slot === slot));
  };
  const arisen = now.troubles.filter((trouble) => !was.troubles.includes(trouble) && isComparable(trouble));
  // These hide an unhealthy status. That is no recovery.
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
  // A field passes to another manager only when its value changes.
  const hasNewManager = Boolean(was.stateManager && now.stateManager) && was.stateManager !== now.stateManager;
  const again = !exact && was.disabled && now.disabled && hasNewManager && !isWarren(storage.stateWriter);
  const news = healthNews(was, now, storage);
  return present<OutsideChange>([
    (was.disabled !== now.disabled || again) && {
      action: now.disabled ? "disable" : "enable",
      message: again ? "It had been enabled in between." : null,
      before: stateOf(was),
      after: stateOf(now),
      ...writtenBy(storage.stateWriter),
      trace: { field: "state", disabled: now.disabled },
    },
    news !== "" && { action: "health", message: news },
    ...driveDifferences(was.drives, now.drives),
  ]);
}

function taintDifferences(
  was: NodeFacts,
  now: NodeFacts,
  { taintsWriter }: NodeObject,
  exact: boolean,
): OutsideChange[] {
  const moves = [
    ...groupBy(without(was.taints, now.taints), (taint) => (drainsRabbit(taint) ? "undrain" : "untaint")),
    ...groupBy(without(now.taints, was.taints), (taint) =>
      taint.key === CSI_DRAIN_KEY ? "drain-csi" : drainsRabbit(taint) ? "drain" : "taint",
    ),
  ];
  return moves.map(([action, taints]) => {
    const added = !action.startsWith("un");
    // The list has one writer, its last. Where versions were skipped, that may be a controller which came by later.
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
