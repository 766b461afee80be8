import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { answerOperation } from "@/app/actions";
import type { Finding } from "@/lib/maintenance/findings";
import type { OperationView } from "@/lib/operations/views";
import { replyOf } from "../live/api";
import { Findings } from "../maintenance/findings";
import { useRefusals } from "../maintenance/use-refusals";
import { Button } from "../ui/button";
import { Failure } from "../ui/notice";

type Props = { operation: OperationView; targets: string; questions: Finding[] };

export function Question({ operation: { id, action }, targets, questions }: Props) {
  const [acknowledge, setAcknowledge] = useState<string[]>([]);
  const answer = useMutation({ mutationFn: () => replyOf(answerOperation({ id, targets, acknowledge })) });
  const refusal = useRefusals(targets)(action);
  const open = questions.some(({ code }) => !acknowledge.includes(code));
  return (
    <>
      <Findings steps={[{ name: targets, findings: questions }]} accepted={acknowledge} onAccept={setAcknowledge} />
      <Failure error={answer.error} />
      <Button look="danger" disabled={open || refusal !== null || answer.isPending} onClick={() => answer.mutate()}>
        Go on with the {action}
      </Button>{" "}
      <span className="text-muted">{refusal}</span>
    </>
  );
}
