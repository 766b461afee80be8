import { present } from "@/lib/common/collections";
import { bytes, listed } from "@/lib/common/words";
import { phaseOf } from "@/lib/model/jobs/job-words";
import type { JobLink as Tie, StandingStorage } from "@/lib/model/jobs/jobs";
import { RABBIT_KEY, taintText } from "@/lib/model/pods/taints";
import type { RabbitDetail } from "@/lib/model/rabbits/views";
import { Ends, JobLink, JobState, UserLink } from "../jobs/job-cells";
import { PodName, PodRestarts, PodState } from "../pods/pod-cells";
import { Events } from "./events";
import { LogButton } from "./log-dialog";
import { Table } from "../ui/table";
import { Panel } from "../ui/panel";
import { Time } from "../ui/time";

const LINKS: Record<Tie, string> = {
  storage: "storage",
  computes: "computes",
  cores: "the rabbit's own cores",
  persistent: "persistent file system",
  mgs: "Lustre MGS",
};

const STORAGE_KINDS: Record<StandingStorage["kind"], string> = {
  persistent: "Persistent file system. Waiting does not free it.",
  system: "System storage, not a job.",
  leftover: "Left by a Workflow that no longer exists.",
  other: "Its owner is unknown.",
};

export function Workloads({ rabbit }: { rabbit: RabbitDetail }) {
  const jobs = rabbit.jobs?.map((job) => ({ ...job, phase: phaseOf(job) })) ?? null;
  return (
    <>
      <Panel title="Jobs" anchor="jobs">
        <Table
          noun="active jobs"
          items={jobs}
          columns={{
            Job: (job) => (
              <>
                <JobLink job={job} />
                <div className="font-mono text-xs text-muted">{job.workflow}</div>
              </>
            ),
            User: (job) => <UserLink of={job} />,
            State: (job) => (
              <>
                <JobState job={job} />
                {job.error && <div className="text-bad">Error: {job.error}</div>}
              </>
            ),
            For: ({ since }) => <Time at={since} as="age" />,
            ...(jobs?.some(({ endsAt }) => endsAt) && {
              "Ends by": ({ endsAt }: NonNullable<typeof jobs>[number]) => <Ends at={endsAt} />,
            }),
            Uses: (job) =>
              job.links
                .map((link) => LINKS[link] + (link === "storage" && job.bytes ? ` (${bytes(job.bytes)})` : ""))
                .join(", "),
          }}
        />
      </Panel>
      {rabbit.storage?.length !== 0 && (
        <Panel title="Persistent and system storage">
          <Table
            noun="allocations"
            items={rabbit.storage}
            columns={{
              Name: ({ name }) => <span className="font-medium">{name}</span>,
              Kind: ({ kind, mgsFor, degraded }) =>
                STORAGE_KINDS[kind] +
                (degraded ? " Its RAID is degraded." : "") +
                (mgsFor.length > 0 ? ` It is the MGS of ${listed(mgsFor)}.` : ""),
              Size: (held) => present([bytes(held.bytes), held.fsType]).join(", "),
            }}
          />
        </Panel>
      )}
      {(!rabbit.nodeKnown || rabbit.taints.some(({ key }) => key !== RABBIT_KEY)) && (
        <Panel title="Taints">
          <Table
            noun="taints"
            items={rabbit.nodeKnown ? rabbit.taintDetails : null}
            columns={{
              Taint: (taint) => <code className="text-xs xl:whitespace-nowrap">{taintText(taint)}</code>,
              Owner: ({ owner }) => owner,
              Meaning: ({ meaning }) => meaning,
            }}
          />
        </Panel>
      )}
      <Panel title="Pods" anchor="pods">
        <Table
          noun="pods"
          items={rabbit.pods}
          columns={{
            Pod: (pod) => <PodName pod={pod} />,
            State: (pod) => <PodState pod={pod} />,
            Restarts: (pod) => <PodRestarts pod={pod} />,
            Log: (pod) => <LogButton pod={pod} />,
          }}
        />
      </Panel>
      <Events name={rabbit.name} />
    </>
  );
}
