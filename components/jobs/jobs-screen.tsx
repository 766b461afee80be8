"use client";
import { useQueryStates } from "nuqs";
import type { ReplyOf } from "@/lib/api/endpoints";
import { bytes, plural } from "@/lib/common/words";
import { beyond, JOB_STATES, phaseOf } from "@/lib/model/jobs/job-words";
import { Button } from "../ui/button";
import { Checkbox } from "../ui/labelled";
import { Link } from "../ui/link";
import { Failure } from "../ui/notice";
import { SearchBox } from "../ui/search-box";
import { Table } from "../ui/table";
import { Hostlist } from "../ui/hostlist";
import { Empty } from "../ui/panel";
import { Time } from "../ui/time";
import { Ends, JobLink, JobState, UserLink } from "./job-cells";
import { JOB_FILTER, jobsQuery } from "./job-filter";
import { JobsHeading, Notices } from "./jobs-frame";
import { useJobs } from "./use-jobs";

type Reply = ReplyOf<"jobs">;

const BOXES = [
  { name: "id", label: "Job id" },
  { name: "user", label: "User" },
  { name: "rabbit", label: "Rabbits" },
] as const;

/** These two states are best known for what follows once they are ready. */
const stateChoice = (state: string) =>
  `${state}: ${phaseOf({ state, ready: state === "PreRun" || state === "Proposal" }).toLowerCase()}`;

function Filters() {
  const [filter, setFilter] = useQueryStates(JOB_FILTER);
  return (
    <search className="grid grid-cols-2 items-center gap-2 md:flex md:flex-wrap">
      {BOXES.map(({ name, label }) => (
        <SearchBox
          key={name}
          aria-label={label}
          placeholder={label}
          className="md:w-48"
          value={filter[name]}
          onChange={(text, options) => setFilter({ [name]: text }, options)}
        />
      ))}
      <select
        aria-label="State"
        className="field"
        value={filter.state?.toLowerCase() ?? ""}
        onChange={({ target }) => void setFilter({ state: target.value || null })}
      >
        <option value="">Any state</option>
        {JOB_STATES.map((state) => (
          <option key={state} value={state.toLowerCase()}>
            {stateChoice(state)}
          </option>
        ))}
      </select>
      <Checkbox checked={filter.stuck === "true"} onChange={(on) => void setFilter({ stuck: on ? "true" : null })}>
        Stuck only
      </Checkbox>
    </search>
  );
}

function JobTable({ jobs, storageKnown }: Reply) {
  const unknown = <span className="text-muted">unknown</span>;
  return (
    <Table
      noun="jobs"
      items={jobs}
      columns={{
        Job: (job) => (
          <>
            <JobLink job={job} /> <span className="text-muted">{job.name}</span>
          </>
        ),
        User: (job) => <UserLink of={job} />,
        State: (job) => (
          <>
            <JobState job={{ ...job, warning: beyond(job.stuckKind !== "error" && job.problem, job.warning) }} />
            {job.stuck && (
              <p className="line-clamp-3 max-w-xl text-muted">
                {(job.stuckKind === "error" && job.message) || job.problem}
              </p>
            )}
          </>
        ),
        For: ({ since }) => <Time at={since} as="age" />,
        ...(jobs.some(({ endsAt }) => endsAt) && {
          "Ends by": ({ endsAt }: Reply["jobs"][number]) => <Ends at={endsAt} />,
        }),
        Rabbits: ({ rabbits }) => {
          if (!storageKnown) return unknown;
          return rabbits ? <Hostlist link of={rabbits} /> : <span className="text-muted">none yet</span>;
        },
        Storage: (job) =>
          storageKnown ? job.bytes > 0 && <span className="whitespace-nowrap">{bytes(job.bytes)}</span> : unknown,
      }}
    />
  );
}

function JobList({ reply, onMore }: { reply: Reply; onMore: () => void }) {
  const { jobs, matching, total } = reply;
  if (matching === 0 && total > 0) {
    return (
      <Empty>
        No job matches the filter. <Link href="/jobs">Show all {plural(total, "job")}.</Link>
      </Empty>
    );
  }
  return (
    <>
      <JobTable {...reply} />
      {jobs.length < total && (
        <div className="flex items-center gap-3">
          <p className="text-muted">
            Showing {jobs.length.toLocaleString("en-US")} of{" "}
            {plural(matching, matching < total ? "matching job" : "job")}.
          </p>
          {jobs.length < matching && <Button onClick={onMore}>Show all</Button>}
        </div>
      )}
    </>
  );
}

export function JobsScreen({ first }: { first: Reply | undefined }) {
  const [filter, setFilter] = useQueryStates(JOB_FILTER);
  const { data, error } = useJobs(jobsQuery(filter), first);
  return (
    <>
      <JobsHeading path="/jobs">
        {data ? plural(data.total, "job") : "Jobs"}
        {data && data.total > 0 && ", "}
        {data?.totalStuck ? (
          <Link href="/jobs?stuck=true">{data.totalStuck} stuck</Link>
        ) : data?.total ? (
          "none stuck"
        ) : (
          ""
        )}
      </JobsHeading>
      <Filters />
      <Failure error={error} />
      <Notices texts={data?.notices} />
      {data && <JobList reply={data} onMore={() => void setFilter({ limit: data.total }, { history: "replace" })} />}
      {!data && !error && <Empty>Loading…</Empty>}
    </>
  );
}
