// Replays the requests that the API server's audit log shows for a gap, when Warren was not watching. The objects show
// only the final state, so without this a second person's reason would be credited to the first person, and two outages
// would read as one.
import type { Draft } from "./draft";
import { IS_SET, reasonIn } from "./from-objects";
import { type ReasonKind, ONE_ACT } from "./reason-annotations";
import { type Cause, type Credit, type Flag, reasonOf, reasonWith, shownTime } from "./outage";
import type { LoggedRequest, ObjectSighting, OutsideChange } from "./sighting";

/** What the audit record calls it when a flag is set, and when it is cleared. */
export const ACTIONS_OF = {
  drain: { sets: ["drain", "drain-csi"], clears: "undrain" },
  disable: { sets: ["disable"], clears: "enable" },
  cordon: { sets: ["cordon"], clears: "uncordon" },
  offline: { sets: ["went-offline"], clears: "came-back" },
} as const;

/** The audit entry for a change of a cause's reason to `text`. */
export const reasonEntry = (
  kind: ReasonKind,
  cause: Cause,
  text: string | null,
  { by, via }: Credit,
): OutsideChange => ({
  action: "set-reason",
  actor: by,
  via: via ?? undefined,
  reason: text,
  before: { [`${kind}Reason`]: reasonOf(cause)?.text ?? null },
  after: { [`${kind}Reason`]: text },
});

const loggedAs = ({ by, manager, via, at }: LoggedRequest) => ({
  actor: by,
  manager,
  via: via ?? undefined,
  changedAt: shownTime(at),
});

function giveReason(draft: Draft, kind: ReasonKind, cause: Cause, request: LoggedRequest, seenAt: number): void {
  const { by, via, at, reason: text = null } = request;
  if (text === (reasonOf(cause)?.text ?? null)) return;
  const isWithChange = cause.entry !== null && by === cause.by && draft.isOneAct(kind, cause, request);
  if (cause.entry !== null && isWithChange) draft.complete(cause.entry, { reason: text });
  const entry = isWithChange
    ? null
    : draft.record({ ...reasonEntry(kind, cause, text, request), ...loggedAs(request) });
  const later = !draft.isOneAct(kind, cause, request);
  draft.giveReason(kind, cause, { text, by, via, at, entry, later, maybeOlder: false }, seenAt);
}

/**
 * Applies the logged requests to the draft. `changes` are the differences that the objects show, and those that a
 * request explains are removed from it. Returns the kinds whose present reason is now accounted for, so that the caller
 * does not treat it as new.
 */
export function replay(
  draft: Draft,
  sighting: ObjectSighting,
  flags: Flag[],
  changes: Set<OutsideChange>,
): ReasonKind[] {
  const { countedUntil = 0, requests = [] } = sighting.gap ?? {};
  const lastOf = (flag: Flag) => requests.findLast((request) => request.flag === flag && request.sets !== undefined);
  // If a flag's requests do not end in the state that the objects show, the log has lost one, so none is replayed.
  const isWhole = (flag: Flag) => (lastOf(flag)?.sets ?? draft.inForce(flag).length > 0) === IS_SET[flag](sighting);
  const replayed = flags.filter(isWhole);
  /** Requests that gave a reason before the flag was set. Each is kept for a change that follows soon. */
  const ahead = new Map<Flag, LoggedRequest>();

  for (const [position, request] of requests.entries()) {
    if (!replayed.includes(request.flag)) continue;
    const { flag, sets, by, via, at } = request;
    // Adding `position` keeps the requests at distinct times, in order, even if the API server's clock is behind
    // Warren's.
    const seenAt = Math.min(draft.now, Math.max(countedUntil + position, at));
    let [cause] = draft.inForce(flag);
    let withReason = request.reason === undefined ? undefined : request;
    const wasSet = cause !== undefined;
    if (sets !== undefined && sets !== wasSet) {
      const action = sets ? ACTIONS_OF[flag].sets[0] : ACTIONS_OF[flag].clears;
      const change = sets === IS_SET[flag](sighting) ? [...changes].find((one) => one.action === action) : undefined;
      if (change) changes.delete(change);
      const act = { by, via, entry: draft.record({ ...change, action, ...loggedAs(request) }) };
      if (!sets) draft.undo(flag, act, seenAt);
      cause = sets ? draft.begin(flag, { ...act, beganAt: at, seenAt }, "person") : undefined;
      if (at - (ahead.get(flag)?.at ?? -Infinity) < ONE_ACT) withReason ??= ahead.get(flag);
      ahead.delete(flag);
    }
    if (!withReason || flag === "cordon") continue;
    if (cause) giveReason(draft, flag, cause, withReason, seenAt);
    else if (sets === undefined) ahead.set(flag, withReason);
  }

  return (["drain", "disable"] as const).filter((kind) => {
    const [cause] = draft.inForce(kind);
    if (!cause || !replayed.includes(kind) || !requests.some(({ flag }) => flag === kind)) return false;
    const { text, by, via } = reasonIn(kind, sighting);
    // The cause began in the gap and no logged request gave it a reason, so the one on the Storage must be older.
    if (cause.id === null && cause.reasons.length === 0 && text !== null)
      cause.reasons = [{ ...reasonWith(cause, text), by, via, maybeOlder: true }];
    return text === (cause.reasons.at(-1)?.text ?? null);
  });
}
