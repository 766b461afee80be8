// Gives a cause its reasons from the Storage's annotations, after deciding whether they are about this cause or left
// from an earlier one, and who wrote them.
import { dequal } from "dequal";
import type { Draft } from "./draft";
import { beginningIn, looksLeftOver, reasonIn, timeOf } from "./from-objects";
import { asText, ifInGap, timeInGap } from "./gap-times";
import { isPython, REASON_KEYS, type ReasonKind, readReasonAnnotations } from "./reason-annotations";
import { type Cause, reasonOf, reasonWith } from "./outage";
import { reasonEntry } from "./see-gap";
import type { ObjectSighting } from "./sighting";

/** Warren's stamp annotation, if it is about the disable or drain that is in force now. */
export function currentStamp(kind: ReasonKind, { storage, node }: ObjectSighting) {
  const annotations = readReasonAnnotations(storage, node)[kind];
  return annotations?.current ? annotations.stamp : null;
}

/** Whether the annotations are about the cause that begins now, and not left from an earlier one. */
export function belongsToThisChange(kind: ReasonKind, sighting: ObjectSighting): boolean {
  const { storage, node, annotationAges, exact } = sighting;
  const annotations = readReasonAnnotations(storage, node)[kind];
  if (annotations?.stamp) return annotations.current;
  if (annotationAges[kind] === "old") return false;
  const isSeenFresh = annotationAges[kind] !== "unknown" && (exact || cameTogether(kind, sighting));
  return isSeenFresh || !looksLeftOver(kind, sighting);
}

/**
 * Whether one request wrote both `spec.state` and the reason, going by their having the same field manager and time.
 */
const cameTogether = (kind: ReasonKind, { storage }: ObjectSighting) =>
  kind === "disable" && dequal(storage.stateWriter, storage.annotationWriters[REASON_KEYS.disable.reason]);

/** What the audit entry keeps of the write that gave the reason, so that it can be found in the API server's log. */
function reasonAddedBy(kind: ReasonKind, sighting: ObjectSighting) {
  const { text, writer } = reasonIn(kind, sighting);
  return {
    manager: writer?.manager,
    changedAt: asText(ifInGap(sighting, timeOf(writer?.time))),
    trace: text === null ? undefined : ({ field: "reason", kind, reason: text } as const),
  };
}

/**
 * Gives a cause the reason that is now on the Storage, if that is a change. `isNews` is false for a reason that was
 * given before Warren first saw the rabbit, which gets no audit entry.
 */
function reword(draft: Draft, kind: ReasonKind, cause: Cause, sighting: ObjectSighting, isNews = true): void {
  const { own, storage } = sighting;
  const { text, writer, by, via } = reasonIn(kind, sighting);
  const last = cause.reasons.at(-1);
  // When `nnf rabbit` or Flux gives the same text again, only the date changes. That still counts as a new reason: it
  // is now that tool's, and about this outage.
  const isRenewed = isPython(writer) && (last?.maybeOlder || last?.via !== via) && !looksLeftOver(kind, sighting);
  if (text === (last?.text ?? null) && !isRenewed) return;
  if (text === null && last?.maybeOlder) {
    cause.reasons = [];
    return;
  }

  const key = REASON_KEYS[kind].reason;
  const reason = { text, at: draft.now, later: true, maybeOlder: false };
  // A reason that Warren itself wrote needs no new audit entry, as its step has one.
  const ownAnnotations = own?.annotations ?? {};
  const isOwnWrite = key in ownAnnotations && (ownAnnotations[key] ?? undefined) === storage.annotations[key];
  if (own && isOwnWrite)
    return draft.giveReason(kind, cause, { ...reason, by: by ?? own.by, via: "Warren", entry: own.entry });

  const written = reasonAddedBy(kind, sighting);
  const at = timeOf(written.changedAt);
  const author = { by, via, entry: cause.entry, at: at ?? draft.now };
  // Someone made the change and gave its reason in two requests, as with kubectl. The change's entry covers both.
  const isOutsideWarren = by === null && cause.via !== "Warren";
  if (isOutsideWarren && cause.entry !== null && draft.isOneAct(kind, cause, { ...author, at })) {
    draft.complete(cause.entry, { reason: text, reasonAdded: written });
    return draft.giveReason(kind, cause, { ...reason, ...author, later: false });
  }
  const entry = isNews ? draft.record({ ...reasonEntry(kind, cause, text, author), ...written }) : null;
  draft.giveReason(kind, cause, { ...reason, ...author, entry }, timeInGap(draft, sighting, at));
}

/**
 * Gives a cause that has just begun its reason. `isNews` says that the cause has an audit entry as an outside change.
 */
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
  // Two people's `kubectl patch` requests share one field manager and time. So only an earlier sighting can show that
  // the reason came before the change, in a request of its own.
  const cameAhead = sighting.annotationAges[kind] === "unused" && !isPython(writer);
  const hasOwnRequest = author.by === null && writtenAt !== null && (cameAhead || !cameTogether(kind, sighting));
  // `nnf rabbit` gives a reason only together with its change. Its later writes move the reason's time, so ignore that.
  const cameWithToolsChange = isPython(writer) && author.via === cause.via;
  if (hasOwnRequest && cause.beganAt !== null && !cameWithToolsChange) {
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
  // When another Warren instance drains a rabbit, the Node's watch can deliver the taint before the Storage's watch
  // delivers the stamp. The stamp then names the cause's person, and is no change of reason. `by` may be set already,
  // to that Warren's own account from the API server's log, so a drain with no reason counts as unsigned too.
  const isUnsigned = cause.by === null || (kind === "drain" && reasonOf(cause) === null);
  const signsCause = cause.via === "Warren" && isUnsigned && currentStamp(kind, sighting);
  if (!signsCause) return reword(draft, kind, cause, sighting);
  const { text, by, via } = reasonIn(kind, sighting);
  cause.by = beginningIn(kind, sighting, true).by;
  if (cause.by === "rule") cause.origin = "rule";
  cause.reasons = [{ ...reasonWith(cause, text), by, via }];
  if (cause.entry !== null) draft.complete(cause.entry, { actor: cause.by, reason: text });
}
