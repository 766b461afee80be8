import type { OperationView } from "@/lib/maintenance/operations/views";
import { present } from "@/lib/common/collections";
import { Person } from "@/components/ui/text/person";
import { Time } from "@/components/ui/text/time";

/**
 * Who asked for an operation and when, when it ended, and whether it was forced, overrode the limits or was approved.
 */
export function Origin({ operation }: { operation: OperationView }) {
  const { actor, source, force, override, approval, time, endedAt } = operation;
  // A request that waits for approval, or never got it, has forced and overridden nothing.
  const isOnlyAsked = approval?.approvedBy === null;
  const marks = present([
    force && (isOnlyAsked ? "asked to force it" : "forced"),
    override && (isOnlyAsked ? "asked to override the limits" : "limits overridden"),
  ]);
  const tookLong = endedAt && Date.parse(endedAt) - Date.parse(time) >= 60_000;
  return (
    <span className="text-muted">
      by {source === "rule" ? "a rule" : <Person name={actor} />}, <Time at={time} as="ago" />
      {tookLong && (
        <>
          {" · "}ended <Time at={endedAt} as="ago" />
        </>
      )}
      {marks.map((mark) => (
        <span key={mark}>
          {" · "}
          <b className="font-medium text-warn">{mark}</b>
        </span>
      ))}
      {approval?.approvedBy && (
        <>
          {" · "}approved by <Person name={approval.approvedBy} />
        </>
      )}
    </span>
  );
}
