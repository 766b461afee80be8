import { groupBy, unique } from "@/lib/common/collections";
import { plural } from "@/lib/common/words";
import { OPERATION_STATES, type OperationState } from "@/lib/maintenance/actions/progress";
import type { OperationView, StepView } from "@/lib/maintenance/operations/views";
import { StuckJobLinks } from "@/components/jobs/stuck-job-links";
import { Hostlist } from "@/components/ui/text/hostlist";
import { Prose } from "@/components/ui/text/prose";
import { Time } from "@/components/ui/text/time";
import { ProgressBadge } from "./progress-badge";
import { Question, questionIds } from "./controls/question";

/** More lines than this of one kind fold into one, so that 704 rabbits fit on a screen. */
const MOST_LINES_OF_A_KIND = 5;

/** What needs a person comes first. */
const IN_ORDER = unique<OperationState>(["needs-answer", "failed", ...OPERATION_STATES]);

const namesOf = (steps: StepView[]) => steps.map(({ name }) => name);

/** One line for the steps in `same`, which have the same state and message. */
function Line({ operation, same, isBare }: { operation: OperationView; same: StepView[]; isBare: boolean }) {
  const [first] = same;
  if (!first) return null;
  const { state, message, expectedAt } = first;
  return (
    <div className="space-y-2">
      <p>
        {!isBare && <Hostlist link of={namesOf(same)} />}{" "}
        {state !== "needs-answer" && message && <Prose text={message} />}
        {first.waitingOn === "jobs" && <StuckJobLinks rabbits={namesOf(same)} />}
        {expectedAt && first.waitingOn !== "start" && (
          <span className="text-muted">
            {" "}
            Expected at <Time at={expectedAt} as="expected" />.
          </span>
        )}
      </p>
      {state === "needs-answer" && (
        // The key clears the ticked warnings when the questions change, since the user has not accepted the new ones.
        <Question key={questionIds(same).join()} operation={operation} steps={same} />
      )}
    </div>
  );
}

/** Steps that wait for the drain buffer have the same message but each their own time, so the time keeps them apart. */
const lineKeyOf = ({ message, waitingOn, expectedAt }: StepView) =>
  [message, waitingOn === "buffer" && expectedAt].join();

function summaryOf(steps: StepView[]): string {
  const [{ state, waitingOn } = {}] = steps;
  const count = plural(steps.length, "rabbit");
  if (waitingOn === "jobs") return `${count} wait for their jobs to finish`;
  if (waitingOn === "slot") return `${count} wait for their turn`;
  if (waitingOn === "buffer") return `${count} wait for the drain buffer`;
  return state === "waiting" ? `${count} wait, for different things` : `${count}, each with its own message`;
}

/** `isBare` leaves out the name and the state, for a single rabbit whose heading shows them already. */
type Props = { operation: OperationView; steps: StepView[]; isBare: boolean };

/**
 * Each rabbit's progress. Steps with the same state and the same wait are of one kind, and equal steps share a line.
 */
export function StepLines({ operation, steps, isBare }: Props) {
  const kinds = [...groupBy(steps, ({ state, waitingOn }) => `${state} ${waitingOn}`)];
  const items = IN_ORDER.flatMap((state) =>
    kinds
      .filter(([, [first]]) => first?.state === state)
      .flatMap(([kind, ofKind]) => {
        const groups = groupBy(ofKind, lineKeyOf);
        const lines = [...groups.values()].map((same) => ({
          key: same[0]?.name,
          state,
          body: <Line key={same[0]?.name} operation={operation} same={same} isBare={isBare} />,
        }));
        if (lines.length <= MOST_LINES_OF_A_KIND || state === "needs-answer") return lines;
        const folded = (
          <details className="space-y-1">
            <summary>{summaryOf(ofKind)}</summary>
            {lines.map(({ body }) => body)}
          </details>
        );
        return [{ key: kind, state, body: folded }];
      }),
  );
  if (items.length === 0) return null;
  return (
    <ul className="space-y-1.5">
      {items.map(({ key, state, body }) => (
        <li key={key} className="flex gap-x-3 max-sm:flex-col">
          {!isBare && (
            <div className="flex h-5 shrink-0 sm:min-w-20">
              <ProgressBadge state={state} />
            </div>
          )}
          <div className="min-w-0 grow">{body}</div>
        </li>
      ))}
    </ul>
  );
}
