import type { JobView } from "@/lib/record/jobs/job-view";
import { present } from "@/lib/common/collections";
import { beyond } from "@/lib/model/jobs/job-words";
import { Prose } from "@/components/ui/text/prose";
import { Table } from "@/components/ui/table";
import { Time } from "@/components/ui/text/time";
import { JobBadge, NamedJob, RabbitsCell, Size, UserLink } from "./job-cells";

/** This sentence is cut from a job's problem, since the badge in the same row already says "Stuck". */
const NO_PROGRESS = /^It has stopped making progress\. /;

function whatIsWrong({ stuckKind, message, problem, warning }: JobView): string {
  const nnfError = stuckKind === "error" && message;
  const why = nnfError || problem?.replace(NO_PROGRESS, "");
  return present([why, beyond(why, warning)]).join(" ");
}

export function CurrentTable({ jobs, storageKnown }: { jobs: JobView[]; storageKnown: boolean }) {
  return (
    <Table
      noun="jobs"
      items={jobs}
      columns={{
        Job: (job) => <NamedJob job={job} />,
        User: (job) => <UserLink of={job} />,
        State: (job) => <JobBadge job={job} />,
        ...(jobs.some(whatIsWrong) && {
          Why: (job: JobView) =>
            whatIsWrong(job) && (
              <p className="line-clamp-2 max-w-2xl" title={whatIsWrong(job)}>
                <Prose plain text={whatIsWrong(job)} />
              </p>
            ),
        }),
        For: ({ since }) => (
          <span className="whitespace-nowrap">
            <Time at={since} as="age" />
          </span>
        ),
        ...(jobs.some(({ endsAt }) => endsAt) && {
          "Time limit": ({ endsAt }: JobView) =>
            endsAt && (
              <span className="whitespace-nowrap">
                <Time at={endsAt} as="from-now" />
              </span>
            ),
        }),
        Rabbits: ({ rabbits }) => (storageKnown ? <RabbitsCell of={rabbits} /> : <Size of={null} />),
        Storage: (job) => <Size of={storageKnown ? job.bytes : null} />,
      }}
    />
  );
}
