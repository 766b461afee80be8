// Applies a new version of a Storage or Node to the draft: which causes begin, end or get a new reason, and by whom.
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

/**
 * Going offline is a fault, unless the rabbit had no job and was already disabled or drained. If versions were skipped,
 * Warren did not see which came first, and must compare their times.
 */
function originOfOffline(draft: Draft, { isPowerOff, exact }: ObjectSighting, wentOffAt: number | null): Origin {
  const wasOutBefore = ({ beganAt }: Cause) => exact || (beganAt ?? 0) <= (wentOffAt ?? Infinity) + SAME_MOMENT;
  const holds = draft.open().filter((cause) => isHold(cause) && isInForce(cause));
  return isPowerOff && holds.some(wasOutBefore) ? "person" : "fault";
}

/** When a cause began. `shown` is what the objects say, and `change` is set for a change made outside Warren. */
function beginningTime(flag: Flag, sighting: ObjectSighting, shown: Beginning, change: OutsideChange | undefined) {
  const changedAt = timeOf(change?.changedAt);
  if (change && sighting.gap) return ifInGap(sighting, shown.at) ?? changedAt;
  if (change && shown.by === null) return changedAt ?? shown.at;
  // Warren's drain taint carries the time of the reason annotations, but a step can wait for days between writing those
  // and the taint. So where the taint was written clearly later, use the time of that write.
  const writer = flag === "drain" && (change ?? sighting.own) ? (sighting.node?.taintsWriter ?? null) : null;
  const taintedAt = isWarren(writer) ? timeOf(writer?.time) : null;
  return taintedAt !== null && taintedAt - (shown.at ?? 0) > CLOCKS_APART ? taintedAt : shown.at;
}

/**
 * Begins a cause for a flag that is newly set. With no `change`, Warren set it, or it was set when Warren first looked.
 */
function begin(draft: Draft, flag: Flag, sighting: ObjectSighting, change: OutsideChange | undefined): void {
  const hasOwnAnnotations = hasAnnotations(flag) && belongsToThisChange(flag, sighting);
  const shown = beginningIn(flag, sighting, hasOwnAnnotations);
  const own = change || flag === "offline" ? undefined : sighting.own;
  const beganAt = beginningTime(flag, sighting, shown, change) ?? (own ? draft.now : null);
  const seenAt = (change && timeInGap(draft, sighting, beganAt)) ?? draft.now;
  const by = shown.by ?? own?.by ?? null;
  const via = own ? "Warren" : (shown.via ?? change?.manager ?? null);
  // If another Warren instance made the change, its stamp names the person. The API server knows only Warren's account.
  const signed = { actor: by, via: via ?? undefined, ...(sighting.gap && { changedAt: asText(beganAt) }) };
  const entry = change ? draft.record({ ...change, ...signed }) : (own?.entry ?? null);

  // A restore disables a drained rabbit until NNF is ready on it. That continues the drain, so it copies the drain's
  // person, time and reasons.
  const drain = draft.causes.findLast(({ kind }) => kind === "drained");
  if (flag === "disable" && drain && currentStamp(flag, sighting)?.restoring) {
    draft.add({ ...structuredClone(drain), kind: "disabled", seenAt });
    return;
  }

  const isRule = own ? own.byRule : by === "rule";
  const originOfAct = isRule ? "rule" : "person";
  const origin = flag === "offline" ? originOfOffline(draft, sighting, beganAt) : originOfAct;
  const cause = draft.begin(flag, { by, via, entry, beganAt, seenAt }, origin);
  if (own && !hasOwnAnnotations) cause.reasons = own.reason ? [reasonWith(cause, own.reason)] : [];
  else if (hasAnnotations(flag)) seeFirstReason(draft, flag, cause, sighting, change !== undefined);
}

/**
 * Whether another Warren instance has stamped a disable or drain that is newer than the cause. The rabbit was then put
 * back and taken out again while this Warren was not watching.
 */
function isSignedAnew(kind: ReasonKind, cause: Cause, sighting: ObjectSighting): boolean {
  if (sighting.exact || sighting.own || sighting.annotationAges[kind] !== "new") return false;
  const stamp = currentStamp(kind, sighting);
  // These two stamps continue an outage: a disable of a rabbit that was disabled already, and a restore's own disable.
  if (!stamp || stamp.over || stamp.restoring) return false;
  const signedAt = Date.parse(stamp.time);
  return signedAt > cause.seenAt && signedAt !== cause.beganAt;
}

/** Brings one flag's causes in line with the objects, and removes from `changes` any change that it has recorded. */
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
    // It was put back at some unknown time since the last sighting. Take the earliest, so as not to overstate the
    // outage.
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
  // The remaining changes begin or end no cause, and only get an audit entry.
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

/**
 * Updates the flags that no sighting of objects will: those of a rabbit with no Storage, and the Node's flags where
 * Nodes cannot be read, which must then be inferred from the Storage's status.
 */
export function seeUnwatchedFlags(draft: Draft, rabbit: RabbitWith<never>): void {
  if (rabbit.nodeKnown) {
    if (rabbit.missing)
      seeObjects(draft, { ...firstSighting(rabbit), annotationAges: { disable: "old", drain: "old" } });
    return;
  }
  const { status } = rabbit.storage;
  if (rabbit.missing) draft.undo("disable", NOBODY);
  // For each flag, the status that shows it, followed by those that would hide it. Any other status means it is clear.
  const shown = { offline: ["Offline", "Disabled"], drain: ["Drained", "Offline", "Disabled"] };
  for (const flag of ["drain", "offline"] as const) {
    if (!shown[flag].includes(status)) draft.undo(flag, NOBODY);
    else if (status === shown[flag][0] && draft.inForce(flag).length === 0)
      begin(draft, flag, firstSighting(rabbit), undefined);
  }
}
