// Finds the request in the API server's audit log that caused an outside change, and so the person who made it. If the
// log leaves any doubt, it finds none, since a wrong name is worse than no name.
import type { Trace } from "@/lib/model/outages/sighting";
import { without } from "@/lib/record/audit/observer/differences";
import type { Entry } from "@/lib/record/audit/entry";
import type { LoggedWrite } from "./kube-log-lines";

/** "unknown" means that the request may have set the field, but the log does not show to what. */
type Agreement = "agrees" | "contradicts" | "unknown" | "unrelated";

const agreesIf = (isSame: boolean): Agreement => (isSame ? "agrees" : "contradicts");

/** How a logged request relates to the change that Warren saw, which `trace` describes. */
function agreement({ sets, blind }: LoggedWrite, trace: Trace): Agreement {
  if (blind) {
    const changedKind = trace.field === "state" || trace.field === "reason" ? "storages" : "nodes";
    return blind === changedKind ? "unknown" : "unrelated";
  }
  if (trace.field === "state")
    return sets.state === undefined ? "unrelated" : agreesIf((sets.state === "Disabled") === trace.disabled);
  if (trace.field === "unschedulable")
    return sets.unschedulable === undefined ? "unrelated" : agreesIf(sets.unschedulable === trace.cordoned);
  if (trace.field === "reason")
    return sets[trace.kind] === undefined ? "unrelated" : agreesIf(sets[trace.kind] === trace.reason);
  if (sets.taints === undefined) return "unrelated";
  if (sets.taints === "edited") return "unknown";
  const notInRequest = without(trace.taints, sets.taints);
  return agreesIf(notInRequest.length === (trace.added ? 0 : trace.taints.length));
}

/** A change, and the logged writes that may have set its field, oldest first. The log is whole from `logSince`. */
type Search = { entry: Entry; trace: Trace; related: LoggedWrite[]; logSince: number };

const candidatesIn = ({ related, trace }: Search) =>
  related.filter((write) => agreement(write, trace) !== "contradicts");

/**
 * For a change that was made while Warren was not watching. Later requests can repeat a change, as each one that sets
 * taints sends the whole list. So the cause is the first request of the last unbroken run of those that agree.
 */
function findInGap({ entry, trace, related, logSince }: Search, gapStart: number): LoggedWrite | undefined {
  const seenAt = Date.parse(entry.time);
  const inGap = related.filter(({ completed, received }) => completed >= gapStart && received <= seenAt);
  const breakAt = inGap.findLastIndex((write) => agreement(write, trace) !== "agrees");
  const beforeRun = inGap[breakAt];
  const isRunComplete = beforeRun ? agreement(beforeRun, trace) === "contradicts" : logSince <= gapStart;
  return isRunComplete ? inGap[breakAt + 1] : undefined;
}

/**
 * For a change whose field manager and time are in managedFields. That time is a whole second, by the API server's own
 * clock.
 */
function findByManager(search: Search, second: number): LoggedWrite | undefined {
  const { entry, trace, related, logSince } = search;
  const candidates = candidatesIn(search);
  const ofManager = candidates.filter(({ manager }) => manager === entry.manager);
  const [first, ...others] = ofManager.filter(
    ({ completed, received }) => completed >= second && received < second + 1000,
  );
  if (!first) return undefined;
  if (entry.foundLaterSince) {
    // managedFields has only the time of the manager's latest write. An earlier one in the gap may have made the
    // change, so the log must cover the whole gap and show no other user of that manager.
    const gapStart = Date.parse(entry.foundLaterSince);
    const hasOtherUser = ofManager.some(({ completed, user }) => completed >= gapStart && user !== first.user);
    if (logSince > gapStart || hasOtherUser) return undefined;
  }
  // Two writes in quick succession may be seen as one change, which then bears the time of the second.
  const previous = related[related.indexOf(first) - 1];
  const mayRepeat = previous && candidates.includes(previous) && first.received - previous.completed < 1000;
  const rivals = [...(mayRepeat ? [previous] : []), ...(agreement(first, trace) === "unknown" ? others : [])];
  return rivals.every(({ user }) => user === first.user) ? first : undefined;
}

/** For a field that was removed, and so has no manager and no time: a write from about when Warren saw the change. */
function findNearSighting(search: Search): LoggedWrite | undefined {
  const seenAt = Date.parse(search.entry.time);
  const near = candidatesIn(search).filter(
    ({ completed, received }) => completed >= seenAt - 5000 && received <= seenAt + 1000,
  );
  return near.every(({ user }) => user === near[0]?.user) ? near[0] : undefined;
}

/**
 * `writes` are those to the entry's rabbit, oldest first, from the one that explained the entry before. None is missing
 * from `logSince` on.
 */
export function findRequest(entry: Entry, writes: LoggedWrite[], logSince: number): LoggedWrite | undefined {
  const { trace, foundLaterSince, changedAt } = entry;
  if (!trace) return undefined;
  const related = writes.filter((write) => agreement(write, trace) !== "unrelated");
  const search = { entry, trace, related, logSince };
  // Requests that were logged without a body can be told apart only by their manager and time.
  const needsManager = Boolean(changedAt) && related.some(({ blind }) => blind);
  if (foundLaterSince && !needsManager) return findInGap(search, Date.parse(foundLaterSince));
  return changedAt ? findByManager(search, Date.parse(changedAt)) : findNearSighting(search);
}
