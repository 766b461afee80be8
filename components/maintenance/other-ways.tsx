import { DESCRIPTORS } from "@/lib/maintenance/actions/actions";
import { NAMES } from "@/lib/model/actions/names";
import { canAct } from "@/lib/maintenance/actions/offers";
import type { Ask } from "@/lib/maintenance/planning/ask";
import type { Plan } from "@/lib/maintenance/planning/plan";
import { usePushed } from "@/components/live/hooks";
import { isRoll } from "@/lib/model/actions/traits";
import { hasTerms } from "./terms-line";
import { useRowsOf } from "./use-rows-of";

function termsLink(plan: Plan): string | null {
  if (!DESCRIPTORS[plan.action].offersLaterStart) return null;
  if (isRoll(plan.action)) return "Change the roll's settings…";
  return hasTerms(plan) ? "Change when it runs…" : "Plan it for later…";
}

type Props = { plan: Plan; targets: string; onChange: (changes: Partial<Ask>) => void; onSetTerms: () => void };

/** Links that change the request: to its terms, and to the action that people most often confuse with this one. */
export function OtherWays({ plan, targets, onChange, onSetTerms }: Props) {
  const { policy } = usePushed("overview");
  const rows = useRowsOf(targets);
  const other = DESCRIPTORS[plan.action].mistakenFor;
  const terms = termsLink(plan);
  return (
    <>
      {terms && (
        <button type="button" className="link min-h-6" onClick={onSetTerms}>
          {terms}
        </button>
      )}
      {other && rows.some((row) => canAct(other, row, policy)) && (
        <button
          type="button"
          className="link min-h-6"
          onClick={() => onChange({ action: other, force: false, drainComputes: undefined })}
        >
          {NAMES[other].label} instead
        </button>
      )}
    </>
  );
}
