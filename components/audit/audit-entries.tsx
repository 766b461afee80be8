import {
  Check,
  ChevronRight,
  CircleSlash,
  Clock as Waiting,
  Eye,
  FlaskConical,
  Minus,
  OctagonX,
  Play,
  TriangleAlert,
} from "lucide-react";
import { type Entry, latestFirst, type Outcome } from "@/lib/audit/entry";
import { tidyText } from "@/lib/model/outages/notes-text";
import { Badge, type Look } from "../ui/badge";
import { Empty } from "../ui/panel";
import { Time } from "../ui/time";
import { EntryDetails } from "./entry-details";

const OUTCOME_LOOKS: Record<Outcome, Look> = {
  done: { tone: "good", Icon: Check },
  nothing: { tone: "muted", Icon: Minus },
  pending: { tone: "held", Icon: Play },
  waiting: { tone: "held", Icon: Waiting },
  partial: { tone: "warn", Icon: TriangleAlert },
  failed: { tone: "bad", Icon: OctagonX },
  refused: { tone: "bad", Icon: CircleSlash },
  cancelled: { tone: "muted", Icon: CircleSlash },
  observed: { tone: "muted", Icon: Eye },
  "dry-run": { tone: "muted", Icon: FlaskConical },
};

const COLUMNS = "gap-x-3 px-3 lg:grid-cols-[1rem_11.5rem_8rem_7.5rem_6rem_13rem_minmax(0,1fr)]";

function Who({ actor, source, manager, via = manager }: Entry) {
  if (source !== "outside") return source === "rule" ? "a rule" : actor;
  return (
    <>
      {actor} <span className="text-muted">{actor ? "(outside)" : via ? `outside, via ${via}` : "outside"}</span>
    </>
  );
}

function When({ time, happenedAt, foundLaterSince }: Entry) {
  const isDelayed = Date.parse(happenedAt ?? time) - Date.parse(time) > 60_000;
  if (!foundLaterSince && !isDelayed) return <Time at={happenedAt ?? time} />;
  return (
    <>
      {!happenedAt && "after "}
      <Time at={happenedAt ?? foundLaterSince ?? time} />
      <span className="block text-xs">
        {isDelayed ? "asked" : "found"} <Time at={time} />
      </span>
    </>
  );
}

type Props = { entries: Entry[] | undefined; none?: string };

export function AuditEntries({ entries, none = "No entries. The record begins at Warren's first start." }: Props) {
  if (!entries?.length) return <Empty>{entries ? none : "Loading…"}</Empty>;
  return (
    <div className="panel">
      <div aria-hidden className={`hidden border-b py-2 text-xs font-medium text-muted lg:grid ${COLUMNS}`}>
        {["", "Time", "Rabbit", "Action", "Outcome", "Who", "Reason and result"].map((heading) => (
          <span key={heading}>{heading}</span>
        ))}
      </div>
      <ul className="divide-y">
        {latestFirst(entries).map((entry) => (
          <li key={entry.id}>
            <details className="group">
              <summary className={`flex flex-wrap items-start py-2 -outline-offset-2 hover:bg-well lg:grid ${COLUMNS}`}>
                <ChevronRight aria-hidden className="mt-0.5 size-4 text-muted group-open:rotate-90" />
                <span className="text-muted">
                  <When {...entry} />
                </span>{" "}
                <span className="font-medium">{entry.rabbit || "all"}</span>{" "}
                <span>
                  {entry.forced && <b className="text-bad">forced </b>}
                  {entry.action}
                </span>{" "}
                <span className="flex">
                  <Badge {...OUTCOME_LOOKS[entry.outcome]}>{entry.outcome}</Badge>
                </span>{" "}
                <span>
                  <Who {...entry} />
                </span>{" "}
                <span className="max-lg:basis-full">
                  {entry.foundLater && <span className="font-medium text-warn">Found later. </span>}
                  {entry.reason && tidyText(entry.reason)} <span className="block text-muted">{entry.message}</span>
                </span>
              </summary>
              <EntryDetails entry={entry} />
            </details>
          </li>
        ))}
      </ul>
    </div>
  );
}
