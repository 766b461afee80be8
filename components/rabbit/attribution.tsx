import { leadingCause } from "@/lib/model/outages/leading-cause";
import type { CauseView } from "@/lib/model/outages/cause-view";
import type { Credit } from "@/lib/model/outages/outage";
import { byWhom, reasonsIn } from "@/lib/model/outages/reasons";
import { Credited } from "@/components/ui/text/person";
import { Prose } from "@/components/ui/text/prose";
import { Time } from "@/components/ui/text/time";

const By = ({ by, via }: Credit) => (
  <>
    {by && "by "}
    <Credited by={by} via={via} />
  </>
);

/** Who and since when. */
const Attribution = ({ since, ...credit }: Pick<CauseView, "by" | "via" | "since">) => (
  <>
    <By {...credit} />
    {byWhom(credit) && since && ", "}
    {since && <Time at={since} as="ago" />}
  </>
);

/** For a rabbit's page: a line for each way in which it is out. */
export const Outage = ({ notes }: { notes: CauseView[] }) =>
  notes.map((note) => (
    <p key={note.kind}>
      <span className="text-muted">{note.kind}:</span>{" "}
      {note.reason ?? <Prose text={reasonsIn([note])[0] ?? (note.kind === "Offline" ? "" : "no reason given")} />}{" "}
      <span className="text-muted">
        <Attribution {...note} />
        {note.reworded && (
          <>
            . The reason was given later <By {...note.reworded} />.
          </>
        )}
      </span>
      {note.earlier?.toReversed().map((one, at) => (
        <span key={at} className="block pl-4 text-xs text-muted">
          Before that: {one.reason} <By {...one} />
        </span>
      ))}
    </p>
  ));

/** For a row: one cause's person and time, and then whoever else holds the rabbit out. */
export function WhoAndWhen({ notes }: { notes: CauseView[] }) {
  const lead = leadingCause(notes);
  if (!lead) return null;
  const others = notes.filter((note) => byWhom(note) && byWhom(note) !== byWhom(lead));
  return (
    <span className="text-muted">
      {lead.kind === "Cordoned" && byWhom(lead) && "cordoned "}
      <Attribution {...lead} />
      {others.map((note) => (
        <span key={note.kind}>
          ; {note.kind.toLowerCase()} <By {...note} />
        </span>
      ))}
    </span>
  );
}
