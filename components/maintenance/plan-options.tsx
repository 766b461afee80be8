import { unique } from "@/lib/common/collections";
import { plural } from "@/lib/common/words";
import type { Plan } from "@/lib/maintenance/planning/plan";
import { mayStallAJob } from "@/lib/maintenance/planning/plan-words";
import type { Ask } from "@/lib/maintenance/planning/ask";
import { usePermissions } from "@/components/live/hooks";
import { Checkbox } from "@/components/ui/controls/labelled";
import { isDrain } from "@/lib/model/actions/traits";

const WAITS_THAT_FORCE_SKIPS = ["waits-for-jobs", "waits-for-status", "jobs-unknown"] as const;

type Props = { plan: Plan; onChange: (changes: Partial<Ask>) => void };

/**
 * Checkboxes that change the request. Each is offered only where it would make a difference, and brings its own
 * warning.
 */
export function PlanOptions({ plan, onChange }: Props) {
  const findings = plan.rabbits.flatMap((step) => step.findings);
  const codes = unique(findings.map(({ code }) => code));
  const refusal = usePermissions()?.override;
  const hasWaitToSkip = isDrain(plan.action) && WAITS_THAT_FORCE_SKIPS.some((code) => codes.includes(code));
  const canForce = plan.force || hasWaitToSkip;
  // A routine wait comes from the request's own terms, such as "at once", and overriding the site's limits would not
  // end it.
  const isLimited = findings.some(
    ({ code, routine }) => !routine && (code === "waits-for-slot" || code === "drain-buffer"),
  );
  const canOverride = plan.override || isLimited;
  return (
    <>
      {(plan.computesToDrain > 0 || plan.drainComputes === false) && (
        <Checkbox checked={plan.drainComputes === true} onChange={(drainComputes) => onChange({ drainComputes })}>
          Drain {plan.computesToDrain > 0 ? plural(plan.computesToDrain, "compute") : "the computes"} in Flux too
        </Checkbox>
      )}
      {findings.some((finding) => mayStallAJob(plan, finding)) && (
        <p className="order-first w-full text-muted">
          A job with only a container can still land on the computes, and would stall. The commands say how to prevent
          that.
        </p>
      )}
      {canForce && (
        <Checkbox checked={plan.force} onChange={(force) => onChange({ force })}>
          Force: do not wait for jobs
        </Checkbox>
      )}
      {canOverride && (
        <Checkbox
          checked={plan.override}
          disabled={Boolean(refusal) && !plan.override}
          onChange={(override) => onChange({ override })}
        >
          Emergency: go past the limits <span className="text-muted">{refusal}</span>
        </Checkbox>
      )}
    </>
  );
}
