import { DESCRIPTORS } from "@/lib/maintenance/actions/actions";
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import { isoTime } from "@/lib/common/clock";
import { groupBy } from "@/lib/common/collections";
import type { WorkAhead } from "@/lib/model/fleet/fleet-list";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import type { Step } from "@/lib/maintenance/operations/operation";
import { mayHaveBegun } from "@/lib/maintenance/operations/step-progress";

/**
 * For each operation, the rabbits on which it has not begun yet, soonest first. An operation with no expected start
 * time comes before all others.
 */
export function workAhead(active: Step[]): WorkAhead[] {
  const waiting = active.filter((step) => isUnfinished(step) && !mayHaveBegun(step));
  const ahead = [...groupBy(waiting, ({ operation }) => operation.id).values()].flatMap((steps) => {
    const operation = steps[0]?.operation;
    if (!operation) return [];
    const { action, actor, dueBy = null } = operation.request;
    const [start] = steps.map((step) => step.waiting?.expectedAt ?? 0).sort((a, b) => a - b);
    return {
      operation: operation.id,
      label: DESCRIPTORS[action].label,
      reason: operation.reason,
      actor,
      rabbits: compressHostlist(steps.map(({ rabbit }) => rabbit)),
      isPaused: operation.paused !== undefined,
      startsAt: start ? isoTime(start) : null,
      dueBy,
    };
  });
  return ahead.sort((a, b) => (a.startsAt ?? "").localeCompare(b.startsAt ?? ""));
}
