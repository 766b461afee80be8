import type { Credit, NoteView, Story } from "@/lib/model/outages/notes-stories";
import { Ago } from "../ui/time";

/** Where the person is not known it names the tool, and guesses no further. */
const who = ({ by, via }: Credit) => (by ? `by ${by}` : via && `via ${via}`);

/** Who and since when. */
export function Attribution({ since, ...credit }: Pick<Story, "by" | "via" | "since">) {
  return (
    <span className="text-muted">
      {who(credit)}
      {who(credit) && since && ", "}
      {since && <Ago time={since} />}
    </span>
  );
}

/** For a rabbit's page: a line for each way in which it is out. */
export const Stories = ({ notes }: { notes: NoteView[] }) =>
  notes.map((note) => (
    <p key={note.kind}>
      <span className="text-muted">{note.kind}:</span> {note.reason ?? (note.kind !== "Offline" && "no reason given")}{" "}
      <Attribution {...note} />
      {note.reworded && <span className="text-muted">. The reason was given later {who(note.reworded)}.</span>}
    </p>
  ));

/** For a row: the same on one line. Each story is named where there are several. */
export function StoriesInBrief({ notes }: { notes: NoteView[] }) {
  const told = notes.filter(({ reason, by, via, since }) => reason ?? by ?? via ?? since);
  return told.map((note, at) => (
    <span key={note.kind} className="contents">
      {notes.length > 1 && <span className="text-muted">{note.kind}:</span>}
      {note.reason && note.reason !== told[at - 1]?.reason && (
        <span className="min-w-8 truncate" title={note.reason}>
          {note.reason}
          {note.reworded && <span className="text-muted"> (given {who(note.reworded) ?? "later"})</span>}
        </span>
      )}{" "}
      <Attribution {...note} />{" "}
    </span>
  ));
}
