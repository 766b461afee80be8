import { present } from "@/lib/common/collections";
import { isUnfinished } from "@/lib/actions/progress";
import type { OperationView } from "@/lib/operations/views";
import { hasTerms, TermsInWords } from "../maintenance/terms-in-words";
import { Link } from "../ui/link";
import { Time } from "../ui/time";
import { OperationSteps, type StepsProps } from "./operation-steps";
import { operationPath, titleOf } from "./operation-words";

/** Who asked, when and why. */
export function Origin({ operation }: { operation: OperationView }) {
  const { action, actor, source, force, override, approval, reason, rabbits, time, endedAt } = operation;
  const done = rabbits.filter(({ state }) => state === "done").length;
  // A request that waits for approval, or never got it, has forced and overridden nothing.
  const isOnlyAsked = approval?.approvedBy === null;
  const marks = present([
    force && (isOnlyAsked ? "asked to force it" : "forced"),
    override && (isOnlyAsked ? "asked to override the limits" : "limits overridden"),
    approval?.approvedBy && `approved by ${approval.approvedBy}`,
    action !== "roll" && rabbits.length > 1 && `${done} of ${rabbits.length} done`,
  ]);
  const tookLong = endedAt && Date.parse(endedAt) - Date.parse(time) >= 60_000;
  return (
    <>
      <span className="text-muted">
        by {source === "rule" ? "a rule" : actor}, <Time at={time} as="ago" />
        {tookLong && (
          <>
            {" · "}ended <Time at={endedAt} as="ago" />
          </>
        )}
        {marks.map((mark) => ` · ${mark}`)}
        {reason && " · "}
      </span>
      {reason}
      {isUnfinished(operation) && hasTerms(operation) && (
        <span className="block text-muted">
          <TermsInWords terms={operation} />
        </span>
      )}
    </>
  );
}

export function OperationCard({ operation, ...props }: StepsProps) {
  const title = titleOf(operation);
  return (
    <article aria-label={title} className="space-y-2 px-3 py-2.5">
      <p>
        <Link href={operationPath(operation.id)} className="font-bold hover:underline">
          {title}
        </Link>{" "}
        <Origin operation={operation} />
      </p>
      <OperationSteps operation={operation} {...props} />
    </article>
  );
}
