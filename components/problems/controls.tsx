import { useMutation } from "@tanstack/react-query";
import { type ComponentProps, useState } from "react";
import { acknowledge, addNote, closeProblem, reportProblem, unacknowledge } from "@/app/actions";
import { hasBeenRead, isClosable, type Problem } from "@/lib/model/problems/problem";
import { UNDRAIN_ON_REQUEST } from "@/lib/model/problems/remedies";
import { replyOf } from "../live/api";
import { useRefusals } from "../maintenance/use-refusals";
import { UndrainComputes } from "../rabbit/undrain-computes";
import { Button } from "../ui/button";
import { Failure } from "../ui/notice";
import { NoteForm } from "./note-form";

type Form = Omit<ComponentProps<typeof NoteForm>, "onClose">;

/** A form is made when it opens, so that a problem that worsens under it is not acknowledged unseen. */
export function ProblemControls({ problem }: { problem: Problem }) {
  const { id, rabbit, raisedAt: seen } = problem;
  const [form, setForm] = useState<Form | null>(null);
  const refusal = useRefusals(rabbit ?? undefined)("disable");
  const takeBack = useMutation({ mutationFn: () => replyOf(unacknowledge({ id })) });
  if (form) return <NoteForm {...form} onClose={() => setForm(null)} />;

  const button = (label: string, onClick: () => void) => (
    <Button disabled={refusal !== null || takeBack.isPending} title={refusal ?? undefined} onClick={onClick}>
      {label}
    </Button>
  );
  const acknowledging: Form = {
    label: "Note",
    submit: "Mark as known",
    hasEnd: true,
    send: (note, until) => replyOf(acknowledge({ id, note, seen, until })),
  };
  const noting: Form = { label: "Note", submit: "Add note", send: (text) => replyOf(addNote({ id, text })) };
  const closing: Form = {
    label: "What was done",
    submit: "Close the problem",
    send: (text) => replyOf(closeProblem({ id, text })),
  };
  return (
    <div className="flex flex-wrap gap-2">
      {rabbit && problem.command === UNDRAIN_ON_REQUEST.command && <UndrainComputes rabbits={rabbit} />}
      {!hasBeenRead(problem) && button("Acknowledge…", () => setForm(acknowledging))}
      {button("Add note…", () => setForm(noting))}
      {hasBeenRead(problem) && button("No longer known", () => takeBack.mutate())}
      {isClosable(problem) && button("Close…", () => setForm(closing))}
      <Failure error={takeBack.error} />
    </div>
  );
}

/** For what Warren cannot see, such as a noisy fan. */
export function ReportControl({ name, hasProblems }: { name: string; hasProblems: boolean }) {
  const [isOpen, setOpen] = useState(false);
  const refusal = useRefusals(name)("disable");
  const send = (text: string) => replyOf(reportProblem({ name, text }));
  if (isOpen) return <NoteForm label="Note" submit="Add note" send={send} onClose={() => setOpen(false)} />;
  return (
    <Button look="quiet" disabled={refusal !== null} title={refusal ?? undefined} onClick={() => setOpen(true)}>
      {hasProblems ? "Report another problem…" : "Add note…"}
    </Button>
  );
}
