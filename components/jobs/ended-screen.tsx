"use client";
import { useQueryStates } from "nuqs";
import type { ReplyOf } from "@/lib/server/api/endpoints";
import { duration, plural } from "@/lib/common/words";
import { hasEnded, MOST_COUNTED } from "@/lib/model/jobs/job-story";
import { BOX_LABELS } from "@/components/forms/box-labels";
import { withQuery } from "@/components/live/api";
import { Button } from "@/components/ui/controls/button";
import { useClock } from "@/components/ui/text/clock";
import { Checkbox } from "@/components/ui/controls/labelled";
import { Link } from "@/components/ui/controls/link";
import { toLocal, toUtc } from "@/components/ui/text/local-time";
import { Empty, Panel } from "@/components/ui/panel";
import { EndedTable } from "./ended-table";
import { JOB_FILTER, jobsQuery, searchIn } from "./job-filter";
import { JobSearch } from "./job-search";
import { JobsHeading, Notices } from "./jobs-frame";
import { useJobs } from "./use-jobs";

const SHOWN_BESIDE_OTHERS = 5;

const counted = (matching: number) =>
  matching < MOST_COUNTED ? plural(matching, "job") : `${MOST_COUNTED.toLocaleString("en-US")} jobs or more`;

/**
 * The ended jobs that match a search of the current ones, since whoever looks for a job seldom knows whether it has
 * ended.
 */
export function EndedMatches({ search }: { search: Record<string, string> }) {
  const { data, error } = useJobs({ ...search, ended: "true", limit: SHOWN_BESIDE_OTHERS });
  if (error || !data?.matching) return null;
  const all = <Link href={withQuery("/jobs", { ended: "true", ...search })}>{counted(data.matching)}</Link>;
  return (
    <Panel title="Ended" subtitle={all}>
      <EndedTable jobs={data.jobs.filter(hasEnded)} />
    </Panel>
  );
}

function TimeBox({ name }: { name: "since" | "until" }) {
  const [filter, setFilter] = useQueryStates(JOB_FILTER);
  // Empty when rendered on the server, which does not know the viewer's time zone.
  const value = useClock(
    () => toLocal(filter[name]) ?? "",
    () => "",
  );
  return (
    <label className="flex items-center gap-2 text-muted">
      <span className="max-md:w-9">{BOX_LABELS[name]}</span>
      <input
        type="datetime-local"
        className="field"
        value={value}
        onChange={({ target }) => void setFilter({ [name]: toUtc(target.value || null), cursor: null })}
      />
    </label>
  );
}

export function EndedScreen({ first, keptFor }: { first: ReplyOf<"jobs"> | undefined; keptFor: number }) {
  const [filter, setFilter] = useQueryStates(JOB_FILTER);
  const { data, error } = useJobs(jobsQuery(filter), first);
  const search = searchIn(filter);
  return (
    <>
      <JobsHeading title="Ended jobs" tab="Ended" search={search}>
        {data && `${plural(data.total, "job")}, kept for ${duration(keptFor)}`}
      </JobsHeading>
      <Notices texts={data?.notices} />
      <div className="panel">
        <JobSearch error={error}>
          <TimeBox name="since" />
          <TimeBox name="until" />
          <Checkbox
            checked={filter.hadTrouble === "true"}
            onChange={(on) => void setFilter({ hadTrouble: on ? "true" : null, cursor: null })}
          >
            With trouble
          </Checkbox>
        </JobSearch>
        {!data && !error && <Empty>Loading…</Empty>}
        {data?.matching === 0 && data.total > 0 ? (
          <Empty>
            No job that has ended matches. <Link href={withQuery("/jobs", search)}>Look among the current ones.</Link>
          </Empty>
        ) : (
          data && <EndedTable jobs={data.jobs.filter(hasEnded)} />
        )}
      </div>
      {data && (data.next !== null || filter.cursor !== null) && (
        <div className="flex items-center gap-3">
          <p className="text-muted">
            {data.jobs.length} of {data.matching < MOST_COUNTED ? "" : "at least "}
            {plural(data.matching, "job")}
          </p>
          {filter.cursor && <Button onClick={() => void setFilter({ cursor: null })}>Latest</Button>}
          {data.next && <Button onClick={() => void setFilter({ cursor: data.next }, { scroll: true })}>Older</Button>}
        </div>
      )}
    </>
  );
}
