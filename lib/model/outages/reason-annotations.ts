// Reasons live in Storage annotations that `nnf rabbit` and Flux also read and write.
// The small build, as this runs in the browser too.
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
 * What the annotations say: the words that a write would erase, and whether Warren signed them. Who took a rabbit out,
 * why and when is in its causes, as annotations can be left over or written over.
 */
export type ReasonAnnotations = {
  reason: string | null;
  /** Who signed it, for a change that Warren made and that still stands. */
  by: string | null;
  since: string | null;
  /** False for annotations left from a change that has since been undone. */
  current: boolean;
  stamp: Stamp | null;
};

/** Repeats the date and reason, so that it is plain when another tool has written over them. */
const stampSchema = z.object({
  by: z.string(),
  time: z.iso.datetime(),
  date: z.string(),
  reason: z.string(),
  operation: z.optional(z.string()),
  /** Who gave it its reason, if that was changed afterwards. */
  rewordedBy: z.optional(z.string()),
  nodeUid: z.optional(z.string()),
  restoring: z.optional(z.boolean()),
  /** The state's writer, where it was Disabled already: a field that a patch leaves as it is keeps its writer. */
  over: z.optional(z.string()),
});
export type Stamp = z.infer<typeof stampSchema>;

export const hasReasonAnnotations = ({ annotations }: StorageObject, kind: ReasonKind) =>
  Object.values(REASON_KEYS[kind]).some((key) => key in annotations);

export const isWarren = (writer: Writer | null) => /^warren(-|$)/.test(writer?.manager ?? "");

export const writerText = (writer: Writer | null) => (writer ? `${writer.manager} ${writer.time}` : undefined);

/** Local time with no zone, as `nnf rabbit` writes it. */
export function localDate(time: Date): string {
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}

/** To the second, as Kubernetes stores a taint's `timeAdded`. */
export const toSecond = (time: Date) => `${time.toISOString().slice(0, 19)}Z`;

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

/** Controllers rewrite the whole taint list for their own ends, so its last writer is often not who drained it. */
export const mayHaveDrained = (writer: Writer | null) =>
  isPython(writer) || isWarren(writer) || Boolean(writer?.manager.startsWith("kubectl"));

/** `date` is the date annotation that the writer set, if it set one. */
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
  const [reason = null, date = null] = [REASON_KEYS[kind].reason, REASON_KEYS[kind].date].map(
    (key) => annotationWriters[key],
  );
  return (date?.time ?? "") > (reason?.time ?? "") ? date : reason;
}

/** A manager's later write moves the time of the date that it owns, so the reason's own writer goes first. */
export const reasonWriter = (storage: StorageObject, kind: ReasonKind) =>
  storage.annotationWriters[REASON_KEYS[kind].reason] ?? annotationsWriter(storage, kind);

/** From UTC−12 to UTC+14: the most by which a date with no zone can mislead. */
export const ZONES_APART = 26 * 3_600_000;

/** Read as if it were in Warren's own zone. NaN where there is none. */
export const zonelessDate = ({ annotations }: StorageObject, kind: ReasonKind) =>
  Date.parse(annotations[REASON_KEYS[kind].date]?.replace(" ", "T") ?? "");

/**
 * The API server's time is trusted over a date with no zone. But it is the time of that manager's latest write, so it
 * is taken back by as much as the manager's other note is later, and left aside where no zone explains the difference.
 */
export function annotatedAt(storage: StorageObject, kind: ReasonKind): string | null {
  const [writer, date] = [annotationsWriter(storage, kind), zonelessDate(storage, kind)];
  const other = kind === "disable" ? "drain" : "disable";
  const later =
    annotationsWriter(storage, other)?.manager === writer?.manager ? zonelessDate(storage, other) - date : 0;
  const written = Date.parse(writer?.time ?? "") - Math.max(0, later || 0);
  const time = Number.isNaN(written) || written - date > ZONES_APART ? date : written;
  return Number.isNaN(time) ? null : toSecond(new Date(time));
}

/** A change and its reason that come this close together are one act. */
export const ONE_ACT = 10 * 60_000;

/**
 * A plain `kubectl patch` or `kubectl taint` leaves the last outage's annotations behind. `nnf rabbit` and Flux always
 * write their own. `changer` is who disabled or drained it.
 */
export function isLeftOver(storage: StorageObject, kind: ReasonKind, changer: Writer | null): boolean {
  if (!changer?.time || isPython(changer)) return false;
  const [note, changedAt] = [annotationsWriter(storage, kind), Date.parse(changer.time)];
  const lead = changedAt - Date.parse(note?.time ?? changer.time);
  if (lead < 0) return false;
  // The taint list's last writer may only have added another taint to a drain by `nnf rabbit`.
  return (
    (isPython(note) && kind === "disable") || lead > ONE_ACT || changedAt - zonelessDate(storage, kind) > ZONES_APART
  );
}

function readAnnotationsOfKind(
  kind: ReasonKind,
  storage: StorageObject,
  change: { inForce: boolean; writer: Writer | null; madeWith(stamp: Stamp): boolean },
): ReasonAnnotations | null {
  if (!change.inForce && !hasReasonAnnotations(storage, kind)) return null;
  const { annotations } = storage;
  const keys = REASON_KEYS[kind];
  const [text, date, stampText] = [annotations[keys.reason], annotations[keys.date], annotations[keys.stamp]];

  const reason = annotatedReason(storage, kind);
  const found = parseJson(stampSchema, stampText) ?? null;
  const stamp = found?.date === date && found?.reason === text ? found : null;
  const current = change.inForce && (stamp ? change.madeWith(stamp) : !isLeftOver(storage, kind, change.writer));
  if (stamp && current) return { reason, by: tidyText(stamp.by), since: stamp.time, current, stamp };

  const noted = stamp?.time ?? annotatedAt(storage, kind);
  const since = change.inForce && (!current || !noted) ? (change.writer?.time ?? null) : noted;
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
    // The whole taint list has one owner, so only a taint's own time tells whether it is the one we set.
    madeWith: (stamp) => !node || drains.some(({ timeAdded }) => timeAdded === stamp.time),
  });
  return {
    disable: readAnnotationsOfKind("disable", storage, {
      inForce: storage.disabled,
      writer: storage.stateWriter,
      madeWith: ({ over }) => isWarren(storage.stateWriter) || over === writerText(storage.stateWriter),
    }),
    // Without the taints, there is no telling whether someone else has drained it since.
    drain: node ? drain : drain && { ...drain, by: null },
  };
}

/** Annotations that give an outage a new reason, and leave who began it and when as they are. */
export function rewordingAnnotations(
  { storage, node }: { storage: StorageObject; node: NodeObject | null },
  kind: ReasonKind,
  { by, reason, now }: { by: string; reason: string; now: Date },
): Record<string, string | null> {
  const [keys, note] = [REASON_KEYS[kind], readReasonAnnotations(storage, node)[kind]];
  if (note?.current && note.stamp) {
    const stamp = { ...note.stamp, reason, rewordedBy: by, restoring: undefined };
    return { [keys.reason]: reason, [keys.stamp]: JSON.stringify(stamp) };
  }
  const date = note?.current && note.reason !== null ? storage.annotations[keys.date] : undefined;
  return { [keys.reason]: reason, [keys.date]: date ?? localDate(new Date(note?.since ?? now)), [keys.stamp]: null };
}
