import { isUnfinished } from "@/lib/maintenance/actions/progress";
import { TermsLine } from "@/components/maintenance/terms-line";
import { Hostlist } from "@/components/ui/text/hostlist";
import { Link } from "@/components/ui/controls/link";
import { OperationSteps, type StepsProps } from "./operation-steps";
import { operationPath, titleOf } from "./operation-words";
import { Origin } from "./origin";
import { ProgressBadge } from "./progress-badge";
import { progressOf } from "./progress";

/** An operation in a list. `children` go under its first line. Of its terms, a card shows only the times. */
export function OperationCard({ operation, only, children }: Pick<StepsProps, "operation" | "only" | "children">) {
  const { id, rabbits, reason, notBefore, dueBy, window } = operation;
  const title = titleOf(operation);
  const progress = progressOf(operation, only);
  const head = (
    <div className="flex flex-wrap items-baseline gap-x-3">
      <div className="self-center sm:min-w-20">
        <ProgressBadge state={progress} />
      </div>
      <Link href={operationPath(id)} className="font-semibold hover:underline">
        {title}
      </Link>{" "}
      {only === undefined && rabbits.length > 1 && <Hostlist link of={rabbits} longest={32} />}{" "}
      {reason && <span className="min-w-0">{reason}</span>} <Origin operation={operation} />
    </div>
  );
  return (
    <article aria-label={title} className="px-4 py-2.5">
      <OperationSteps operation={operation} only={only} head={head}>
        {isUnfinished(operation) && <TermsLine terms={{ notBefore, dueBy, window }} />}
        {children}
      </OperationSteps>
    </article>
  );
}
