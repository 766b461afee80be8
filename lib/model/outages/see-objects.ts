// A new version of a Storage or Node: which causes begin, end or get a new reason, and by whom.
import type { RabbitWith } from "@/lib/model/rabbits/rabbit";
import { type Draft, NOBODY } from "./draft";
import { type Beginning, beginningIn, IS_SET, timeOf } from "./from-objects";
import { asText, CLOCKS_APART, ifInGap, timeInGap } from "./gap-times";
import { isWarren, type ReasonKind, toolNamed } from "./reason-annotations";
import { type Act, type Cause, type Flag, FLAGS, isHold, isInForce, type Origin, reasonWith } from "./outage";
import { ACTIONS_OF, replay } from "./see-gap";
import { currentStamp, belongsToThisChange, seeFirstReason, seeNewReason } from "./see-reasons";
import type { ObjectSighting, OutsideChange } from "./sighting";

const hasAnnotations = (flag: Flag): flag is ReasonKind => flag === "disable" || flag === "drain";

const ownAct = ({ own }: ObjectSighting): Act | undefined => own && { by: own.by, via: "Warren", entry: own.entry };

/** The cluster's times are cut to the second, and come from more than one clock. */
const SAME_MOMENT = 5000;

/** Going off is a fault, unless the rabbit had no job and had been taken out before. With no watch, only the times tell. */
function originOfOffline(draft: Draft, { isPowerOff, exact }: ObjectSighting, wentOffAt: number | null): Origin {
  const wasOutBefore = ({ beganAt }: Cause) => exact || (beganAt ?? 0) <= (wentOffAt ?? Infinity) + SAME_MOMENT;
  const holds = draft.open().filter((cause) => isHold(cause) && isInForce(cause));
  return isPowerOff && holds.some(wasOutBefore) ? "person" : "fault";
}

/** `shown` is what the objects tell, and `change` the entry of an outside change. */
function beginningTime(flag: Flag, sighting: ObjectSighting, shown: Beginning, change: OutsideChange | undefined) {
  const changedAt = timeOf(change?.changedAt);
  if (change && sighting.gap) return ifInGap(sighting, shown.at) ?? changedAt;
  if (change && shown.by === null) return changedAt ?? shown.at;
  // A step can be held up for days between its note and its taint, which carries the note's time.
  const writer = flag === "drain" && (change ?? sighting.own) ? (sighting.node?.taintsWriter ?? null) : null;
  const taintedAt = isWarren(writer) ? timeOf(writer?.time) : null;
  return taintedAt !== null && taintedAt - (shown.at ?? 0) > CLOCKS_APART ? taintedAt : shown.at;
}

/** With no `change`, it is Warren's own write, or was there when Warren first looked. */
function begin(draft: Draft, flag: Flag, sighting: ObjectSighting, change: OutsideChange | undefined): void {
  const hasOwnAnnotations = hasAnnotations(flag) && belongsToThisChange(flag, sighting);
  const shown = beginningIn(flag, sighting, hasOwnAnnotations);
  const own = change || flag === "offline" ? undefined : sighting.own;
  const beganAt = beginningTime(flag, sighting, shown, change) ?? (own ? draft.now : null);
  const seenAt = (change && timeInGap(draft, sighting, beganAt)) ?? draft.now;
  const by = shown.by ?? own?.by ?? null;
  const via = own ? "Warren" : (shown.via ?? change?.manager ?? null);
  // A second Warren signs for its person, where the API server knows only its own account.
  const signed = { actor: by, via: via ?? undefined, ...(sighting.gap && { changedAt: asText(beganAt) }) };
  const entry = change ? draft.record({ ...change, ...signed }) : (own?.entry ?? null);

  // A restore keeps a drained rabbit disabled until it is ready. That is the drain going on, and no act of its own.
  const drain = draft.causes.findLast(({ kind }) => kind === "drained");
  if (flag === "disable" && drain && currentStamp(flag, sighting)?.restoring) {
    draft.add({ ...structuredClone(drain), kind: "disabled", seenAt });
    return;
  }

  const isRule = own ? own.byRule : by === "rule";
  const origin = flag === "offline" ? originOfOffline(draft, sighting, beganAt) : isRule ? "rule" : "person";
  const cause = draft.begin(flag, { by, via, entry, beganAt, seenAt }, origin);
  if (own && !hasOwnAnnotations) cause.reasons = own.reason ? [reasonWith(cause, own.reason)] : [];
  else if (hasAnnotations(flag)) seeFirstReason(draft, flag, cause, sighting, change !== undefined);
}

/** A second Warren's stamp is newer than the cause, so the rabbit was put back and taken out again in between. */
function isSignedAnew(kind: ReasonKind, cause: Cause, sighting: ObjectSighting): boolean {
  const stamp =
    !sighting.exact && !sighting.own && sighting.annotationAges[kind] === "new" && currentStamp(kind, sighting);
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
      ? { by: null, via: toolNamed({ manager: change.manager ?? "", time: null }), entry: draft.record(change) }
      : flag !== "offline" && ownAct(sighting);
    return draft.undo(flag, act || NOBODY, timeInGap(draft, sighting, timeOf(change?.changedAt)));
  }
  if (!cause) return begin(draft, flag, sighting, take(ACTIONS_OF[flag].sets));
  if (!hasAnnotations(flag)) return;

  const again =
    (flag === "disable" && take(ACTIONS_OF.disable.sets)) ||
    (isSignedAnew(flag, cause, sighting) && { action: flag, message: "It had been put back in between." });
  if (again) {
    // It was back at some time since the last sighting, and the earliest of those invents no outage.
    draft.undo(flag, NOBODY, Math.min(sighting.gap?.countedUntil ?? Infinity, draft.now - 1));
    return begin(draft, flag, sighting, again);
  }
  if (sighting.annotationAges[flag] === "new" || sighting.annotationAges[flag] === "unknown")
    seeNewReason(draft, flag, cause, sighting);
}

export function seeObjects(draft: Draft, sighting: ObjectSighting): void {
  const changes = new Set<OutsideChange>(
    sighting.changes.map((change) => ({ ...change, changedAt: asText(ifInGap(sighting, timeOf(change.changedAt))) })),
  );
  const flags = FLAGS.filter((flag) => sighting.nodeKnown || flag === "disable");
  const annotationAges = { ...sighting.annotationAges };
  for (const kind of replay(draft, sighting, flags, changes)) annotationAges[kind] = "old";
  for (const flag of flags) follow(draft, flag, { ...sighting, annotationAges }, changes);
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
  annotationAges: { disable: "unknown", drain: "unknown" },
  isPowerOff: true,
});

/** For a rabbit that has no Storage to be sighted by, or whose Node cannot be read and shows only in its status. */
export function seeUnwatchedFlags(draft: Draft, rabbit: RabbitWith<never>): void {
  if (rabbit.nodeKnown) {
    if (rabbit.missing)
      seeObjects(draft, { ...firstSighting(rabbit), annotationAges: { disable: "old", drain: "old" } });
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
