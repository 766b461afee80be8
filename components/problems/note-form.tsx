import { useMutation } from "@tanstack/react-query";
import { type FormEvent, useState } from "react";
import { failureText } from "@/components/forms/box-labels";
import { Refused } from "@/components/live/api";
import { Button } from "@/components/ui/controls/button";
import { Labelled } from "@/components/ui/controls/labelled";
import { toUtc } from "@/components/ui/text/local-time";
import { Failure } from "@/components/ui/notice";

export const LONGEST_NOTE = 500;

type Props = {
  label: string;
  submit: string;
  /** Adds an optional "Until" input, for an acknowledgement that runs out. */
  hasEnd?: boolean;
  send: (text: string, until: string | undefined) => Promise<unknown>;
  onClose: () => void;
};

export function NoteForm({ label, submit, hasEnd, send, onClose }: Props) {
  const [text, setText] = useState("");
  const [until, setUntil] = useState("");
  const sending = useMutation({ mutationFn: () => send(text, toUtc(until) || undefined), onSuccess: onClose });
  const failure = sending.error instanceof Refused ? sending.error.failure : null;
  // An error about a field must name it by this form's label.
  const error = failure?.faults
    ? { message: failureText(failure, { until: "Until", text: label, note: label }) }
    : sending.error;
  function onSubmit(event: FormEvent) {
    event.preventDefault();
    sending.mutate();
  }
  return (
    <form onSubmit={onSubmit} className="flex flex-wrap items-end gap-2">
      <Labelled label={label} className="grow basis-56">
        <input
          required
          data-first
          pattern=".*\S.*"
          // oxlint-disable-next-line jsx-a11y/no-autofocus -- the button that had the focus has just given way to this
          autoFocus
          maxLength={LONGEST_NOTE}
          className="field"
          value={text}
          onChange={({ target }) => setText(target.value)}
        />
      </Labelled>
      {hasEnd && (
        <Labelled label="Until (optional)">
          <input
            type="datetime-local"
            className="field"
            value={until}
            onChange={({ target }) => setUntil(target.value)}
          />
        </Labelled>
      )}
      <div className="flex gap-2">
        <Button onClick={onClose}>Cancel</Button>
        <Button type="submit" look="primary" disabled={sending.isPending}>
          {submit}
        </Button>
      </div>
      <div className="w-full empty:hidden">
        <Failure error={error} />
      </div>
    </form>
  );
}
