// From a rabbit's causes and a sighting to its next causes and their audit entries. Who took a rabbit out, why and
// when are decided here and nowhere else, so every view that draws the causes gives the same account.
import { Draft, NOBODY } from "./draft";
import { type Cause, type CauseKind, flagOf, isInForce, reasonWith, shownTime } from "./outage";
import { seeObjects, seeUnwatchedFlags } from "./see-objects";
import type { RequestSighting, Sighting, StateSighting } from "./sighting";

/** The causes that only the rabbit's states show, each under the name of its state. */
const FAULTS = ["missing", "no-node", "fenced", "unhealthy"] as const;
/** NNF's status goes on reading one of these for a moment after its cause has gone. */
const LAGGING_STATUSES = ["Disabled", "Drained", "Offline"];

function seeStates(draft: Draft, { rabbit, states, late }: StateSighting): void {
  seeUnwatchedFlags(draft, rabbit);
  const before = draft.open();
  const isOut = !states.includes("ready");
  const isUnexplained = states[0] === "unknown";
  const lags = isUnexplained && LAGGING_STATUSES.includes(rabbit.storage.status) && before.length > 0;
  const kinds: CauseKind[] = FAULTS.filter((kind) => states.includes(kind));
  if (isUnexplained && !lags) kinds.push("not-ready");

  for (const cause of before) if (!flagOf(cause) && !kinds.some((kind) => kind === cause.kind)) cause.undone ??= NOBODY;
  // A swap deletes the Node, and a rabbit that has been put back takes a while to start.
  const followsPlan = before.length > 0 && before.every(({ origin }) => origin === "person");
  for (const kind of kinds) {
    if (before.some((cause) => cause.kind === kind && isInForce(cause))) continue;
    const isPlanned = followsPlan && (kind === "not-ready" || (kind === "no-node" && rabbit.jobs?.length === 0));
    draft.add({ kind, origin: isPlanned ? "person" : "fault", beganAt: late ? null : draft.now });
  }
  if (!isOut) draft.endUndone();
}

function seeRequest(draft: Draft, { entry, behind, request }: RequestSighting): void {
  const { by, manager, at } = request;
  const { id, reason = null, reasonAdded } = entry;
  const isOfReason = behind === "added reason" || entry.action === "set-reason";
  if (isOfReason)
    for (const given of draft.causes.flatMap(({ reasons }) => reasons)) if (given.entry === id) given.by = by;
  if (behind === "added reason") {
    draft.complete(id, { reasonAdded: { ...reasonAdded, actor: by } });
    // Someone else's words get an entry of their own, so that a search for their author finds them.
    if (by !== entry.actor) draft.record({ action: "set-reason", reason, actor: by, manager });
    return;
  }

  const text = entry.action === "disable" && request.reason !== "none" ? request.reason : undefined;
  draft.complete(id, { actor: by, manager, reason: text, ...(entry.foundLater && { changedAt: shownTime(at) }) });
  for (const cause of draft.causes) {
    if (cause.undone?.entry === id) cause.undone.by = by;
    if (cause.entry !== id) continue;
    Object.assign(cause, { by, via: cause.via ?? manager }, entry.foundLater && { beganAt: at });
    const [first, ...rest] = cause.reasons;
    const withChange = first?.entry === null && !first.later && !first.maybeOlder ? first : undefined;
    if (!text || text === withChange?.text) {
      if (withChange) withChange.by = by;
      continue;
    }
    // Only the request shows a reason that is the same as in the last outage, or that was written over unseen.
    const overwriting = first && !first.maybeOlder && first.text !== text ? [{ ...first, later: true }] : [];
    cause.reasons = [reasonWith(cause, text), ...overwriting, ...rest];
  }
}

export type Advanced = Pick<Draft, "causes" | "entries" | "completions">;

/**
 * `causes` are the open ones, and for a request also those that have ended since its entry. The result has them all,
 * with any new ones. `nextEntry` gives the id that the record will give the first of the new entries.
 */
export function advance(causes: readonly Cause[], sighting: Sighting, now: number, nextEntry: () => number): Advanced {
  const draft = new Draft(causes, now, nextEntry);
  if (sighting.of === "objects") seeObjects(draft, sighting);
  else if (sighting.of === "states") seeStates(draft, sighting);
  else if (sighting.of === "request") seeRequest(draft, sighting);
  else for (const cause of draft.causes) draft.end(cause);
  if (draft.open().some(isInForce)) draft.endUndone();
  return draft;
}
