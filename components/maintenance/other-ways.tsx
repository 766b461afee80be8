import { NAMES, type Action } from "@/lib/model/actions/names";
import { canAct } from "@/lib/maintenance/actions/offers";
import type { Ask } from "@/lib/maintenance/planning/ask";
import type { Plan } from "@/lib/maintenance/planning/plan";
import { usePushed } from "@/components/live/hooks";
import { hasTerms } from "./terms-line";
import { useRowsOf } from "./use-rows-of";

const OFTEN_MEANT: Partial<Record<Action, Action>> = { disable: "drain", drain: "disable" };

function termsLink(plan: Plan): string | null {
  if (plan.action === "clear-pods" || plan.action === "set-reason") return null;
  if (plan.action === "roll") return "Change the roll's settings…";
  return hasTerms(plan) ? "Change when it runs…" : "Plan it for later…";
}

type Props = { plan: Plan; targets: string; onChange: (changes: Partial<Ask>) => void; onSetTerms: () => void };

/** The ways to ask for something else than the preview shows. */
export function OtherWays({ plan, targets, onChange, onSetTerms }: Props) {
  const { policy } = usePushed("overview");
  const rows = useRowsOf(targets);
  const [other, terms] = [OFTEN_MEANT[plan.action], termsLink(plan)];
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
