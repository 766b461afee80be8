import { leadingNote } from "@/lib/model/outages/leading-note";
import { byWhom, reasonsIn } from "@/lib/model/outages/reasons";
import type { NoteView } from "@/lib/model/outages/row-notes";
import { Time } from "../ui/time";

/** Who and since when. */
function Attribution({ since, ...credit }: Pick<NoteView, "by" | "via" | "since">) {
  return (
    <span className="text-muted">
      {byWhom(credit)}
      {byWhom(credit) && since && ", "}
      {since && <Time at={since} as="ago" />}
    </span>
  );
}

/** For a rabbit's page: a line for each way in which it is out. */
export const Outage = ({ notes }: { notes: NoteView[] }) =>
  notes.map((note) => (
    <p key={note.kind}>
      <span className="text-muted">{note.kind}:</span>{" "}
      {note.reason ?? reasonsIn([note])[0] ?? (note.kind !== "Offline" && "no reason given")} <Attribution {...note} />
      {note.reworded && <span className="text-muted">. The reason was given later {byWhom(note.reworded)}.</span>}
      {note.earlier?.toReversed().map((one, at) => (
        <span key={at} className="block pl-4 text-xs text-muted">
          Before that: {one.reason} {byWhom(one)}
        </span>
      ))}
    </p>
  ));

/** The end of a long name tells it from others. */
const shortened = (name: string) => name.replace("system:serviceaccount:", "…:");

/** For a row's second line: one cause's person and time, and then whoever else holds the rabbit out. */
export function WhoAndWhen({ notes }: { notes: NoteView[] }) {
  const lead = leadingNote(notes);
  if (!lead) return null;
  const told = (note: NoteView) => `${note.kind.toLowerCase()} ${byWhom(note)}`;
  const who = lead.kind === "Cordoned" && byWhom(lead) ? told(lead) : (byWhom(lead) ?? "");
  const others = notes.filter((note) => byWhom(note) && byWhom(note) !== byWhom(lead)).map((note) => `; ${told(note)}`);
  return (
    <span title={who + others.join("")} className="text-muted">
      {shortened(who)}
      {who && lead.since && ", "}
      {lead.since && <Time at={lead.since} as="ago" />}
      {shortened(others.join(""))}
    </span>
  );
}
