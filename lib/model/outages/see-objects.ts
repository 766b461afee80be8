// A new version of a Storage or Node: which causes begin, end or get a new reason, and by whom.
import { dequal } from "dequal";
import type { RabbitWith } from "@/lib/model/rabbits/rabbit";
import { type Draft, NOBODY } from "./draft";
import { beginningIn, IS_SET, looksLeftOver, reasonIn, timeOf } from "./from-objects";
import { isPython, isWarren, NOTE_KEYS, type NoteKind, readNotes } from "./notes";
import { type Act, type Cause, type Flag, FLAGS, isHold, isInForce, type Origin, shownTime } from "./outage";
import { ACTIONS_OF, reasonEntry, replay } from "./see-gap";
import type { ObjectSighting, OutsideChange } from "./sighting";

/** Warren's clock and the API server's may differ by this much. */
const CLOCKS_APART = 60_000;

const hasNotes = (flag: Flag): flag is NoteKind => flag === "disable" || flag === "drain";

/** A time from before Warren last looked is that of some earlier write. */
const ifInGap = ({ gap }: ObjectSighting, time: number | null) =>
  time !== null && gap && time < gap.since - CLOCKS_APART ? null : time;

const asText = (time: number | null) => (time === null ? undefined : shownTime(time));

/** When a change that was found later took effect. Undefined for one that was seen as it happened, or has no time. */
function timeInGap({ now }: Draft, { gap }: ObjectSighting, time: number | null): number | undefined {
  return gap && time !== null ? Math.min(now, Math.max(gap.countedUntil + 1, time)) : undefined;
}

const ownAct = ({ own }: ObjectSighting): Act | undefined => own && { by: own.by, via: "Warren", entry: own.entry };

function currentStamp(kind: NoteKind, { storage, node }: ObjectSighting) {
  const note = readNotes(storage, node)[kind];
  return note?.current ? note.stamp : null;
}

/** Whether the annotations are about the cause that begins now, and not left from an earlier one. */
function isOwnNote(kind: NoteKind, sighting: ObjectSighting): boolean {
  const { storage, node, notes, exact } = sighting;
  const note = readNotes(storage, node)[kind];
  if (note?.stamp) return note.current;
  if (notes[kind] === "old") return false;
  const isSeenFresh = notes[kind] !== "unknown" && (exact || cameTogether(kind, sighting));
  return isSeenFresh || !looksLeftOver(kind, sighting);
}

/** One request wrote both, if the reason has the state's own writer and time. */
const cameTogether = (kind: NoteKind, { storage }: ObjectSighting) =>
  kind === "disable" && dequal(storage.stateWriter, storage.annotationWriters[NOTE_KEYS.disable.reason]);

/** Going off is a fault, unless the rabbit had no job and had been taken out before. */
function originOfOffline(draft: Draft, { isPowerOff, gap }: ObjectSighting, wentOffAt: number | null): Origin {
  const wasOutBefore = ({ beganAt }: Cause) => !gap || (beganAt ?? 0) <= (wentOffAt ?? Infinity);
  const holds = draft.open().filter((cause) => isHold(cause) && isInForce(cause));
  return isPowerOff && holds.some(wasOutBefore) ? "person" : "fault";
}

