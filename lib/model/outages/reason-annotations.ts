// Reads and writes the reason annotations on a Storage. HPE's `nnf rabbit` and Flux share the reason and the date with
// Warren. Warren adds a third annotation, its "stamp", which says who made the change.

// The small build of zod, as this file runs in the browser too.
import * as z from "zod/mini";
import { parseJson } from "@/lib/common/json";
import { tidyText } from "./tidy-text";
import type { NodeObject, StorageObject, Writer } from "@/lib/model/objects/objects";
import { drainsRabbit } from "@/lib/model/pods/taints";
import type { reasonKindSchema } from "./outage-schemas";

export type ReasonKind = z.infer<typeof reasonKindSchema>;

export const REASON_KEYS = {
  disable: { reason: "disable_reason", date: "disable_date", stamp: "warren.nnf/disabled-by" },
  drain: { reason: "drain_reason", date: "drain_date", stamp: "warren.nnf/drained-by" },
} as const;

/**
 * What the annotations say, which is what a write would erase. Do not use this for who took a rabbit out, why or when:
 * annotations can be left over or overwritten, so use the rabbit's causes.
 */
export type ReasonAnnotations = {
  reason: string | null;
  /** The person in Warren's stamp, if Warren made the change and it is still in force. */
  by: string | null;
  since: string | null;
  /** False for annotations left from a change that has since been undone. */
  current: boolean;
  stamp: Stamp | null;
};

/**
 * Warren's stamp. It repeats the date and the reason, so that a mismatch shows when another tool has overwritten them.
 */
const stampSchema = z.object({
  by: z.string(),
  time: z.iso.datetime(),
  date: z.string(),
  reason: z.string(),
  operation: z.optional(z.string()),
  /** Who gave it its reason, if that was changed afterwards. */
  rewordedBy: z.optional(z.string()),
  nodeUid: z.optional(z.string()),
  /** The disable is a restore's own, which keeps Flux away from the rabbit until NNF is ready on it. */
  restoring: z.optional(z.boolean()),
  /**
   * Set where Warren disabled a Storage that was Disabled already: the `writerText` of `spec.state` at that time. A
   * patch that does not change a field does not become its manager, so this is how Warren recognises that disable
   * later.
   */
  over: z.optional(z.string()),
});
export type Stamp = z.infer<typeof stampSchema>;

export const hasReasonAnnotations = ({ annotations }: StorageObject, kind: ReasonKind) =>
  Object.values(REASON_KEYS[kind]).some((key) => key in annotations);

export const isWarren = (writer: Writer | null) => /^warren(-|$)/.test(writer?.manager ?? "");

export const writerText = (writer: Writer | null) => (writer ? `${writer.manager} ${writer.time}` : undefined);

/** Local time with no zone, as `nnf rabbit` writes it. */
function localDate(time: Date): string {
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}

/** To the second, as Kubernetes stores a taint's `timeAdded`. */
export const toSecond = (time: Date) => `${time.toISOString().slice(0, 19)}Z`;

/** The reason, date and stamp that Warren writes with a disable or a drain. */
export function signedAnnotations(
  kind: ReasonKind,
  fields: Omit<Stamp, "time" | "date">,
  now: Date,
): Record<string, string> {
  const keys = REASON_KEYS[kind];
  const stamp: Stamp = { ...fields, time: toSecond(now), date: localDate(now) };
  return { [keys.reason]: stamp.reason, [keys.date]: stamp.date, [keys.stamp]: JSON.stringify(stamp) };
}

/** `nnf rabbit` and Flux both use Python's client, and so share a field manager. */
export const isPython = (writer: Writer | null) => writer?.manager === "OpenAPI-Generator";

/**
 * Whether the taint list's last writer is a tool that people drain with. Controllers rewrite the whole list for their
 * own purposes, so its last writer is often not who added the drain taints.
 */
export const mayHaveDrained = (writer: Writer | null) =>
  isPython(writer) || isWarren(writer) || Boolean(writer?.manager.startsWith("kubectl"));

/** The name of the tool behind a field manager. `date` is the date annotation that it set, if it set one. */
export function toolNamed(writer: Writer | null, date?: string): string | null {
  if (isWarren(writer)) return "Warren";
  // Only Flux puts a space in its dates.
  if (isPython(writer) && date) return date.includes(" ") ? "Flux" : "nnf rabbit";
  return writer?.manager || null;
}

export function annotatedReason({ annotations }: StorageObject, kind: ReasonKind): string | null {
  const reason = tidyText(annotations[REASON_KEYS[kind].reason] ?? "");
  return reason && reason !== "none" ? reason : null;
}

/** Whoever last wrote the reason or its date. */
export function annotationsWriter({ annotationWriters }: StorageObject, kind: ReasonKind): Writer | null {
  const reason = annotationWriters[REASON_KEYS[kind].reason] ?? null;
  const date = annotationWriters[REASON_KEYS[kind].date] ?? null;
  return (date?.time ?? "") > (reason?.time ?? "") ? date : reason;
}

/**
 * Who wrote the reason, or failing that its date. The date's writer can look newer without being the author, as any
 * later write by a field manager moves the time of every field that it owns.
 */
export const reasonWriter = (storage: StorageObject, kind: ReasonKind) =>
  storage.annotationWriters[REASON_KEYS[kind].reason] ?? annotationsWriter(storage, kind);

/** From UTC−12 to UTC+14: the most by which a date with no zone can mislead. */
export const ZONES_APART = 26 * 3_600_000;

