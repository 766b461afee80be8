import { useMemo } from "react";
import { DESCRIPTORS } from "@/lib/maintenance/actions/actions";
import { affectedBy } from "@/lib/maintenance/planning/affected";
import type { Plan } from "@/lib/maintenance/planning/plan";
import { useMinute } from "@/components/ui/text/clock";
import { Time } from "@/components/ui/text/time";
import { takesFromFlux } from "@/lib/model/actions/traits";
import { JobsChart } from "./jobs-chart";
import { BatchFigures, PlanFigures } from "./plan-figures";
import { Term, TermsLine } from "./terms-line";
import { Turns } from "./turns";

/** Without `onStartAt` the plan cannot be changed, as when an approver reviews it. */
type Props = { plan: Plan; onStartAt?: (time: string) => void };

function LatestStart({ plan: { startBy, notBefore, window }, onStartAt }: Props) {
  const now = useMinute();
  if (startBy === null || startBy === notBefore) return null;
  const isAhead = Date.parse(startBy) > now + 120_000;
  return (
    <Term label="Latest start">
      {isAhead ? <Time at={startBy} /> : "now"}{" "}
      {isAhead && !window && onStartAt && (
        <button type="button" className="link ml-1" onClick={() => onStartAt(startBy)}>
          Start then
        </button>
      )}
    </Term>
  );
}

/**
 * The top of a preview. An action that takes no rabbit away from Flux has few figures, so a sentence says what it does.
 * `leftOut` is how many of the selected rabbits the plan does not cover.
 */
export function PlanSummary({ plan, onStartAt, leftOut = 0 }: Props & { leftOut?: number }) {
  const selected = plan.rabbits.length + leftOut;
  const affected = useMemo(() => affectedBy(plan), [plan]);
  const hasFigures = takesFromFlux(plan.action);
  return (
    <>
      {hasFigures && <PlanFigures plan={plan} affected={affected} />}
      {!hasFigures && selected > 1 && <BatchFigures plan={plan} selected={selected} />}
      {!hasFigures && <p>{DESCRIPTORS[plan.action].guidance}</p>}
      <TermsLine terms={plan}>
        <LatestStart plan={plan} onStartAt={onStartAt} />
      </TermsLine>
      {hasFigures && <JobsChart plan={plan} affected={affected} />}
      <Turns plan={plan} />
    </>
  );
}
