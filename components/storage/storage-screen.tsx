"use client";
import { CircleCheck, LoaderCircle, OctagonAlert, TriangleAlert } from "lucide-react";
import type { ReplyOf } from "@/lib/api/endpoints";
import { bytes, listed, plural } from "@/lib/common/words";
import { userText } from "@/lib/model/jobs/job-words";
import { JobLink } from "../jobs/job-cells";
import { JobsHeading, Notices } from "../jobs/jobs-frame";
import { useRead } from "../live/hooks";
import { Badge, type Look } from "../ui/badge";
import { Failure } from "../ui/notice";
import { Table } from "../ui/table";
import { Hostlist } from "../ui/hostlist";
import { Empty, Panel } from "../ui/panel";

type Reply = ReplyOf<"fileSystems">;
type FileSystem = NonNullable<Reply["fileSystems"]>[number];

const size = (count: number | null) => (
  <span className="whitespace-nowrap">{count === null ? "unknown" : bytes(count)}</span>
);

type Standing = Pick<FileSystem, "message" | "state"> & Partial<FileSystem>;

function healthOf({ degraded, message, state, warning }: Standing): Look & { children: string } {
  if (degraded) return { tone: "warn", Icon: TriangleAlert, children: "Degraded RAID" };
  if (message) return { tone: "bad", Icon: OctagonAlert, children: "Error" };
  if (warning) return { tone: "warn", Icon: TriangleAlert, children: "At risk" };
  if (state === "Active") return { tone: "good", Icon: CircleCheck, children: "Healthy" };
  return { tone: "held", Icon: LoaderCircle, children: state };
}

const Health = (fileSystem: Standing) => (
  <div className="max-w-sm">
    <Badge {...healthOf(fileSystem)} />
    {fileSystem.degradedOn && (
      <p>
        On <Hostlist link of={fileSystem.degradedOn} />.
      </p>
    )}
    {fileSystem.warning && <p>{fileSystem.warning}</p>}
    {fileSystem.message && <p className="text-muted">{fileSystem.message}</p>}
  </div>
);

const Users = ({ jobs, mgsFor }: FileSystem) => (
  <>
    {jobs.map((job) => (
      <p key={job.workflow}>
        <JobLink job={job} /> <span className="text-muted">{userText(job)}</span>
      </p>
    ))}
    {mgsFor.length > 0 && <p>It is the Lustre MGS of {listed(mgsFor)}.</p>}
    {jobs.length + mgsFor.length === 0 && <span className="text-muted">No job</span>}
  </>
);

const Lists = ({ fileSystems, systemStorage, leftovers }: Reply) => (
  <>
    <Table
      noun="persistent file systems"
      items={fileSystems}
      columns={{
        Name: ({ name, fsType }) => (
          <>
            <span className="font-medium">{name}</span> <span className="text-muted">{fsType}</span>
          </>
        ),
        Health: (fileSystem) => <Health {...fileSystem} />,
        Owner: userText,
        Size: (fileSystem) => size(fileSystem.bytes),
        Rabbits: ({ rabbits }) => (rabbits === null ? "unknown" : rabbits && <Hostlist link of={rabbits} />),
        "Used by": (fileSystem) => <Users {...fileSystem} />,
      }}
    />
    {Boolean(systemStorage?.length) && (
      <Panel title="System storage">
        <Table
          noun="system storages"
          items={systemStorage}
          columns={{
            Name: ({ name }) => <span className="font-medium">{name}</span>,
            Health: ({ ready, message }) => <Health message={message} state={ready ? "Active" : "Not ready yet"} />,
          }}
        />
      </Panel>
    )}
    <Panel title="Leftover storage">
      <Table
        noun="allocations that have outlived their owner"
        items={leftovers}
        columns={{
          "Left by": ({ name }) => <span className="font-medium">{name}</span>,
          Size: (leftover) => size(leftover.bytes),
          Rabbits: ({ rabbits }) => <Hostlist link of={rabbits} />,
        }}
      />
    </Panel>
  </>
);

export function StorageScreen() {
  const { data, error } = useRead("jobs", "/file-systems");
  const degraded = data?.fileSystems?.filter((one) => one.degraded).length;
  return (
    <>
      <JobsHeading path="/storage">
        {data?.fileSystems ? plural(data.fileSystems.length, "persistent file system") : "Persistent file systems"}
        {degraded ? `, ${degraded} degraded` : ""}
      </JobsHeading>
      <Failure error={error} />
      <Notices texts={data?.notices} />
      {data ? <Lists {...data} /> : !error && <Empty>Loading…</Empty>}
    </>
  );
}
