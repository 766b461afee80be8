// The guards on the reason annotations of a rabbit's Storage. They see to it that no reason is replaced or cleared,
// and no outage ended, that the requester was not shown.
import { present } from "@/lib/common/collections";
import { holdOf } from "@/lib/model/outages/holds";
import { type ReasonKind, toSecond } from "@/lib/model/outages/reason-annotations";
import { kindsInForce } from "@/lib/maintenance/actions/changes";
import { type Situation, will } from "@/lib/maintenance/actions/situation";
import { holdsEndedBy } from "@/lib/maintenance/actions/stages";
import { about, guard } from "./guard";

/**
 * The reasons in the Storage's annotations, as subjects. A write erases them even if they are left over from an earlier
 * outage, so those are quoted too.
 */
function quotedReasons(situation: Situation<never>, kinds: (ReasonKind | false)[]) {
  return present(kinds).flatMap((kind) => {
    const reason = situation.rabbit.reasonAnnotations[kind]?.reason;
    const isOlder = reason === holdOf(kind, situation.rabbit, situation)?.olderReason;
    return reason ? [[reason, `"${reason}"${isOlder ? " (perhaps from an earlier outage)" : ""}`] as const] : [];
  });
}

/** A finding about those of these reasons that the requester did not write, or that a restore has copied. */
function replacing(situation: Situation<never>, kinds: (ReasonKind | false)[]) {
  const stampOf = (kind: ReasonKind) => situation.rabbit.reasonAnnotations[kind]?.stamp;
  const isAnothers = (kind: ReasonKind) => {
    const stamp = stampOf(kind);
    return (stamp?.rewordedBy ?? stamp?.by) !== situation.request.actor || stamp?.restoring;
  };
  const reasons = quotedReasons(situation, present(kinds).filter(isAnothers));
  // A restore copies the drain's reason to its own disable, and its stamp does not say who wrote the words.
  const isCarriedOn = present(kinds).some((kind) => stampOf(kind)?.restoring);
  const which = isCarriedOn ? "an earlier reason" : "a reason that someone else left";
  return about(reasons, (list) => `This replaces ${which}: ${list}.`);
}

/** For a new disable or drain, whose annotations overwrite any that are on the Storage. */
export const replacesReason = guard({
  code: "replaces-reason",
  kind: "warning",
  reads: [],
  check: (situation, stages) =>
    replacing(situation, [
      will(stages, "disable") && !situation.rabbit.disabled && "disable",
      will(stages, "note-drain") && "drain",
    ]),
});

/** For a rabbit that is disabled already, and is disabled again only to give it this request's reason. */
export const renewsReason = guard({
  code: "replaces-reason",
  kind: "warning",
  reads: [],
  check: (situation, stages) =>
    replacing(situation, [will(stages, "disable") && situation.rabbit.disabled && "disable"]),
});

export const clearsReason = guard({
  code: "clears-reason",
  kind: "shown",
  reads: [],
  check(situation, stages) {
    if (situation.request.ownOnly) return false;
    const reasons = quotedReasons(situation, [
      will(stages, "enable") && "disable",
      will(stages, "clear-drain-note") && "drain",
    ]);
    return about(reasons, (list) => `This clears the reason ${list}. The audit record keeps it.`);
  },
});

/**
 * Keeps a step from ending a later outage than the one that its requester saw. `clearsReason` does that by the reason.
 * Where there is none, the times at which the outage began serve as the subjects.
 */
export const endsUnexplainedOutage = guard({
  code: "ends-outage",
  kind: "shown",
  reads: [],
  check(situation, stages) {
    const unexplained = holdsEndedBy(situation, stages).filter(({ reason }) => reason === null);
    // The time of the field itself also gives away an outage that ended and began again without Warren seeing it. A
    // drain's is used only before the step's first write, because the step's own writes change the taint list's time.
    const times = unexplained.flatMap(({ reasonKind, since }) => {
      const isFieldTimeStable = reasonKind === "disable" || situation.made.length === 0;
      const fieldTime = isFieldTimeStable ? situation.rabbit.reasonAnnotations[reasonKind]?.since : null;
      return fieldTime ? [since, fieldTime] : [since];
    });
    return about(
      times.map((time) => [time ? toSecond(new Date(time)) : "unknown", ""]),
      () => "It was taken out with no reason given, and this puts it back.",
    );
  },
});

export const inService = guard({
  code: "in-service",
  kind: "fails",
  reads: [],
  check: ({ rabbit }) =>
    kindsInForce(rabbit).length === 0 && "It is neither disabled nor drained, so it has no reason to change.",
});

export const changesReason = guard({
  code: "replaces-reason",
  kind: "shown",
  reads: [],
  check(situation) {
    const reasons = situation.request.ownOnly ? [] : quotedReasons(situation, kindsInForce(situation.rabbit));
    return about(reasons, (list) => `This replaces the reason ${list}. The audit record keeps it.`);
  },
});
