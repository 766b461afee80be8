// The requests that the API server logged while Warren was not watching. The objects show only the last word, so
// without these a second person's reason would go to the first, and two outages would read as one.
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

/** It takes from `changes` those that the requests account for, and returns the kinds whose reason they account for. */
export function replay(
  draft: Draft,
  sighting: ObjectSighting,
  flags: Flag[],
  changes: Set<OutsideChange>,
): ReasonKind[] {
  const { countedUntil = 0, requests = [] } = sighting.gap ?? {};
  const lastOf = (flag: Flag) => requests.findLast((request) => request.flag === flag && request.sets !== undefined);
  // A log that does not lead to what the objects show has lost a request.
  const isWhole = (flag: Flag) => (lastOf(flag)?.sets ?? draft.inForce(flag).length > 0) === IS_SET[flag](sighting);
  const replayed = flags.filter(isWhole);
  /** Reasons that came ahead of their change. */
  const ahead = new Map<Flag, LoggedRequest>();

  for (const [position, request] of requests.entries()) {
    if (!replayed.includes(request.flag)) continue;
    const { flag, sets, by, via, at } = request;
    // They stay apart even if the API server's clock is behind Warren's.
    const seenAt = Math.min(draft.now, Math.max(countedUntil + position, at));
    let [cause] = draft.inForce(flag);
    let reasoned = request.reason === undefined ? undefined : request;
    if (sets !== undefined && sets !== (cause !== undefined)) {
      const action = sets ? ACTIONS_OF[flag].sets[0] : ACTIONS_OF[flag].clears;
      const change = sets === IS_SET[flag](sighting) ? [...changes].find((one) => one.action === action) : undefined;
      if (change) changes.delete(change);
      const act = { by, via, entry: draft.record({ ...change, action, ...loggedAs(request) }) };
      if (!sets) draft.undo(flag, act, seenAt);
      cause = sets ? draft.begin(flag, { ...act, beganAt: at, seenAt }, "person") : undefined;
      if (at - (ahead.get(flag)?.at ?? -Infinity) < ONE_ACT) reasoned ??= ahead.get(flag);
      ahead.delete(flag);
    }
    if (!reasoned || flag === "cordon") continue;
    if (cause) giveReason(draft, flag, cause, reasoned, seenAt);
    else if (sets === undefined) ahead.set(flag, reasoned);
  }

  return (["drain", "disable"] as const).filter((kind) => {
    const [cause] = draft.inForce(kind);
    if (!cause || !replayed.includes(kind) || !requests.some(({ flag }) => flag === kind)) return false;
    const { text, by, via } = reasonIn(kind, sighting);
    // The log has every request since this cause began, and none of them gave the words that are on the Storage.
    if (cause.id === null && cause.reasons.length === 0 && text !== null)
      cause.reasons = [{ ...reasonWith(cause, text), by, via, maybeOlder: true }];
    return text === (cause.reasons.at(-1)?.text ?? null);
  });
}
