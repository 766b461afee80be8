// Two sightings of a rabbit's Storage or Node in, the entries that tell what happened between them out.
import { groupBy, present } from "@/lib/common/collections";
import { brokenDrives } from "@/lib/rabbits/attention";
import { UNHEALTHY_STATUSES } from "@/lib/rabbits/condition";
import { NOTE_KEYS, readNotes } from "@/lib/rabbits/notes";
import { isNodeReady, type NodeObject, type StorageObject, type Taint, type Writer } from "@/lib/rabbits/objects";
import { CSI_DRAIN_KEY, drainsRabbit, taintText } from "@/lib/rabbits/taints";
import type { NewEntry } from "./entry";

export type StorageFacts = { disabled: boolean; reason: string | null; troubles: string[] };
export type NodeFacts = Pick<NodeObject, "uid" | "labels" | "taints" | "cordoned"> & {
  ready: boolean;
  deleted: boolean;
  /** Of the last time that it was Ready. Absent in what format 2 stored. */
  bootId?: string | null;
};
export type Difference = Omit<NewEntry, "source" | "rabbit" | "outcome">;

/** These only echo a cordon or a node going offline, which have entries of their own. */
const ECHOES = ["unschedulable", "not-ready", "unreachable"].map((name) => `node.kubernetes.io/${name}`);

export const storageFacts = (storage: StorageObject): StorageFacts => ({
  disabled: storage.disabled,
  reason: storage.annotations[NOTE_KEYS.disable.reason] ?? null,
  troubles: present([
    storage.rebootRequired && "a reboot is required",
    UNHEALTHY_STATUSES.includes(storage.status) && `status ${storage.status}`,
    ...brokenDrives(storage).map(({ slot, status }) => `drive ${slot} ${status}`),
  ]),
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

export function storageDifferences(was: StorageFacts, storage: StorageObject): Difference[] {
  const now = storageFacts(storage);
  const note = readNotes(storage, null).disable;
  const change = { before: stateOf(was), after: stateOf(now), reason: note?.current ? note.reason : null };
  const arisen = now.troubles.filter((trouble) => !was.troubles.includes(trouble));
  // These hide an unhealthy status. That is no recovery.
  const hidden = now.disabled || ["Offline", "Drained"].includes(storage.status);
  const cleared = was.troubles.filter(
    (trouble) => !now.troubles.includes(trouble) && !(hidden && trouble.startsWith("status")),
  );
  const news = present([
    arisen.length > 0 && `Now: ${arisen.join(", ")}.`,
    cleared.length > 0 && `No longer: ${cleared.join(", ")}.`,
  ]);
  return present<Difference>([
    was.disabled !== now.disabled && {
      action: now.disabled ? "disable" : "enable",
      ...change,
      ...writtenBy(storage.stateWriter),
      trace: { field: "state", disabled: now.disabled },
    },
    was.disabled && now.disabled && now.reason !== null && was.reason !== now.reason && { action: "reason", ...change },
    news.length > 0 && { action: "health", message: news.join(" ") },
  ]);
}

function taintDifferences(was: NodeFacts, now: NodeFacts, node: NodeObject, storage: StorageObject): Difference[] {
  const note = readNotes(storage, node).drain;
  const moves = [
    ...groupBy(without(was.taints, now.taints), (taint) => (drainsRabbit(taint) ? "undrain" : "untaint")),
    ...groupBy(without(now.taints, was.taints), (taint) =>
      taint.key === CSI_DRAIN_KEY ? "drain-csi" : drainsRabbit(taint) ? "drain" : "taint",
    ),
  ];
  return moves.map(([action, taints]) => {
    const added = !action.startsWith("un");
    return {
      action,
      reason: action === "drain" && note?.current ? note.reason : null,
      message: `${added ? "Added" : "Removed"} ${taints.map(taintText).join(", ")}`,
      before: { taints: was.taints.map(taintText) },
      after: { taints: now.taints.map(taintText) },
      ...writtenBy(node.taintsWriter),
      trace: { field: "taints", taints, added },
    };
  });
}

export function nodeDifferences(was: NodeFacts, node: NodeObject, storage: StorageObject): Difference[] {
  const now = nodeFacts(node, was);
  const rebooted = Boolean(was.bootId && now.bootId) && was.bootId !== now.bootId;
  if (was.deleted || was.uid !== now.uid) {
    const lost = without(was.taints.filter(drainsRabbit), now.taints).map(taintText);
    return [{ action: "node-registered", message: lost.length > 0 ? `It lost ${lost.join(", ")}` : null }];
  }
  return present<Difference>([
    ...taintDifferences(was, now, node, storage),
    was.cordoned !== now.cordoned && {
      action: now.cordoned ? "cordon" : "uncordon",
      before: { cordoned: was.cordoned },
      after: { cordoned: now.cordoned },
      ...writtenBy(node.cordonWriter),
      trace: { field: "unschedulable", cordoned: now.cordoned },
    },
    was.ready !== now.ready && {
      action: now.ready ? "came-back" : "went-offline",
      ...(rebooted && { message: "It has rebooted." }),
    },
    was.ready && rebooted && { action: "rebooted" },
  ]);
}
