import { listed } from "@/lib/common/words";
import { jobIdFor } from "@/lib/model/jobs/job-ids";
import type { Problem } from "@/lib/model/problems/problem";
import { Time } from "../ui/time";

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

/** Oldest first. The note of the acknowledgement that holds says so, and so stands only once. */
export function Notes({ problem: { notes, ack, closed } }: { problem: Problem }) {
  const known = closed ? null : ack;
  const knownAt = notes.findLastIndex(({ text }) => text === known?.note);
  const lines = known && knownAt === -1 ? [...notes, { by: known.by, time: known.since, text: known.note }] : notes;
  const marked = known ? (knownAt === -1 ? notes.length : knownAt) : -1;
  if (lines.length === 0) return null;
  return (
    <ul aria-label="Notes" className="space-y-0.5">
      {lines.map(({ by, time, text }, at) => (
        <li key={at}>
          <span className="text-muted">
            {known && at === marked ? `${known.implied ? "Taken out" : "Acknowledged"} by ${known.by}` : `${by},`}{" "}
            <Time at={known && at === marked ? known.since : time} as="ago" />
            {known?.until && at === marked && (
              <>
                , until <Time at={known.until} />
              </>
            )}
            :
          </span>{" "}
          <WithLinks text={text} />
        </li>
      ))}
    </ul>
  );
}

export const JobsHit = ({ problem: { rabbit, jobs } }: { problem: Problem }) =>
  rabbit && jobs.length > 0 && <p className="text-muted">It has hit {listed(jobs.map(jobIdFor), MOST_JOBS_NAMED)}.</p>;
