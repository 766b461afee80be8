// Who began a cause and when, as far as the Storage and Node alone show it. Warren must read this when the cause
// begins, because it does not last: a later write replaces a field's manager and time in `managedFields`.
import { present } from "@/lib/common/collections";
import { isNodeReady, readyCondition, type Writer } from "@/lib/model/objects/objects";
import { drainsRabbit } from "@/lib/model/pods/taints";
import {
  isLeftOver,
  isPython,
  mayHaveDrained,
  annotatedAt,
  type ReasonKind,
  annotationsWriter,
  readReasonAnnotations,
  reasonWriter,
  toolNamed,
  REASON_KEYS,
} from "./reason-annotations";
import { tidyText } from "./tidy-text";
import type { Credit, Flag } from "./outage";
import type { StorageAndNode } from "./sighting";

export const IS_SET: Record<Flag, (objects: StorageAndNode) => boolean> = {
  drain: ({ node }) => node?.taints.some(drainsRabbit) ?? false,
  disable: ({ storage }) => storage.disabled,
  cordon: ({ node }) => node?.cordoned ?? false,
  offline: ({ node }) => node !== null && !isNodeReady(node),
};

export const timeOf = (text: string | null | undefined) => (text ? Date.parse(text) : null);

/** Who set the flag and when, by the field's manager. A drain taint's own `timeAdded` is preferred for the time. */
function flagWriter(flag: Exclude<Flag, "offline">, { storage, node }: StorageAndNode): Writer | null {
  if (flag !== "drain") return flag === "disable" ? storage.stateWriter : (node?.cordonWriter ?? null);
  const writer = node && mayHaveDrained(node.taintsWriter) ? node.taintsWriter : null;
  const drains = node?.taints.filter(drainsRabbit) ?? [];
  const [added] = present(drains.map(({ timeAdded }) => timeAdded)).sort();
  return added ? { manager: writer?.manager ?? "", time: added } : writer;
}

/** Whether the writers and their times say that the annotations were there before the flag was set. */
export const looksLeftOver = (kind: ReasonKind, objects: StorageAndNode) =>
  isLeftOver(objects.storage, kind, flagWriter(kind, objects));

export type Beginning = Credit & { at: number | null };

/**
 * Who set the flag, with which tool and when. `belongsToThisChange` is false if the reason annotations are left from an
 * earlier outage, and they are then ignored.
 */
export function beginningIn(flag: Flag, objects: StorageAndNode, belongsToThisChange: boolean): Beginning {
  const { storage, node } = objects;
  if (flag === "offline") return { by: null, via: null, at: timeOf(node && readyCondition(node)?.since) };
  const writer = flagWriter(flag, objects);
  const byWriter = { by: null, via: toolNamed(writer), at: timeOf(writer?.time) };
  const annotations = flag === "cordon" ? null : readReasonAnnotations(storage, node)[flag];
  if (annotations?.current && annotations.stamp)
    return { by: annotations.by, via: "Warren", at: timeOf(annotations.stamp.time) };
  if (flag === "cordon" || !annotations || annotations.stamp || !belongsToThisChange) return byWriter;

  // `nnf rabbit` and Flux share a field manager, so only the format of the date annotation tells them apart. That date
  // also stays as it is when their later writes move the manager's time.
  const annotator = annotationsWriter(storage, flag);
  const annotationTime = timeOf(annotatedAt(storage, flag));
  const taintHasTime = flag === "drain" && node?.taints.some((taint) => drainsRabbit(taint) && taint.timeAdded);
  const byAnnotations = isPython(annotator) && (flag === "drain" || isPython(writer));
  return {
    by: null,
    via: toolNamed(byAnnotations ? annotator : writer, storage.annotations[REASON_KEYS[flag].date]),
    at: byAnnotations && !taintHasTime ? (annotationTime ?? byWriter.at) : (byWriter.at ?? annotationTime),
  };
}

/**
 * The reason on the Storage, with whoever wrote it last. A person is known only where Warren's stamp annotation names
 * one.
 */
export function reasonIn(kind: ReasonKind, { storage, node }: StorageAndNode) {
  const { reason: text = null, stamp = null } = readReasonAnnotations(storage, node)[kind] ?? {};
  const writer = text === null ? null : reasonWriter(storage, kind);
  const credit: Credit = stamp
    ? { by: tidyText(stamp.rewordedBy ?? stamp.by), via: "Warren" }
    : { by: null, via: toolNamed(writer, storage.annotations[REASON_KEYS[kind].date]) };
  return { text, writer, ...credit };
}
