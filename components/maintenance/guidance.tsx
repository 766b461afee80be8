import { DESCRIPTORS } from "@/lib/actions/actions";
import type { Plan } from "@/lib/planning/plan";
import type { Action } from "@/lib/actions/situation";
import { usePushed } from "../live/hooks";
import { hasTerms } from "./terms-in-words";

const DISABLE_WITHOUT_DRAINS =
  "No new job gets its storage, and running ones finish. Once idle, it is safe to power off.";

const OFTEN_MEANT: Partial<Record<Action, Action>> = { disable: "drain", drain: "disable" };

function termsLink(plan: Plan): string | null {
  if (plan.action === "clear-pods" || plan.action === "set-reason") return null;
  if (plan.action === "roll") return "Change the roll's settings…";
  return hasTerms(plan) ? "Change when it runs…" : "Plan it for later…";
}

/** A latest start that has come is "now", which is no later. */
const canStartLater = ({ startBy, notBefore, window }: Plan) =>
  startBy !== null && startBy !== notBefore && !window && Date.parse(startBy) > Date.now() + 60_000;

type Props = {
  plan: Plan;
  onSwitch: (action: Action) => void;
  onSetTerms: () => void;
  onStartAt: (time: string) => void;
};

/** What the action is for, and the ways to ask for something else. */
export function Guidance({ plan, onSwitch, onSetTerms, onStartAt }: Props) {
  const { action, startBy } = plan;
  const drainsOff = !usePushed("overview").policy.nodeTaint && action === "disable";
  const [other, terms] = [!drainsOff && OFTEN_MEANT[action], termsLink(plan)];
  return (
    <div className="space-y-1">
      <p className="text-muted">{drainsOff ? DISABLE_WITHOUT_DRAINS : DESCRIPTORS[action].guidance}</p>
      <div className="flex flex-wrap gap-x-4 *:min-h-6 empty:hidden">
        {other && (
          <button type="button" className="link" onClick={() => onSwitch(other)}>
            {DESCRIPTORS[other].label} instead
          </button>
        )}
        {startBy && canStartLater(plan) && (
          <button type="button" className="link" onClick={() => onStartAt(startBy)}>
            Start as late as the due time allows
          </button>
        )}
        {terms && (
          <button type="button" className="link" onClick={onSetTerms}>
            {terms}
          </button>
        )}
      </div>
    </div>
  );
}
