// Keeps Warren's own writes from being recorded as outside changes. Each function takes the facts of the last sighting,
// and applies the parts of Warren's write that the new object shows. Whatever still differs was done by someone else.
import type { NodeObject, StorageObject, Writer } from "@/lib/model/objects/objects";
import type { Write } from "@/lib/model/objects/writes";
import { isWarren, mayHaveDrained, REASON_KEYS } from "@/lib/model/outages/reason-annotations";
import type { NodeFacts, StorageFacts } from "@/lib/store/last-seen";
import { nodeFacts, storageFacts, without } from "./differences";

/** A field gets a new manager only when its value changes, so another tool's name shows that it set the present value. */
const isSetByOther = (writer: Writer | null) => writer !== null && !isWarren(writer);

export function withOwnStorageWrite(was: StorageFacts, write: Write, storage: StorageObject) {
  if (write.on !== "storages") return was;
  const { reason, stateManager } = storageFacts(storage);
  const key = REASON_KEYS.disable.reason;
  const hasOurReason = (write.annotations[key] ?? undefined) === storage.annotations[key];
  const withReason = hasOurReason ? { ...was, reason } : was;
  const hasOurState = write.state !== undefined && storage.disabled === (write.state === "Disabled");
  if (!hasOurState || isSetByOther(storage.stateWriter)) return withReason;
  return { ...withReason, disabled: storage.disabled, stateManager };
}

/** `exact` says that no version was skipped since the last sighting. */
export function withOwnNodeWrite(was: NodeFacts, write: Write, node: NodeObject, exact: boolean) {
  if (write.on !== "nodes") return was;
  if ("unschedulable" in write) {
    // An uncordon removes the field, and its manager with it. Someone else's cannot be told from Warren's.
    const isOurs = node.cordoned === write.unschedulable && !isSetByOther(node.cordonWriter);
    return isOurs ? { ...was, cordoned: node.cordoned } : was;
  }
  // All taints are one field. Where versions were skipped, its last writer may have changed another taint after
  // Warren's write. That is likely of a controller, and certain if a new taint has the time that Warren gave it.
  const hasOurTaint = without(write.taints, was.taints).some(
    (ours) =>
      ours.timeAdded && node.taints.some(({ key, timeAdded }) => key === ours.key && timeAdded === ours.timeAdded),
  );
  const mayHaveComeLater = !exact && (hasOurTaint || !mayHaveDrained(node.taintsWriter));
  if (isSetByOther(node.taintsWriter) && !mayHaveComeLater) return was;
  const { taints } = nodeFacts(node);
  const meantToRemove = without(was.taints, write.taints);
  const removedByUs = without(meantToRemove, taints);
  const addedByUs = without(taints, was.taints).filter((taint) => without([taint], write.taints).length === 0);
  return { ...was, taints: [...without(was.taints, removedByUs), ...addedByUs] };
}
