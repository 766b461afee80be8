// Keeps Warren's own writes from being recorded as outside changes. Each function takes the facts of the last sighting,
// and applies the parts of Warren's write that the new object shows. Whatever still differs was done by someone else.
import type { NodeObject, StorageObject, Taint, Writer } from "@/lib/model/objects/objects";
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

/**
 * All taints are one field, with one last writer. This says whether that writer may have changed some other taint after
 * Warren had written the list `ours`, and so need not have made Warren's change itself.
 */
function mayFollowOurs(was: NodeFacts, ours: Taint[], node: NodeObject): boolean {
  // A controller rewrites the list, but does not drain.
  if (!mayHaveDrained(node.taintsWriter)) return true;
  // If Warren gave its new taints a time, that time tells for certain.
  const timed = without(ours, was.taints).filter(({ timeAdded }) => timeAdded);
  const isOnNode = (taint: Taint) =>
    node.taints.some(({ key, timeAdded }) => key === taint.key && timeAdded === taint.timeAdded);
  if (timed.length > 0) return timed.some(isOnNode);
  // Otherwise, as for an undrain, a list that is not the one that Warren wrote shows that the writer changed more.
  const [found, written] = [nodeFacts(node).taints, nodeFacts({ ...node, taints: ours }).taints];
  return without(found, written).length > 0 || without(written, found).length > 0;
}

/** `exact` says that no version was skipped since the last sighting. */
export function withOwnNodeWrite(was: NodeFacts, write: Write, node: NodeObject, exact: boolean) {
  if (write.on !== "nodes") return was;
  if ("unschedulable" in write) {
    // An uncordon removes the field, and its manager with it. Someone else's cannot be told from Warren's.
    const isOurs = node.cordoned === write.unschedulable && !isSetByOther(node.cordonWriter);
    return isOurs ? { ...was, cordoned: node.cordoned } : was;
  }
  const mayHaveComeLater = !exact && mayFollowOurs(was, write.taints, node);
  if (isSetByOther(node.taintsWriter) && !mayHaveComeLater) return was;
  const { taints } = nodeFacts(node);
  const meantToRemove = without(was.taints, write.taints);
  const removedByUs = without(meantToRemove, taints);
  const addedByUs = without(taints, was.taints).filter((taint) => without([taint], write.taints).length === 0);
  return { ...was, taints: [...without(was.taints, removedByUs), ...addedByUs] };
}
