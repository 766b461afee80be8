// A Storage's reason annotations: whether they are about the cause at hand, and whose words they are.
import { dequal } from "dequal";
import type { Draft } from "./draft";
import { beginningIn, looksLeftOver, reasonIn, timeOf } from "./from-objects";
import { asText, ifInGap, timeInGap } from "./gap-times";
import { isPython, REASON_KEYS, type ReasonKind, readReasonAnnotations } from "./reason-annotations";
import { type Cause, reasonOf, reasonWith } from "./outage";
import { reasonEntry } from "./see-gap";
import type { ObjectSighting } from "./sighting";

export function currentStamp(kind: ReasonKind, { storage, node }: ObjectSighting) {
  const note = readReasonAnnotations(storage, node)[kind];
  return note?.current ? note.stamp : null;
}

/** Whether the annotations are about the cause that begins now, and not left from an earlier one. */
export function belongsToThisChange(kind: ReasonKind, sighting: ObjectSighting): boolean {
  const { storage, node, annotationAges, exact } = sighting;
  const note = readReasonAnnotations(storage, node)[kind];
  if (note?.stamp) return note.current;
  if (annotationAges[kind] === "old") return false;
  const isSeenFresh = annotationAges[kind] !== "unknown" && (exact || cameTogether(kind, sighting));
  return isSeenFresh || !looksLeftOver(kind, sighting);
}

/** One request wrote both, if the reason has the state's own writer and time. */
const cameTogether = (kind: ReasonKind, { storage }: ObjectSighting) =>
  kind === "disable" && dequal(storage.stateWriter, storage.annotationWriters[REASON_KEYS.disable.reason]);

function reasonAddedBy(kind: ReasonKind, sighting: ObjectSighting) {
  const { text, writer } = reasonIn(kind, sighting);
  return {
    manager: writer?.manager,
    changedAt: asText(ifInGap(sighting, timeOf(writer?.time))),
    trace: text === null ? undefined : ({ field: "reason", kind, reason: text } as const),
  };
}

/** `isNews` is false for a reason that was given before Warren first saw the rabbit, which gets no entry. */
function reword(draft: Draft, kind: ReasonKind, cause: Cause, sighting: ObjectSighting, isNews = true): void {
  const { own, storage } = sighting;
  const { text, writer, by, via } = reasonIn(kind, sighting);
  const last = cause.reasons.at(-1);
  // `nnf rabbit` and Flux write a new date with the same words, which makes those theirs, and this outage's.
  const isRenewed = isPython(writer) && (last?.maybeOlder || last?.via !== via) && !looksLeftOver(kind, sighting);
  if (text === (last?.text ?? null) && !isRenewed) return;
  if (text === null && last?.maybeOlder) return void (cause.reasons = []);

  const key = REASON_KEYS[kind].reason;
  const reason = { text, at: draft.now, later: true, maybeOlder: false };
  // Warren's own change has its step's entry.
  if (own?.annotations && key in own.annotations && (own.annotations[key] ?? undefined) === storage.annotations[key])
    return draft.giveReason(kind, cause, { ...reason, by: by ?? own.by, via: "Warren", entry: own.entry });

  const written = reasonAddedBy(kind, sighting);
  const at = timeOf(written.changedAt);
  const author = { by, via, entry: cause.entry, at: at ?? draft.now };
  if (by === null && cause.entry !== null && cause.via !== "Warren" && draft.isOneAct(kind, cause, { ...author, at })) {
    draft.complete(cause.entry, { reason: text, reasonAdded: written });
    return draft.giveReason(kind, cause, { ...reason, ...author, later: false });
  }
  const entry = isNews ? draft.record({ ...reasonEntry(kind, cause, text, author), ...written }) : null;
  draft.giveReason(kind, cause, { ...reason, ...author, entry }, timeInGap(draft, sighting, at));
}

/** For a cause that has just begun. `isNews` says that it has got an entry as an outside change. */
export function seeFirstReason(
  draft: Draft,
  kind: ReasonKind,
  cause: Cause,
  sighting: ObjectSighting,
  isNews: boolean,
): void {
  const { text, writer, ...author } = reasonIn(kind, sighting);
  if (text === null) return;
  if (!belongsToThisChange(kind, sighting)) {
    cause.reasons = [{ ...reasonWith(cause, text), ...author, maybeOlder: true }];
    return;
  }
  const writtenAt = timeOf(writer?.time);
  // Two people's `kubectl patch` share one writer and time, so only an earlier sighting tells their requests apart.
  const cameAhead = sighting.annotationAges[kind] === "unused" && !isPython(writer);
  const hasOwnRequest = author.by === null && writtenAt !== null && (cameAhead || !cameTogether(kind, sighting));
  // The time of `nnf rabbit`'s reason moves with its later writes, and it gives none but with its change.
  if (hasOwnRequest && cause.beganAt !== null && !(isPython(writer) && author.via === cause.via)) {
    const at = Math.max(writtenAt, cause.beganAt);
    if (!draft.isOneAct(kind, cause, { ...author, at })) return reword(draft, kind, cause, sighting, isNews);
  }
  const reasonAdded = hasOwnRequest && isNews ? reasonAddedBy(kind, sighting) : undefined;
  const credit = reasonAdded ? { ...author, entry: cause.entry } : author.by !== null && author;
  cause.reasons = [{ ...reasonWith(cause, text), ...credit }];
  if (isNews && cause.entry !== null) draft.complete(cause.entry, { reason: text, reasonAdded });
}

/** For a cause that goes on, whose annotations have changed. */
export function seeNewReason(draft: Draft, kind: ReasonKind, cause: Cause, sighting: ObjectSighting): void {
  // The Node's watch can bring a second Warren's drain before the Storage's brings the note that signs it.
  // By then the API server's log may have named that Warren's own account.
  const isUnsigned = cause.by === null || (kind === "drain" && reasonOf(cause) === null);
  const signsCause = cause.via === "Warren" && isUnsigned && currentStamp(kind, sighting);
  if (!signsCause) return reword(draft, kind, cause, sighting);
  const { text, by, via } = reasonIn(kind, sighting);
  cause.by = beginningIn(kind, sighting, true).by;
  if (cause.by === "rule") cause.origin = "rule";
  cause.reasons = [{ ...reasonWith(cause, text), by, via }];
  if (cause.entry !== null) draft.complete(cause.entry, { actor: cause.by, reason: text });
}
