import { plural } from "@/lib/common/words";
import type { Overview } from "@/lib/live/messages";
import { AttentionLine } from "../fleet/attention-line";
import { Link } from "../ui/link";

const TROUBLES = [
  {
    of: "stopped",
    noun: "roll",
    urgent: true,
    problem: "stopped at a failure.",
    remedy: "Deal with the rabbit that failed, then resume or cancel the roll.",
  },
  {
    of: "late",
    noun: "operation",
    urgent: true,
    problem: "may not be done by the due time.",
    remedy: "Operations names the rabbits and the jobs that hold them.",
  },
  {
    of: "approvals",
    noun: "request",
    urgent: false,
    problem: "cannot start without a second person's approval.",
    remedy: "Approve or turn down each under Operations.",
  },
] as const;

/** The lines of "Needs attention" that are about whole operations. */
export const operationTroubleLines = (steps: Overview["steps"]) =>
  TROUBLES.filter(({ of }) => steps[of] > 0).map(({ of, noun, urgent, problem, remedy }) => (
    <AttentionLine key={of} urgent={urgent}>
      <Link href="/operations" className="link font-medium">
        {plural(steps[of], noun)}
      </Link>{" "}
      {problem} <span className="text-muted">{remedy}</span>
    </AttentionLine>
  ));
