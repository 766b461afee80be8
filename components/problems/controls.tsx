import { useMutation } from "@tanstack/react-query";
import { type ComponentProps, type FormEvent, type ReactNode, useState } from "react";
import { acknowledge, addNote, closeProblem, reportProblem, unacknowledge } from "@/app/actions";
import { isBlank } from "@/lib/common/words";
import { hasBeenRead, isClosable, type Problem } from "@/lib/model/problems/problem";
import { UNDRAIN_ON_REQUEST } from "@/lib/model/problems/remedies";
import { replyOf } from "@/components/live/api";
import { useRefusals } from "@/components/maintenance/use-refusals";
import { UndrainComputes } from "@/components/rabbit/undrain-computes";
import { Button } from "@/components/ui/controls/button";
import { Dialog, DialogBody } from "@/components/ui/controls/dialog";
import { Failure } from "@/components/ui/notice";
import { LONGEST_NOTE, NoteForm } from "./note-form";

type Form = Omit<ComponentProps<typeof NoteForm>, "onClose">;

/**
 * The buttons that acknowledge and close a problem. The form's props, with the problem's `raisedAt`, are captured when
 * it opens. So if the problem worsens while the user types, the request does not acknowledge what they have not seen.
 */
export function ProblemControls({ problem, children }: { problem: Problem; children?: ReactNode }) {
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
  const closing: Form = {
    label: "What was done",
    submit: "Close the problem",
    send: (text) => replyOf(closeProblem({ id, text })),
  };
  return (
    <div className="flex flex-wrap gap-2">
      {rabbit && problem.command === UNDRAIN_ON_REQUEST.command && <UndrainComputes rabbits={rabbit} />}
      {!hasBeenRead(problem) && button("Acknowledge…", () => setForm(acknowledging))}
      {hasBeenRead(problem) && button("No longer known", () => takeBack.mutate())}
      {isClosable(problem) && button("Close…", () => setForm(closing))}
      {children}
      <Failure error={takeBack.error} />
    </div>
  );
}

/**
 * The input for adding a note. While actions are refused it is hidden, unless it holds text. Then only its button is
 * disabled, so that a view that is stale for a moment does not lose the text.
 */
export function NoteBox({ problem: { id, rabbit } }: { problem: Problem }) {
  const [text, setText] = useState("");
  const refusal = useRefusals(rabbit ?? undefined)("disable");
  // Equal problems share a card, so its id and its rabbits can change while a note is typed. The note goes to the
  // problem as it was when typing began.
  const [begunFor, setBegunFor] = useState({ id, rabbit });
  const adding = useMutation({
    mutationFn: () => replyOf(addNote({ id: begunFor.id, text })),
    onSuccess: () => setText(""),
    onError: () => setBegunFor({ id, rabbit }),
  });
  function type(typed: string) {
    if (text === "") setBegunFor({ id, rabbit });
    setText(typed);
  }
  function add(event: FormEvent) {
    event.preventDefault();
    adding.mutate();
  }
  if (refusal !== null && text === "") return null;
  return (
    <form onSubmit={add} className="flex flex-wrap gap-2">
      <input
        aria-label="Add a note"
        placeholder="Add a note"
        maxLength={LONGEST_NOTE}
        readOnly={adding.isPending}
        className="field grow basis-40"
        value={text}
        onChange={({ target }) => type(target.value)}
      />
      <Button
        type="submit"
        hidden={text === ""}
        disabled={isBlank(text) || refusal !== null || adding.isPending}
        title={refusal ?? undefined}
      >
        Add note{begunFor.rabbit !== rabbit && ` to ${begunFor.rabbit}`}
      </Button>
      <div className="w-full empty:hidden">
        <Failure error={adding.error} />
      </div>
    </form>
  );
}

/** For what Warren cannot see, such as a noisy fan. */
export function ReportControl({ name }: { name: string }) {
  const [isOpen, setOpen] = useState(false);
  const refusal = useRefusals(name)("disable");
  const send = (text: string) => replyOf(reportProblem({ name, text }));
  const close = () => setOpen(false);
  return (
    <>
      <Button look="quiet" disabled={refusal !== null} title={refusal ?? undefined} onClick={() => setOpen(true)}>
        Report a problem…
      </Button>
      {isOpen && (
        <Dialog title={`Report a problem on ${name}`} onClose={close}>
          <DialogBody>
            <NoteForm label="What is wrong" submit="Report it" send={send} onClose={close} />
          </DialogBody>
        </Dialog>
      )}
    </>
  );
}