function begin(draft: Draft, flag: Flag, sighting: ObjectSighting, change: OutsideChange | undefined): void {
  const { gap, node } = sighting;
  const hasOwnNote = hasNotes(flag) && isOwnNote(flag, sighting);
  const shown = beginningIn(flag, sighting, hasOwnNote);
  const own = change || flag === "offline" ? undefined : sighting.own;
  const changedAt = timeOf(change?.changedAt);
  let beganAt = shown.at ?? (own ? draft.now : null);
  if (change && gap) beganAt = ifInGap(sighting, shown.at) ?? changedAt;
  else if (change && shown.by === null) beganAt = changedAt ?? shown.at;
  else if (flag === "drain" && (change ?? own) && isWarren(node?.taintsWriter ?? null)) {
    // A step can be held up for days between its note and its taint, which carries the note's time.
    const taintedAt = timeOf(node?.taintsWriter?.time) ?? 0;
    if (taintedAt - (beganAt ?? 0) > CLOCKS_APART) beganAt = taintedAt;
  }

  const by = shown.by ?? own?.by ?? null;
  const via = own ? "Warren" : (shown.via ?? change?.manager ?? null);
  // A second Warren signs for its person, where the API server knows only its own account.
  const signed = { actor: by, via: via ?? undefined, ...(gap && { changedAt: asText(beganAt) }) };
  const entry = change ? draft.record({ ...change, ...signed }) : (own?.entry ?? null);
  const isRule = own ? own.byRule : by === "rule";
  const origin = flag === "offline" ? originOfOffline(draft, sighting, beganAt) : isRule ? "rule" : "person";
  const seenAt = (change && timeInGap(draft, sighting, beganAt)) ?? draft.now;

  // A restore keeps a drained rabbit disabled until it is ready. That is the drain going on, and no act of its own.
  const drain = draft.causes.findLast(({ kind }) => kind === "drained");
  if (flag === "disable" && drain && currentStamp(flag, sighting)?.restoring) {
    draft.add({ ...structuredClone(drain), kind: "disabled", seenAt });
    return;
  }

  const cause = draft.begin(flag, { by, via, entry, beganAt, seenAt }, origin);
  const withChange = { by, via, entry: null, at: beganAt ?? seenAt, later: false, maybeOlder: false };
  if (!hasNotes(flag) || (own && !hasOwnNote)) {
    if (own?.reason) cause.reasons.push({ ...withChange, text: own.reason });
    return;
  }
  const { text, writer, ...author } = reasonIn(flag, sighting);
  if (text === null) return;
  if (!hasOwnNote) {
    cause.reasons.push({ ...withChange, ...author, text, maybeOlder: true });
    return;
  }
  const at = timeOf(writer?.time);
  const hasOwnRequest = author.by === null && at !== null && !cameTogether(flag, sighting);
  const isLater =
    hasOwnRequest &&
    !draft.isOneAct(flag, cause, { ...author, entry: null, at: Math.max(at, beganAt ?? at) }) &&
    beganAt !== null &&
    // The time of `nnf rabbit`'s reason moves with its later writes, and it gives none but with its change.
    !(isPython(writer) && author.via === via);
  if (isLater) return reword(draft, flag, cause, sighting, change !== undefined);
  const added = hasOwnRequest && change && reasonAddedBy(flag, sighting);
  cause.reasons.push({
    ...withChange,
    ...((added || author.by !== null) && author),
    text,
    entry: added ? entry : null,
  });
  if (change && entry !== null) draft.complete(entry, { reason: text, ...(added && { reasonAdded: added }) });
}

function reasonAddedBy(kind: NoteKind, sighting: ObjectSighting) {
  const { text, writer } = reasonIn(kind, sighting);
  return {
    manager: writer?.manager,
    changedAt: asText(ifInGap(sighting, timeOf(writer?.time))),
    trace: text === null ? undefined : ({ field: "reason", kind, reason: text } as const),
  };
}

