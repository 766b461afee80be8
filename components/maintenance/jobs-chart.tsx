import clsx from "clsx";
import { type ReactNode, useState } from "react";
import { present } from "@/lib/common/collections";
import { plural } from "@/lib/common/words";
import { userInWords } from "@/lib/model/jobs/job-words";
import type { Affected, AffectedJob } from "@/lib/maintenance/planning/affected";
import { acts, type Plan } from "@/lib/maintenance/planning/plan";
import { Bar, Marker, scaleOf, Ticks, Track } from "@/components/operations/timeline/time-track";
import { useMinute } from "@/components/ui/text/clock";
import { Hostlist } from "@/components/ui/text/hostlist";
import { Time } from "@/components/ui/text/time";

const MOST_AT_FIRST = 6;
const LONGEST_HOSTLIST = 22;

const WITHOUT_AN_END: Partial<Record<AffectedJob["end"], string>> = {
  starting: "starting",
  over: "finishing",
  stuck: "stuck",
  unlimited: "no time limit",
};

const ROW = "col-span-full grid grid-cols-subgrid";

const Row = ({ rabbits, track, children }: { rabbits: string[]; track: ReactNode; children: ReactNode }) => (
  <div className={clsx(ROW, "items-center")}>
    <div className="py-1">
      <Hostlist of={rabbits} longest={LONGEST_HOSTLIST} />
    </div>
    {track}
    <div className="text-muted max-sm:col-start-2 max-sm:row-start-1 max-sm:text-right">{children}</div>
  </div>
);

/** When a job ends. On a phone a known time is left to screen readers, since the bar shows it. */
function End({ job: { end, endsAt, isLate, stuck } }: { job: AffectedJob }) {
  const words = endsAt ? (
    <>
      ends <Time at={endsAt} as="from-now" />
    </>
  ) : (
    WITHOUT_AN_END[end]
  );
  return (
    words && (
      <span className={clsx(endsAt && "max-sm:sr-only")}>
        {" · "}
        <span className={clsx("whole", (isLate || stuck) && "font-medium text-bad")}>{words}</span>
      </span>
    )
  );
}

const timeOf = (time: string | null | undefined) => (time ? Date.parse(time) : null);

/**
 * The jobs that a plan affects, as bars over time, those that last longest first. If no end is known, it is a plain
 * list.
 */
export function JobsChart({ plan, affected: { jobs, idle } }: { plan: Plan; affected: Affected }) {
  const now = useMinute();
  const [isWhole, setWhole] = useState(false);
  const newJobsEnd = plan.free.is === "by" && plan.free.isForNewJobs ? Date.parse(plan.free.at) : null;
  if (!jobs || (jobs.length === 0 && newJobsEnd === null)) return null;
  const [start, due] = [timeOf(plan.startsAt), timeOf(plan.dueBy)];
  const ends = present([...jobs.map(({ endsAt }) => timeOf(endsAt)), newJobsEnd]);
  const scale = ends.length > 0 && scaleOf(now, present([...ends, start, due]));
  const shown = isWhole || jobs.length === MOST_AT_FIRST + 1 ? jobs : jobs.slice(0, MOST_AT_FIRST);
  const late = jobs.slice(shown.length).filter(({ isLate }) => isLate).length;

  const trackOf = (bar?: { from: number; until: number; className: string }) =>
    scale && (
      <Track scale={scale} className="max-sm:col-span-full">
        {bar && <Bar scale={scale} {...bar} />}
        {start && <Marker scale={scale} at={start} className="border-dashed" />}
        {due && <Marker scale={scale} at={due} />}
      </Track>
    );
  function colourOf({ endsAt, isLate, stuck }: AffectedJob): string {
    if (isLate || stuck || plan.force) return "text-bad/60";
    return endsAt ? "text-accent/45" : "text-edge";
  }
  const barOf = (job: AffectedJob) => ({
    from: now,
    until: job.end === "over" ? now : (timeOf(job.endsAt) ?? Infinity),
    className: colourOf(job),
  });

  return (
    <figure
      aria-label="Jobs"
      className={clsx("grid grid-cols-[auto_1fr] gap-x-4 text-xs", scale && "sm:grid-cols-[auto_1fr_auto]")}
    >
      {scale && (
        <div className={ROW}>
          <Ticks scale={scale} marks={{ Start: start, Due: due }} className="max-sm:col-span-full sm:col-start-2" />
        </div>
      )}
      {shown.map((job) => (
        <Row key={job.workflow} rabbits={job.rabbits} track={trackOf(barOf(job))}>
          <span className="whole text-ink">{job.jobId}</span> · <span className="whole">{userInWords(job)}</span>
          <End job={job} />
        </Row>
      ))}
      {start && newJobsEnd && (
        <Row
          rabbits={plan.rabbits.filter(acts).map(({ name }) => name)}
          track={trackOf({
            from: start,
            until: newJobsEnd,
            className: due && newJobsEnd > due ? "text-bad/25" : "text-accent/20",
          })}
        >
          a job that lands just before the start
        </Row>
      )}
      {!start && idle.length > 0 && (
        <Row rabbits={idle} track={trackOf()}>
          idle
        </Row>
      )}
      {shown.length < jobs.length && (
        <button type="button" className="link col-span-full min-h-6 justify-self-start" onClick={() => setWhole(true)}>
          Show {plural(jobs.length - shown.length, "more job")}
          {late > 0 && `, of which ${late} may outlast the due time`}
        </button>
      )}
    </figure>
  );
}
