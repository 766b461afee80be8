// Finds the request behind an outside change. Where the log leaves any doubt, it finds none.
import type { Trace } from "@/lib/model/outages/sighting";
import { without } from "@/lib/record/audit/observer/differences";
import type { Entry } from "@/lib/record/audit/entry";
import type { LoggedWrite } from "./kube-log-lines";

/** Whether the request asked for what was seen. Undefined when it left the field alone, null when there is no telling. */
function agrees({ sets, blind }: LoggedWrite, trace: Trace): boolean | null | undefined {
  if (blind) return (blind === "storages") === (trace.field === "state" || trace.field === "reason") ? null : undefined;
  if (trace.field === "state")
    return sets.state === undefined ? undefined : (sets.state === "Disabled") === trace.disabled;
  if (trace.field === "unschedulable")
    return sets.unschedulable === undefined ? undefined : sets.unschedulable === trace.cordoned;
  if (trace.field === "reason") return sets[trace.kind] === undefined ? undefined : sets[trace.kind] === trace.reason;
  if (sets.taints === undefined) return undefined;
  if (sets.taints === "edited") return null;
  return without(trace.taints, sets.taints).length === (trace.added ? 0 : trace.taints.length);
}

/** `writes` are one rabbit's, oldest first, after any that explained an earlier entry. The log reaches back to `logSince`. */
export function findRequest(entry: Entry, writes: LoggedWrite[], logSince: number): LoggedWrite | undefined {
  const { trace, foundLaterSince, changedAt, manager } = entry;
  if (!trace) return undefined;
  const seenAt = Date.parse(entry.time);
  const touching = writes.filter((write) => agrees(write, trace) !== undefined);

  if (foundLaterSince && !(changedAt && touching.some(({ blind }) => blind))) {
    // Later requests repeat the whole taint list, so the cause is the first of the last unbroken run that agrees.
    const from = Date.parse(foundLaterSince);
    const inGap = touching.filter(({ completed, received }) => completed >= from && received <= seenAt);
    const breakAt = inGap.findLastIndex((write) => agrees(write, trace) !== true);
    const lastOther = inGap[breakAt];
    const certain = lastOther ? agrees(lastOther, trace) === false : logSince <= from;
    return certain ? inGap[breakAt + 1] : undefined;
  }

  const candidates = touching.filter((write) => agrees(write, trace) !== false);
  if (changedAt) {
    // managedFields gives the second, on the API server's own clock.
    const second = Date.parse(changedAt);
    const [first, ...others] = candidates.filter(
      (write) => write.manager === manager && write.completed >= second && write.received < second + 1000,
    );
    if (!first) return undefined;
    // That is the time of its manager's latest write, which in a gap need not be the one that made the change.
    const inGap = candidates.filter(
      (write) => write.manager === manager && write.completed >= Date.parse(foundLaterSince ?? ""),
    );
    if (foundLaterSince && (logSince > Date.parse(foundLaterSince) || inGap.some(({ user }) => user !== first.user)))
      return undefined;
    // Two writes in quick succession may be seen as one change, which then bears the time of the second.
    const before = touching[touching.indexOf(first) - 1];
    const mayRepeat = before && candidates.includes(before) && first.received - before.completed < 1000;
    const rivals = [...(mayRepeat ? [before] : []), ...(agrees(first, trace) === null ? others : [])];
    return rivals.every(({ user }) => user === first.user) ? first : undefined;
  }
  // A field that was removed has no manager and no time.
  const near = candidates.filter(({ completed, received }) => completed >= seenAt - 5000 && received <= seenAt + 1000);
  return near.every(({ user }) => user === near[0]?.user) ? near[0] : undefined;
}
