// Apart from row-notes.ts, so that the pages and the command-line client do not load what works the causes out.
import type { NoteView } from "./row-notes";

/** The note whose person, time and reason stand for the rabbit where there is room for only one. */
export function leadingNote(notes: NoteView[]): NoteView | undefined {
  const out = notes.filter(({ kind }) => kind !== "Cordoned");
  const first = out.find(({ reason }) => reason !== null) ?? out[0] ?? notes[0];
  // A drain disables a busy rabbit and taints it later. That is one act, which began with the disable.
  const isSameAct = ({ by, reason, since }: NoteView) =>
    by !== null &&
    by === first?.by &&
    reason === first.reason &&
    Date.parse(since ?? "") < Date.parse(first.since ?? "");
  return out.find(isSameAct) ?? first;
}