/** `isNews` is false for a reason that was given before Warren first saw the rabbit, which gets no entry. */
function reword(draft: Draft, kind: NoteKind, cause: Cause, sighting: ObjectSighting, isNews = true): void {
  const { own, storage } = sighting;
  const { text, writer, by, via } = reasonIn(kind, sighting);
  const last = cause.reasons.at(-1);
  // `nnf rabbit` and Flux write a new date with the same words, which makes those theirs, and this outage's.
  const isRenewed = isPython(writer) && (last?.maybeOlder || last?.via !== via) && !looksLeftOver(kind, sighting);
  if (text === (last?.text ?? null) && !isRenewed) return;
  if (text === null && last?.maybeOlder) return void (cause.reasons = []);

  const key = NOTE_KEYS[kind].reason;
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

/** A second Warren's stamp is newer than the cause, so the rabbit was put back and taken out again in between. */
function isSignedAnew(kind: NoteKind, cause: Cause, sighting: ObjectSighting): boolean {
  const stamp = !sighting.exact && !sighting.own && sighting.notes[kind] === "new" && currentStamp(kind, sighting);
  const signedAt = stamp && !stamp.over && !stamp.restoring ? Date.parse(stamp.time) : 0;
  return signedAt > cause.seenAt && signedAt !== cause.beganAt;
}

function follow(draft: Draft, flag: Flag, sighting: ObjectSighting, changes: Set<OutsideChange>): void {
  const take = (actions: readonly string[]) => {
    const change = [...changes].find(({ action }) => actions.includes(action));
    if (change) changes.delete(change);
    return change;
  };
  const [cause] = draft.inForce(flag);

  if (!IS_SET[flag](sighting)) {
    const change = cause && take([ACTIONS_OF[flag].clears]);
    const act = change
      ? { by: null, via: change.manager ?? null, entry: draft.record(change) }
      : flag !== "offline" && ownAct(sighting);
    return draft.undo(flag, act || NOBODY, timeInGap(draft, sighting, timeOf(change?.changedAt)));
  }
  if (!cause) return begin(draft, flag, sighting, take(ACTIONS_OF[flag].sets));
  if (!hasNotes(flag)) return;

  const again =
    (flag === "disable" && take(ACTIONS_OF.disable.sets)) ||
    (isSignedAnew(flag, cause, sighting) && { action: flag, message: "It had been put back in between." });
  if (again) {
    // It was back at some time since the last sighting, and the earliest of those invents no outage.
    draft.undo(flag, NOBODY, Math.min(sighting.gap?.countedUntil ?? Infinity, draft.now - 1));
    return begin(draft, flag, sighting, again);
  }
  if (sighting.notes[flag] !== "new" && sighting.notes[flag] !== "unknown") return;

  // The Node's watch can bring a second Warren's drain before the Storage's brings the note that signs it.
  const stamp = cause.via === "Warren" && cause.by === null && currentStamp(flag, sighting);
  if (!stamp) return reword(draft, flag, cause, sighting);
  const { text, by, via } = reasonIn(flag, sighting);
  cause.by = beginningIn(flag, sighting, true).by;
  if (cause.by === "rule") cause.origin = "rule";
  cause.reasons = [{ text, by, via, entry: null, at: cause.beganAt ?? cause.seenAt, later: false, maybeOlder: false }];
  if (cause.entry !== null) draft.complete(cause.entry, { actor: cause.by, reason: text });
}

export function seeObjects(draft: Draft, sighting: ObjectSighting): void {
  const changes = new Set<OutsideChange>(
    sighting.changes.map((change) => ({ ...change, changedAt: asText(ifInGap(sighting, timeOf(change.changedAt))) })),
  );
  const flags = FLAGS.filter((flag) => sighting.nodeKnown || flag === "disable");
  const notes = { ...sighting.notes };
  for (const kind of replay(draft, sighting, flags, changes)) notes[kind] = "old";
  for (const flag of flags) follow(draft, flag, { ...sighting, notes }, changes);
  for (const change of changes) draft.record(change);
}

/** A sighting with no earlier one to compare it to. */
export const firstSighting = ({ storage, node, nodeKnown }: RabbitWith<never>): ObjectSighting => ({
  of: "objects",
  storage,
  node,
  nodeKnown,
  exact: false,
  changes: [],
  notes: { disable: "unknown", drain: "unknown" },
  isPowerOff: true,
});

/** For a rabbit that has no Storage to be sighted by, or whose Node cannot be read and shows only in its status. */
export function seeUnwatchedFlags(draft: Draft, rabbit: RabbitWith<never>): void {
  if (rabbit.nodeKnown) {
    if (rabbit.missing) seeObjects(draft, { ...firstSighting(rabbit), notes: { disable: "old", drain: "old" } });
    return;
  }
  const { status } = rabbit.storage;
  if (rabbit.missing) draft.undo("disable", NOBODY);
  // Each status hides those after it.
  const shown = { offline: ["Offline", "Disabled"], drain: ["Drained", "Offline", "Disabled"] };
  for (const flag of ["drain", "offline"] as const) {
    if (!shown[flag].includes(status)) draft.undo(flag, NOBODY);
    else if (status === shown[flag][0] && draft.inForce(flag).length === 0)
      begin(draft, flag, firstSighting(rabbit), undefined);
  }
}
