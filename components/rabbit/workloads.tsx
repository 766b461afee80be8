import type { ReactNode } from "react";
import { present } from "@/lib/common/collections";
import { bytes, listed } from "@/lib/common/words";
import { phaseOf } from "@/lib/model/jobs/job-words";
import type { JobLink as Tie, StandingStorage } from "@/lib/model/jobs/jobs";
import type { RabbitDetail } from "@/lib/model/rabbits/views";
import { JobLink, JobState, UserLink } from "@/components/jobs/job-cells";
import { withQuery } from "@/components/live/api";
import { Link } from "@/components/ui/controls/link";
import { Empty, Panel } from "@/components/ui/panel";
import { Time } from "@/components/ui/text/time";

/** The ways in which a job can depend on a rabbit. */
const TIES: Record<Tie, string> = {
  storage: "storage",
  computes: "computes",
  cores: "the rabbit's own cores",
  persistent: "a file system",
  mgs: "the Lustre MGS",
};

const STORAGE_KINDS: Record<StandingStorage["kind"], string> = {
  persistent: "persistent",
  system: "system storage",
  leftover: "left by a job that is gone",
  other: "owner unknown",
};

/** `below` takes the whole width. */
const Line = ({ below, children }: { below?: ReactNode; children: ReactNode }) => (
  <li className="col-span-full flex grid-cols-subgrid flex-wrap gap-x-4 border-t px-4 py-2 *:min-w-0 sm:grid">
    {children}
    {below && <p className="col-span-full w-full">{below}</p>}
  </li>
);

function JobLine({ job }: { job: NonNullable<RabbitDetail["jobs"]>[number] }) {
  const { links, endsAt, since, error, stuck } = job;
  const isUsual = links.includes("storage");
  return (
    <Line below={error && <span className="text-bad">Error: {error}</span>}>
      <span>
        <JobLink job={job} />
      </span>{" "}
      <span>
        <UserLink of={job} />
      </span>{" "}
      <span>
        <JobState job={{ ...job, phase: phaseOf(job) }} />
      </span>{" "}
      <span className="text-muted">
        {endsAt && !stuck ? (
          <>
            ends <Time at={endsAt} as="from-now" />
          </>
        ) : (
          <>
            for <Time at={since} as="age" />
          </>
        )}
      </span>{" "}
      <span className="sm:text-right">
        {isUsual && job.bytes ? (
          <span className="whole">{bytes(job.bytes)}</span>
        ) : (
          listed(links.map((tie) => TIES[tie]))
        )}
      </span>
    </Line>
  );
}

function StorageLine({ held: { name, kind, fsType, mgsFor, degraded, bytes: size } }: { held: StandingStorage }) {
  const what = present([STORAGE_KINDS[kind], fsType, mgsFor.length > 0 && `the MGS of ${listed(mgsFor)}`]);
  return (
    <Line>
      <span className="col-span-4 flex flex-wrap gap-x-4">
        <Link href="/storage" className="link whole">
          {name}
        </Link>{" "}
        <span className="text-muted">{what.join(" · ")}</span>{" "}
        {degraded && <span className="text-warn">RAID degraded</span>}
      </span>{" "}
      <span className="whitespace-nowrap sm:text-right">{bytes(size)}</span>
    </Line>
  );
}

export function Workloads({ rabbit: { name, jobs, storage } }: { rabbit: RabbitDetail }) {
  const ended = <Link href={withQuery("/jobs", { ended: "true", rabbit: name })}>Ended jobs</Link>;
  return (
    <Panel title="Jobs and file systems" anchor="jobs" aside={ended}>
      {!jobs?.length && <Empty>{jobs ? "No active jobs." : "Unknown: active jobs cannot be read."}</Empty>}
      <ul className="grid-cols-[auto_auto_minmax(0,1fr)_auto_auto] sm:grid">
        {jobs?.map((job) => (
          <JobLine key={job.workflow} job={job} />
        ))}
        {storage?.map((held) => (
          <StorageLine key={`${held.kind} ${held.name}`} held={held} />
        ))}
      </ul>
      {!storage && <Empty>Unknown: file systems cannot be read.</Empty>}
    </Panel>
  );
}
