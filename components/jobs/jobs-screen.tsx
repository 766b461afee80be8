"use client";
import { useQueryStates } from "nuqs";
import type { ReplyOf } from "@/lib/server/api/endpoints";
import { plural } from "@/lib/common/words";
import { isCurrent } from "@/lib/model/jobs/job-story";
import { Button } from "@/components/ui/controls/button";
import { Figure, Figures } from "@/components/ui/figures";
import { Checkbox } from "@/components/ui/controls/labelled";
import { Link } from "@/components/ui/controls/link";
import { Empty } from "@/components/ui/panel";
import { CurrentTable } from "./current-table";
import { EndedMatches } from "./ended-screen";
import { JOB_FILTER, jobsQuery, searchIn } from "./job-filter";
import { JobSearch } from "./job-search";
import { JobsHeading, Notices } from "./jobs-frame";
import { StateCounts } from "./state-counts";
import { useJobs } from "./use-jobs";

type Reply = ReplyOf<"jobs">;

const JobFigures = ({ total, totalStuck, totalAtRisk }: Reply) => (
  <Figures>
    <Figure label="Jobs that use rabbits" value={total} href="/jobs" />
    <Figure label="Stuck" value={totalStuck} {...(totalStuck > 0 && { tone: "bad", href: "/jobs?stuck=true" })} />
    <Figure
      label="At risk from a fault"
      value={totalAtRisk}
      {...(totalAtRisk > 0 && { tone: "warn", href: "/jobs?atRisk=true" })}
    />
  </Figures>
);

export function JobsScreen({ first }: { first: Reply | undefined }) {
  const [filter, setFilter] = useQueryStates(JOB_FILTER);
  const { data, error } = useJobs(jobsQuery(filter), first);
  // The server refuses a half-typed rabbit's name, and `data` is then undefined. An unfiltered request supplies the
  // figures meanwhile, or they would vanish and the search box below them would jump while the user types.
  const unfiltered = useJobs({ limit: 1 }, first, error !== null).data;
  const counts = data ?? unfiltered;
  const search = searchIn(filter);
  const isFiltered = data !== undefined && data.matching < data.total;
  const showAll = isFiltered && <Link href="/jobs">Show all {plural(data.total, "job")}</Link>;
  return (
    <>
      <JobsHeading title="Jobs" tab="Current" search={search} />
      <Notices texts={counts?.notices} />
      {counts && <JobFigures {...counts} />}
      <div className="panel">
        {counts && counts.total > 0 && <StateCounts counts={counts.byState} chosen={filter.state} />}
        <JobSearch error={error}>
          <Checkbox
            checked={filter.stuck === "true"}
            onChange={(on) => void setFilter({ stuck: on ? "true" : null, atRisk: null })}
          >
            Stuck
          </Checkbox>
          <Checkbox
            checked={filter.atRisk === "true"}
            onChange={(on) => void setFilter({ atRisk: on ? "true" : null, stuck: null })}
          >
            At risk
          </Checkbox>
          <span className="ml-auto">{showAll}</span>
        </JobSearch>
        {!data && !error && <Empty>Loading…</Empty>}
        {isFiltered && data.matching === 0 ? (
          <Empty>No current job matches.</Empty>
        ) : (
          data && <CurrentTable jobs={data.jobs.filter(isCurrent)} storageKnown={data.storageKnown} />
        )}
      </div>
      {data && data.jobs.length < data.matching && (
        <div className="flex items-center gap-3">
          <p className="text-muted">
            {data.jobs.length.toLocaleString("en-US")} of {plural(data.matching, "job")}
          </p>
          <Button onClick={() => void setFilter({ limit: data.total }, { history: "replace" })}>Show the rest</Button>
        </div>
      )}
      {Object.keys(search).length > 0 && <EndedMatches search={search} />}
    </>
  );
}
