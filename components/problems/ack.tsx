import { useMutation } from "@tanstack/react-query";
import { type FormEvent, useState } from "react";
import { acknowledge, unacknowledge } from "@/app/actions";
import type { Ack, Problem } from "@/lib/model/problems/problem";
import { toUtc } from "../ui/local-time";
import { replyOf } from "../live/api";
import { useRefusals } from "../maintenance/use-refusals";
import { Button } from "../ui/button";
import { Labelled } from "../ui/labelled";
import { Failure } from "../ui/notice";
import { Ago, Clock } from "../ui/time";

const WEB_ADDRESS = /(https?:\/\/[^\s<>"]*[^\s<>".,;:!?)])/;

const WithLinks = ({ text }: { text: string }) =>
  text.split(WEB_ADDRESS).map((piece, at) =>
    at % 2 === 0 ? (
      piece
    ) : (
      <a key={at} href={piece} rel="noreferrer" target="_blank" className="link underline">
        {piece}
      </a>
    ),
  );

export const AckWords = ({ ack: { by, note, since, until, implied } }: { ack: Ack }) => (
  <p className="text-muted">
    {implied ? "Taken out" : "Acknowledged"} by {by} <Ago time={since} />
    {until && (
      <>
        , until <Clock time={until} />
      </>
    )}
    : <WithLinks text={note} />
  </p>
);

/** `seen` is fixed when the form opens, so that a problem that worsens under it is not acknowledged unseen. */
function AckForm({ id, seen, onClose }: { id: string; seen: string; onClose: () => void }) {
  const [note, setNote] = useState("");
  const [until, setUntil] = useState("");
  const send = useMutation({
    mutationFn: () => replyOf(acknowledge({ id, note, seen, until: toUtc(until) || undefined })),
    onSuccess: onClose,
  });
  function submit(event: FormEvent) {
    event.preventDefault();
    send.mutate();
  }
  return (
    <form onSubmit={submit} className="flex flex-wrap items-end gap-2">
      <Labelled label="Note" className="grow basis-56">
        <input
          required
          maxLength={500}
          className="field"
          value={note}
          onChange={({ target }) => setNote(target.value)}
        />
      </Labelled>
      <Labelled label="Until (optional)">
        <input
          type="datetime-local"
          className="field"
          value={until}
          onChange={({ target }) => setUntil(target.value)}
        />
      </Labelled>
      <div className="flex gap-2">
        <Button onClick={onClose}>Cancel</Button>
        <Button type="submit" look="primary" disabled={send.isPending}>
          Mark as known
        </Button>
      </div>
      <div className="w-full empty:hidden">
        <Failure error={send.error} />
      </div>
    </form>
  );
}

export function AckControl({ problem: { id, rabbit, raisedAt, ack } }: { problem: Problem }) {
  const [opened, setOpened] = useState<{ id: string; seen: string } | null>(null);
  const refusal = useRefusals(rabbit ?? undefined)("disable");
  const takeBack = useMutation({ mutationFn: () => replyOf(unacknowledge({ id })) });
  if (ack?.implied) return null;
  if (opened) return <AckForm {...opened} onClose={() => setOpened(null)} />;
  return (
    <>
      <Button
        disabled={refusal !== null || takeBack.isPending}
        title={refusal ?? undefined}
        onClick={() => (ack ? takeBack.mutate() : setOpened({ id, seen: raisedAt }))}
      >
        {ack ? "No longer known" : "Acknowledge…"}
      </Button>
      <Failure error={takeBack.error} />
    </>
  );
}
