// What a Storage and a Node tell of a cause by themselves. That is all there is to go by when a cause begins, and it
// fades: a field's writer and time give way to the next write.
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

/** Who set the flag and when, going by the field's own writer. */
function flagWriter(flag: Exclude<Flag, "offline">, { storage, node }: StorageAndNode): Writer | null {
  if (flag !== "drain") return flag === "disable" ? storage.stateWriter : (node?.cordonWriter ?? null);
  const writer = node && mayHaveDrained(node.taintsWriter) ? node.taintsWriter : null;
  const [added] = node?.taints.flatMap((taint) => (drainsRabbit(taint) && taint.timeAdded) || []).sort() ?? [];
  return added ? { manager: writer?.manager ?? "", time: added } : writer;
}

/** Whether the writers and their times say that the annotations were there before the flag was set. */
export const looksLeftOver = (kind: ReasonKind, objects: StorageAndNode) =>
  isLeftOver(objects.storage, kind, flagWriter(kind, objects));

export type Beginning = Credit & { at: number | null };

/** `belongsToThisChange` says whether the annotations are about this very cause. */
export function beginningIn(flag: Flag, objects: StorageAndNode, belongsToThisChange: boolean): Beginning {
  const { storage, node } = objects;
  if (flag === "offline") return { by: null, via: null, at: timeOf(node && readyCondition(node)?.since) };
  const writer = flagWriter(flag, objects);
  const byWriter = { by: null, via: toolNamed(writer), at: timeOf(writer?.time) };
  const note = flag === "cordon" ? null : readReasonAnnotations(storage, node)[flag];
  if (note?.current && note.stamp) return { by: note.by, via: "Warren", at: timeOf(note.stamp.time) };
  if (flag === "cordon" || !note || note.stamp || !belongsToThisChange) return byWriter;

  // `nnf rabbit` and Flux date their annotations, which tells the two apart and outlasts their later writes.
  const [noting, noted] = [annotationsWriter(storage, flag), timeOf(annotatedAt(storage, flag))];
  const isTimed = flag === "drain" && node?.taints.some((taint) => drainsRabbit(taint) && taint.timeAdded);
  const byAnnotations = isPython(noting) && (flag === "drain" || isPython(writer));
  return {
    by: null,
    via: toolNamed(byAnnotations ? noting : writer, storage.annotations[REASON_KEYS[flag].date]),
    at: (byAnnotations && !isTimed ? noted : null) ?? byWriter.at ?? noted,
  };
}

/** The reason on the Storage, with whoever wrote it last. Only Warren's stamp names a person. */
export function reasonIn(kind: ReasonKind, { storage, node }: StorageAndNode) {
  const { reason: text = null, stamp = null } = readReasonAnnotations(storage, node)[kind] ?? {};
  const writer = text === null ? null : reasonWriter(storage, kind);
  const credit: Credit = stamp
    ? { by: tidyText(stamp.rewordedBy ?? stamp.by), via: "Warren" }
    : { by: null, via: toolNamed(writer, storage.annotations[REASON_KEYS[kind].date]) };
  return { text, writer, ...credit };
}
