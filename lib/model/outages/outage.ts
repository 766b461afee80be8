// Why a rabbit is out, who did it and since when. Warren keeps these as it sees them happen (lib/audit/outage-keeper.ts),
// as the cluster forgets: a field's writer and time give way to the next write. This file has what can be told from the
// objects alone, and how a cause is shown.
import {
  isLeftOver,
  isPython,
  isWarren,
  localDate,
  type Note,
  NOTE_KEYS,
  notedAt,
  type NoteKind,
  noteWriter,
  readNotes,
  toolOf,
} from "./notes";
import {
  isNodeReady,
  type NodeObject,
  readyCondition,
  type StorageObject,
  type Writer,
} from "@/lib/model/objects/objects";
import type { RabbitWith } from "@/lib/model/rabbits/rabbit";
import { tidyText } from "./notes-text";
import { drainsRabbit } from "@/lib/model/pods/taints";

/** In the order in which they speak for a rabbit that is in several. */
export const KIND_LABELS = { drain: "Drained", disable: "Disabled", cordon: "Cordoned", offline: "Offline" } as const;
export type CauseKind = keyof typeof KIND_LABELS;
export const CAUSE_KINDS = Object.keys(KIND_LABELS) as CauseKind[];

/** The person and the tool. `entry` is the id of the outside change in the record. */
export type Credit = { by: string | null; via: string | null; entry?: number };
/** One way in which a rabbit is out. `by` and `via` are of whoever began it, and never of the reason's author. */
export type OutageCause = Credit & {
  since: string | null;
  reason: string | null;
  /** Whoever gave the reason, where that was a later act. */
  reworded?: Credit;
  /** The reasons that it had before, oldest first, each with its author. */
  earlier?: (Credit & { reason: string })[];
  /** With no reason of its own: the one on the Storage, which may be from an earlier outage. */
  olderReason?: string;
};
export type Outage = Partial<Record<CauseKind, OutageCause>>;

export type NoteView = OutageCause & { kind: (typeof KIND_LABELS)[CauseKind] };

export type Sighting = { storage: StorageObject; node: NodeObject | null };

const NOTHING_KNOWN: OutageCause = { reason: null, by: null, via: null, since: null };

export const IS_IN_FORCE: Record<CauseKind, (sighting: Sighting) => boolean> = {
  drain: ({ node }) => node?.taints.some(drainsRabbit) ?? false,
  disable: ({ storage }) => storage.disabled,
  cordon: ({ node }) => node?.cordoned ?? false,
  offline: ({ node }) => node !== null && !isNodeReady(node),
};

/** Controllers rewrite the whole taint list for their own ends, so its last writer is often not who drained it. */
export const mayHaveDrained = (writer: Writer | null) =>
  isPython(writer) || isWarren(writer) || Boolean(writer?.manager.startsWith("kubectl"));

function disableCause({ storage }: Sighting, note: Note | null): OutageCause {
  const writer = storage.stateWriter;
  const together = isPython(writer) && isPython(noteWriter(storage, "disable"));
  const noted = note && notedAt(storage, "disable");
  return {
    reason: note?.reason ?? null,
    by: null,
    via: toolOf(writer, note ? storage : null, "disable"),
    since: (together ? noted : null) ?? writer?.time ?? noted,
  };
}

function drainCause({ storage, node }: Sighting, note: Note | null): OutageCause {
  const noting = note && noteWriter(storage, "drain");
  const tainting = node && mayHaveDrained(node.taintsWriter) ? node.taintsWriter : null;
  const [added] = node?.taints.flatMap((taint) => (drainsRabbit(taint) && taint.timeAdded) || []).sort() ?? [];
  const noted = note && notedAt(storage, "drain");
  return {
    reason: note?.reason ?? null,
    by: null,
    via: toolOf(isPython(noting) ? noting : tainting, note ? storage : null, "drain"),
    since: added ?? (isPython(noting) ? noted : null) ?? tainting?.time ?? noted,
  };
}

/** What the objects tell of an outage that is in force. `hasOwnNote` says whether the annotations are about this one. */
export function causeFrom(kind: CauseKind, sighting: Sighting, hasOwnNote?: boolean): OutageCause {
  const { storage, node } = sighting;
  if (kind === "offline") return { ...NOTHING_KNOWN, since: (node && readyCondition(node)?.since) ?? null };
  if (kind === "cordon") {
    const writer = node?.cordonWriter ?? null;
    return { ...NOTHING_KNOWN, via: toolOf(writer), since: writer?.time ?? null };
  }
  const note = readNotes(storage, node)[kind];
  if (note?.current && note.stamp) {
    const { rewordedBy = note.stamp.by, by } = note.stamp;
    const reworded = rewordedBy !== by && { reworded: { by: tidyText(rewordedBy), via: "Warren" } };
    return { reason: note.reason, by: note.by, via: note.via, since: note.since, ...reworded };
  }
  const counts = note?.current && (hasOwnNote ?? (kind === "drain" || !isLeftOver(storage)));
  const older = !counts && note?.reason && { olderReason: note.reason };
  return { ...(kind === "disable" ? disableCause : drainCause)(sighting, counts ? note : null), ...older };
}

/** Annotations that give an outage a new reason, and leave who began it and when as they are. */
export function reasonAnnotations(
  sighting: Sighting,
  kind: NoteKind,
  { by, reason, now }: { by: string; reason: string; now: Date },
): Record<string, string | null> {
  const keys = NOTE_KEYS[kind];
  const note = readNotes(sighting.storage, sighting.node)[kind];
  if (note?.current && note.stamp) {
    const stamp = { ...note.stamp, reason, rewordedBy: by, restoring: undefined };
    return { [keys.reason]: reason, [keys.stamp]: JSON.stringify(stamp) };
  }
  const cause = causeFrom(kind, sighting);
  const date = cause.reason === null ? undefined : sighting.storage.annotations[keys.date];
  return { [keys.reason]: reason, [keys.date]: date ?? localDate(new Date(cause.since ?? now)), [keys.stamp]: null };
}

export const isNoteKind = (kind: CauseKind): kind is NoteKind => kind === "disable" || kind === "drain";

/** Every cause that is in force. One that Warren has not followed is told from the objects. */
export function notesOf(rabbit: RabbitWith<never>, kept: Outage = {}): NoteView[] {
  return CAUSE_KINDS.filter((kind) => (kind === "drain" ? rabbit.drained : IS_IN_FORCE[kind](rabbit))).map((kind) => ({
    kind: KIND_LABELS[kind],
    ...((rabbit.nodeKnown || kind === "disable" ? kept[kind] : undefined) ?? causeFrom(kind, rabbit)),
  }));
}

export type Lead = Pick<OutageCause, "reason" | "by" | "via" | "since"> & { reasonBy: string | null };

export const nameOf = ({ by, via }: Credit) => by ?? via;

/** The one cause that a row's own fields have room for. A cordon takes nothing from Flux, so it explains no outage. */
export function leadingCause(notes: NoteView[], inService: boolean): Lead {
  const causes = notes.filter(({ kind }) => inService || kind !== "Cordoned");
  const { reason, by, via, since, reworded } = causes.find((one) => one.reason !== null) ?? causes[0] ?? NOTHING_KNOWN;
  const author = reworded ? nameOf(reworded) : null;
  return { reason, by, via, since, reasonBy: author === by ? null : author };
}
