import { present, unique } from "@/lib/common/collections";
import { type NoteView, type OutageCause } from "@/lib/model/outages/outage";
import { byWhom, reasonsIn } from "@/lib/model/outages/reasons";
import { Ago } from "../ui/time";

/** Who and since when. */
function Attribution({ since, ...credit }: Pick<OutageCause, "by" | "via" | "since">) {
  return (
    <span className="text-muted">
      {byWhom(credit)}
      {byWhom(credit) && since && ", "}
      {since && <Ago time={since} />}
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

/** For a row's second line. */
export function WhoAndWhen({ notes }: { notes: NoteView[] }) {
  const people = unique(present(notes.map(byWhom))).join(", ");
  const [since] = present(notes.map((note) => note.since)).sort();
  return (
    <span title={people} className="text-muted">
      {shortened(people)}
      {people && since && ", "}
      {since && <Ago time={since} />}
    </span>
  );
}
