import { Fragment } from "react";
import { jobIdFor, jobPath } from "@/lib/model/jobs/job-ids";
import type { Problem } from "@/lib/model/problems/problem";
import { Link } from "@/components/ui/controls/link";
import { Person } from "@/components/ui/text/person";
import { Time } from "@/components/ui/text/time";

const WEB_ADDRESS = /(https?:\/\/[^\s<>"]*[^\s<>".,;:!?)])/;
const MOST_JOBS_NAMED = 6;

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

/**
 * A problem's notes, oldest first. The note of the current acknowledgement is labelled as such, and is added at the end
 * if it is not among them.
 */
export function Notes({ problem: { notes, ack, closed } }: { problem: Problem }) {
  const known = closed ? null : ack;
  const knownAt = notes.findLastIndex(({ text }) => text === known?.note);
  const lines = known && knownAt === -1 ? [...notes, { by: known.by, time: known.since, text: known.note }] : notes;
  const knownLine = knownAt === -1 ? notes.length : knownAt;
  const marked = known ? knownLine : -1;
  if (lines.length === 0) return null;
  return (
    <ul
      aria-label="Notes"
      className="grid grid-cols-[auto_minmax(0,1fr)] gap-x-4 gap-y-1 sm:grid-cols-[auto_fit-content(30%)_minmax(0,1fr)]"
    >
      {lines.map(({ by, time, text }, at) => (
        <li key={at} className="col-span-full grid grid-cols-subgrid">
          <span className="text-muted">
            <Time at={time} />
          </span>{" "}
          <span className="text-muted">
            <Person name={by} />
          </span>{" "}
          <span className="max-sm:col-span-full">
            {at === marked && <span className="text-muted">{known?.implied ? "Taken out" : "Acknowledged"}: </span>}
            <WithLinks text={text} />
          </span>
        </li>
      ))}
    </ul>
  );
}

export function JobsHit({ problem: { rabbit, jobs } }: { problem: Problem }) {
  if (!rabbit || jobs.length === 0) return null;
  return (
    <p className="text-muted">
      It has hit{" "}
      {jobs.slice(0, MOST_JOBS_NAMED).map((workflow, at) => (
        <Fragment key={workflow}>
          {at > 0 && ", "}
          <Link href={jobPath({ workflow })} className="link whole">
            {jobIdFor(workflow)}
          </Link>
        </Fragment>
      ))}
      {jobs.length > MOST_JOBS_NAMED && ` and ${jobs.length - MOST_JOBS_NAMED} more`}.
    </p>
  );
}