/** The date annotation, which has no zone, read as if it were in Warren's own. NaN where there is none. */
export const zonelessDate = ({ annotations }: StorageObject, kind: ReasonKind) =>
  Date.parse(annotations[REASON_KEYS[kind].date]?.replace(" ", "T") ?? "");

/**
 * When the annotations were written. The field manager's time is preferred to the date annotation, which has no zone.
 * But it is the time of that manager's latest write to anything on the Storage, so it needs two corrections:
 * - If the same manager wrote the other kind's annotations later, the difference between the two dates is subtracted.
 * - If it is still later than the date by more than any time zone explains, the date is used.
 */
export function annotatedAt(storage: StorageObject, kind: ReasonKind): string | null {
  const writer = annotationsWriter(storage, kind);
  const date = zonelessDate(storage, kind);
  const other = kind === "disable" ? "drain" : "disable";
  const wroteBothKinds = annotationsWriter(storage, other)?.manager === writer?.manager;
  const otherIsLaterBy = wroteBothKinds ? zonelessDate(storage, other) - date : 0;
  const written = Date.parse(writer?.time ?? "") - Math.max(0, otherIsLaterBy || 0);
  const time = Number.isNaN(written) || written - date > ZONES_APART ? date : written;
  return Number.isNaN(time) ? null : toSecond(new Date(time));
}

/** A change and a reason that are written within this many milliseconds of each other count as one act. */
export const ONE_ACT = 10 * 60_000;

/**
 * Whether the annotations seem to be from an earlier outage. A plain `kubectl patch` or `kubectl taint` leaves the old
 * ones in place, while `nnf rabbit` and Flux always write new ones. `changer` is who disabled or drained the rabbit.
 */
export function isLeftOver(storage: StorageObject, kind: ReasonKind, changer: Writer | null): boolean {
  if (!changer?.time || isPython(changer)) return false;
  const annotator = annotationsWriter(storage, kind);
  const changedAt = Date.parse(changer.time);
  const olderBy = changedAt - Date.parse(annotator?.time ?? changer.time);
  if (olderBy < 0) return false;
  // `nnf rabbit` and Flux annotate only a disable of their own, and this one is another tool's. That does not follow
  // for a drain: the taint list's last writer may only have added another taint to a drain by `nnf rabbit`.
  if (kind === "disable" && isPython(annotator)) return true;
  return olderBy > ONE_ACT || changedAt - zonelessDate(storage, kind) > ZONES_APART;
}

/** `change` is the disable or drain itself. Its `madeWith` says whether it is the one that a stamp was written for. */
function readAnnotationsOfKind(
  kind: ReasonKind,
  storage: StorageObject,
  change: { inForce: boolean; writer: Writer | null; madeWith(stamp: Stamp): boolean },
): ReasonAnnotations | null {
  if (!change.inForce && !hasReasonAnnotations(storage, kind)) return null;
  const { annotations } = storage;
  const keys = REASON_KEYS[kind];

  const reason = annotatedReason(storage, kind);
  const found = parseJson(stampSchema, annotations[keys.stamp]) ?? null;
  const isIntact = found?.date === annotations[keys.date] && found?.reason === annotations[keys.reason];
  const stamp = isIntact ? found : null;
  const current = change.inForce && (stamp ? change.madeWith(stamp) : !isLeftOver(storage, kind, change.writer));
  if (stamp && current) return { reason, by: tidyText(stamp.by), since: stamp.time, current, stamp };

  const writtenAt = stamp?.time ?? annotatedAt(storage, kind);
  const since = change.inForce && (!current || !writtenAt) ? (change.writer?.time ?? null) : writtenAt;
  return { reason, by: null, since, current, stamp };
}

export function readReasonAnnotations(
  storage: StorageObject,
  node: NodeObject | null,
): Record<ReasonKind, ReasonAnnotations | null> {
  const drains = node?.taints.filter(drainsRabbit) ?? [];
  const drain = readAnnotationsOfKind("drain", storage, {
    inForce: node ? drains.length > 0 : storage.status === "Drained",
    writer: node && mayHaveDrained(node.taintsWriter) ? node.taintsWriter : null,
    // The taint list has one field manager for all taints, so Warren marks its own by setting `timeAdded` to the
    // stamp's time.
    madeWith: (stamp) => !node || drains.some(({ timeAdded }) => timeAdded === stamp.time),
  });
  return {
    disable: readAnnotationsOfKind("disable", storage, {
      inForce: storage.disabled,
      writer: storage.stateWriter,
      madeWith: ({ over }) => isWarren(storage.stateWriter) || over === writerText(storage.stateWriter),
    }),
    // Without the Node's taints, there is no telling whether someone else has drained it since, so name nobody.
    drain: node ? drain : drain && { ...drain, by: null },
  };
}

/** Annotations that give an outage a new reason, and leave who began it and when as they are. */
export function rewordingAnnotations(
  { storage, node }: { storage: StorageObject; node: NodeObject | null },
  kind: ReasonKind,
  { by, reason, now }: { by: string; reason: string; now: Date },
): Record<string, string | null> {
  const keys = REASON_KEYS[kind];
  const existing = readReasonAnnotations(storage, node)[kind];
  if (existing?.current && existing.stamp) {
    const stamp = { ...existing.stamp, reason, rewordedBy: by, restoring: undefined };
    return { [keys.reason]: reason, [keys.stamp]: JSON.stringify(stamp) };
  }
  const date = existing?.current && existing.reason !== null ? storage.annotations[keys.date] : undefined;
  return {
    [keys.reason]: reason,
    [keys.date]: date ?? localDate(new Date(existing?.since ?? now)),
    [keys.stamp]: null,
  };
}
