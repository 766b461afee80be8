// A rabbit's causes as its row shows them.
import { present } from "@/lib/common/collections";
import type { RabbitWith } from "@/lib/model/rabbits/rabbit";
import { advance } from "./advance";
import { IS_SET } from "./from-objects";
import { leadingCause } from "./leading-cause";
import type { CauseView } from "./cause-view";
import { type Cause, type Flag, flagOf, FLAGS, nameOf, reasonOf, shownTime } from "./outage";
import { firstSighting } from "./see-objects";

const LABELS: Record<Flag, CauseView["kind"]> = {
  drain: "Drained",
  disable: "Disabled",
  cordon: "Cordoned",
  offline: "Offline",
};
/** A limit for the row only. The record keeps every reason. */
const MOST_EARLIER_REASONS = 10;

/**
 * The causes behind one flag, oldest first, or none if `rabbit` does not have that flag set. `open` are the causes on
 * record, which can be a moment ahead of `rabbit` or behind it. Where they have none for the flag, as before the first
 * full read, the causes are inferred from the objects, and not stored.
 */
export function causesBehind(flag: Flag, rabbit: RabbitWith<never>, open: readonly Cause[] = []): Cause[] {
  const isSet = flag === "drain" ? rabbit.drained : IS_SET[flag](rabbit);
  if (!isSet) return [];
  const isBehind = (cause: Cause) => flagOf(cause) === flag;
  const known = open.filter(isBehind);
  if (known.length > 0) return known;
  const sighting = rabbit.nodeKnown || flag === "disable" ? firstSighting(rabbit) : null;
  const states = { of: "states", rabbit: { ...rabbit, jobs: null }, states: [], late: true } as const;
  return advance([], sighting ?? states, 0, () => 0).causes.filter(isBehind);
}

export function causeViewOf(flag: Flag, cause: Cause): CauseView {
  const { by, via, beganAt, reasons } = cause;
  const reason = reasonOf(cause);
  const older = reasons.find(({ maybeOlder }) => maybeOlder)?.text;
  const isReworded = reason !== null && (reason.by === null ? reason.later : reason.by !== by);
  const earlier = reasons.slice(0, -1).flatMap(({ text, by, via }) => (text ? { reason: text, by, via } : []));
  return {
    kind: LABELS[flag],
    reason: reason?.text ?? null,
    by,
    via,
    since: beganAt === null ? null : shownTime(beganAt),
    ...(isReworded && { reworded: { by: reason.by, via: reason.via } }),
    ...(earlier.length > 0 && { earlier: earlier.slice(-MOST_EARLIER_REASONS) }),
    ...(older && { olderReason: older }),
  };
}

/** One view for each flag that is set, from the oldest cause behind it. */
export const causeViewsOf = (rabbit: RabbitWith<never>, open?: readonly Cause[]): CauseView[] =>
  present(FLAGS.map((flag) => causesBehind(flag, rabbit, open).map((cause) => causeViewOf(flag, cause))[0]));

/**
 * A row's `reason`, `by`, `via`, `since` and `reasonBy`, from its leading cause. A cordon does not fill them for a
 * rabbit that is out of service: Flux ignores a cordon, so it cannot be why.
 */
export function leadOf(causes: CauseView[], inService: boolean) {
  const lead = leadingCause(causes);
  const shown = inService || lead?.kind !== "Cordoned" ? lead : undefined;
  const { reason = null, by = null, via = null, since = null, reworded } = shown ?? {};
  return { reason, by, via, since, reasonBy: reworded ? nameOf(reworded) : null };
}
