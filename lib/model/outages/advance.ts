// The one function that updates a rabbit's outage causes: from the causes so far and a new sighting, to the next causes
// and the audit entries to write. Who took a rabbit out, why and when are decided here and nowhere else, so every view
// gives the same account.
import { Draft, NOBODY } from "./draft";
import { type Cause, type CauseKind, flagOf, isInForce, reasonWith, shownTime } from "./outage";
import { seeObjects, seeUnwatchedFlags } from "./see-objects";
import type { RequestSighting, Sighting, StateSighting } from "./sighting";

/**
 * The kinds of cause that are read from the rabbit's states, not from one field. Each has the same name as its state.
 */
const FAULTS = ["missing", "no-node", "fenced", "unhealthy"] as const;
/** The Storage's status goes on reading one of these for a moment after an enable, an undrain or a boot. */
const LAGGING_STATUSES = ["Disabled", "Drained", "Offline"];

/** Begins and undoes the causes that show only in the rabbit's states, and ends the outage once it is in service. */
function seeStates(draft: Draft, { rabbit, states, late }: StateSighting): void {
  seeUnwatchedFlags(draft, rabbit);
  const before = draft.open();
  const isOut = !states.includes("ready");
  const isUnexplained = states[0] === "unknown";
  const lags = isUnexplained && LAGGING_STATUSES.includes(rabbit.storage.status) && before.length > 0;
  const kinds: CauseKind[] = FAULTS.filter((kind) => states.includes(kind));
  if (isUnexplained && !lags) kinds.push("not-ready");

  for (const cause of before) {
    const isOver = !flagOf(cause) && !kinds.some((kind) => kind === cause.kind);
    if (isOver) cause.undone ??= NOBODY;
  }
  // In an outage that people began, two causes are planned too: "no-node", as a hardware swap deletes the Node, and
  // "not-ready", as a rabbit that has been put back takes a while to start.
  const followsPlan = before.length > 0 && before.every(({ origin }) => origin === "person");
  for (const kind of kinds) {
    if (before.some((cause) => cause.kind === kind && isInForce(cause))) continue;
    const isPlanned = followsPlan && (kind === "not-ready" || (kind === "no-node" && rabbit.jobs?.length === 0));
    draft.add({ kind, origin: isPlanned ? "person" : "fault", beganAt: late ? null : draft.now });
  }
  if (!isOut) draft.endUndone();
}

/** Puts the person whom the API server's audit log names on an existing audit entry, and on its causes and reasons. */
function seeRequest(draft: Draft, { entry, behind, request }: RequestSighting): void {
  const { by, manager, at } = request;
  const { id, reason = null, reasonAdded } = entry;
  const isOfReason = behind === "added reason" || entry.action === "set-reason";
  if (isOfReason) {
    for (const given of draft.causes.flatMap(({ reasons }) => reasons)) if (given.entry === id) given.by = by;
  }
  if (behind === "added reason") {
    draft.complete(id, { reasonAdded: { ...reasonAdded, actor: by } });
    // A reason from someone other than who made the change gets its own entry, so that a search by person finds it.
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
    // The request gave a reason that the objects did not show as this cause's: it was the same text as in the last
    // outage, or was overwritten before Warren saw it. It becomes the first reason, and what overwrote it a later one.
    const overwriting = first && !first.maybeOlder && first.text !== text ? [{ ...first, later: true }] : [];
    cause.reasons = [reasonWith(cause, text), ...overwriting, ...rest];
  }
}

export type Advanced = Pick<Draft, "causes" | "entries" | "completions">;

/**
 * `causes` are the rabbit's open causes, and for a sighting of a request also those that have ended since its entry.
 * The result has all of them, and any new ones. `nextEntry` gives the id that the audit record will give its next
 * entry.
 */
export function advance(causes: readonly Cause[], sighting: Sighting, now: number, nextEntry: () => number): Advanced {
  const draft = new Draft(causes, now, nextEntry);
  if (sighting.of === "objects") seeObjects(draft, sighting);
  else if (sighting.of === "states") seeStates(draft, sighting);
  else if (sighting.of === "request") seeRequest(draft, sighting);
  else for (const cause of draft.causes) draft.end(cause);
  // An undone cause stays open only to cover the time until the status follows. Another cause in force covers that.
  if (draft.open().some(isInForce)) draft.endUndone();
  return draft;
}
