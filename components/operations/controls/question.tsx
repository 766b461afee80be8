import { useMutation } from "@tanstack/react-query";
import { use, useState } from "react";
import { answerOperation } from "@/app/actions";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import type { OperationView, StepView } from "@/lib/maintenance/operations/views";
import { NAMES } from "@/lib/model/actions/names";
import { replyOf } from "@/components/live/api";
import { Findings } from "@/components/maintenance/findings";
import { useRefusals } from "@/components/maintenance/use-refusals";
import { Viewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/controls/button";
import { Failure, Notice } from "@/components/ui/notice";
import { Prose } from "@/components/ui/text/prose";

export const questionIds = (steps: StepView[]) => steps.flatMap(({ questions }) => questions.map(({ id }) => id));

/** `steps` have all stopped at the same warnings. */
type Props = { operation: OperationView; steps: StepView[] };

/** The warnings at which steps have stopped, with the button that accepts them and lets the steps go on. */
export function Question({ operation: { id, action, actor, approval }, steps }: Props) {
  const needsAnother = use(Viewer) === actor && approval !== null;
  const [acknowledge, setAcknowledge] = useState<string[]>([]);
  const targets = compressHostlist(steps.map(({ name }) => name));
  const questions = steps[0]?.questions ?? [];
  const answer = useMutation({
    mutationFn: () => replyOf(answerOperation({ id, targets, acknowledge, questions: questionIds(steps) })),
  });
  const refusal = useRefusals(targets)(action);
  const isUnaccepted = questions.some(({ code }) => !acknowledge.includes(code));
  if (needsAnother)
    return (
      <Notice tone="warn">
        <Prose text={questions.map(({ message }) => message).join(" ")} /> <b>Someone else must accept this,</b> as the
        request needed approval.
      </Notice>
    );
  return (
    <>
      <Findings steps={[{ name: targets, findings: questions }]} accepted={acknowledge} onAccept={setAcknowledge} />
      <Failure error={answer.error} />
      <Button
        look="danger"
        disabled={isUnaccepted || refusal !== null || answer.isPending}
        onClick={() => answer.mutate()}
      >
        Go on with the {NAMES[action].noun}
      </Button>{" "}
      <span className="text-muted">{refusal}</span>
    </>
  );
}
