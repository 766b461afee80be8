import { duration } from "@/lib/common/words";
import type { EndedJobView } from "@/lib/record/jobs/ended/story-views";
import { troublesOf } from "@/lib/model/jobs/job-troubles";
import { Prose } from "@/components/ui/text/prose";
import { Table } from "@/components/ui/table";
import { Time } from "@/components/ui/text/time";
import { NamedJob, RabbitsCell, Size, UserLink } from "./job-cells";
import { TroubleBadge } from "./job-troubles";

const muted = (words: string) => <span className="text-muted">{words}</span>;

function ranFor(seconds: number | null) {
  if (seconds) return duration(seconds * 1000);
  return muted(seconds === 0 ? "never" : "unknown");
}

/**
 * Shows one of the job's troubles: storage left behind, which still needs action, or else NNF's error, or else the
 * first.
 */
function MainTrouble({ job }: { job: EndedJobView }) {
  const troubles = troublesOf(job);
  const main = troubles.findLast(({ kind }) => kind === "leftover" || kind === "error") ?? troubles[0];
  if (!main) return null;
  return (
    <div className="max-w-2xl">
      <div className="flex flex-wrap gap-x-2">
        <TroubleBadge {...main} />
        {troubles.length > 1 && muted(`and ${troubles.length - 1} more`)}
      </div>
      <p className="line-clamp-2 text-xs text-muted" title={main.text}>
        <Prose plain text={main.text} />
      </p>
    </div>
  );
}

export const EndedTable = ({ jobs }: { jobs: EndedJobView[] }) => (
  <Table
    noun="jobs that have ended"
    items={jobs}
    columns={{
      Job: (job) => <NamedJob job={job} endedAt={job.recorded ? job.endedAt : undefined} />,
      User: (job) => <UserLink ended of={job} />,
      Ended: ({ endedAt, endSeen }) => (
        <span className="whitespace-nowrap">
          {!endSeen && muted("before ")}
          <Time at={endedAt} />
        </span>
      ),
      Ran: ({ ranSeconds }) => <span className="whitespace-nowrap">{ranFor(ranSeconds)}</span>,
      ...(jobs.some((job) => troublesOf(job).length > 0) && {
        Trouble: (job: EndedJobView) => <MainTrouble job={job} />,
      }),
      Rabbits: ({ rabbits }) => <RabbitsCell of={rabbits} />,
      Storage: (job) => <Size of={job.bytes} />,
    }}
  />
);
